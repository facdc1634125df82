import resource
import sqlite3
import subprocess
import sys
from pathlib import PureWindowsPath

import pytest

from genrecrawl.files import replacing
from genrecrawl.store.database import sqlite_uri
from tests.support import processes
from tests.support.crawls import recipe

WRITER = """
import sys
from genrecrawl.files import replacing
with replacing(sys.argv[1]) as draft:
    draft.write_text("slow")
    print(flush=True)
    sys.stdin.read()
"""


def test_the_draft_of_a_killed_command_goes_and_that_of_a_live_one_stays(tmp_path):
    def start(name):
        command, pipe = [sys.executable, "-c", WRITER, tmp_path / name], subprocess.PIPE
        writer = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=processes.environment())
        writer.stdout.readline()
        return writer

    live, killed = start("live.txt"), start("killed.txt")
    killed.kill()
    killed.communicate()
    with replacing(tmp_path / "next.txt") as draft:
        draft.write_text("quick")
    live.communicate()
    left = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert left == {"live.txt": "slow", "next.txt": "quick"}


def test_commands_name_a_full_disk_and_leave_nothing(serve, crawl, tmp_path):
    def run(*words, room):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        return processes.finish(processes.start(*words, cwd=crawl.folder, preexec_fn=limit))

    crawl(serve({"/": recipe(" ".join(f"word{number}" for number in range(400)))}))
    assert run("export", "run", "--all", "-o", "all.warc", room=10**9).returncode == 0
    before = set(crawl.folder.iterdir())
    for words, room in [
        (("export", "run", "--all", "-o", "all.warc"), 40_000),
        (("export", "run", "-o", "all.csv"), 1000),  # too little to open the run
        (("ingest", "all.warc", "--run", "new"), 40_000),
        (("merge", "run", "-o", "new"), 40_000),
    ]:
        ended = run(*words, room=room)
        [message] = ended.stderr.splitlines()
        assert (ended.returncode, "disk full" in message) == (2, True), message
    assert set(crawl.folder.iterdir()) == before


def test_sqlite_opens_a_unc_path(tmp_path):
    """Here //tmp/x is /tmp/x, so the folder can stand in for a server's share."""
    unc = PureWindowsPath(f"/{tmp_path}/my run.sqlite")
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(unc.as_uri(), uri=True)
    sqlite3.connect(sqlite_uri(unc), uri=True).close()
    assert (tmp_path / "my run.sqlite").exists()
