"""Have a release crawl the demo web, and keep its runs with what it said of them.

    python tests/store/formats/make_runs.py CHECKOUT_OF_THE_RELEASE runs-COMMIT.tar.xz

Run it once for each release that changed what is stored.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

OVEN = "http://oven.demo.example"
EXAMPLES = ",".join(f"{OVEN}/recipes/{name}" for name in ("country-loaf", "focaccia", "milk-rolls"))
LABELS = f"url,relevant\n{OVEN}/recipes/country-loaf,no\nhttp://gazette.demo.example/,yes\n"
# The command line, on a demo web where one recipe has changed and the gazette's front page is gone.
ON_A_LATER_WEB = f"""
from genrecrawl import demo
from scrapy.cmdline import execute
pages = demo.demo_pages()
pages["{OVEN}/recipes/country-loaf"] += "<main><p>Bake the loaf for five minutes more.</p></main>"
del pages["http://gazette.demo.example/"]
demo.demo_pages = lambda **_: pages
execute()
"""


def genrecrawl(words, entry=("-m", "scrapy")):
    command = [sys.executable, *entry, *words.split()]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def crawl(run, arguments, spider="genre", **options):
    flags = "".join(f" -a {argument}" for argument in f"run={run} {arguments}".split())
    genrecrawl(f"crawl {spider} -s CONCURRENT_REQUESTS=1{flags}", **options)


def make_runs():
    for name in "classic", "monitored":
        crawl(name, "topic=demo method=classic max_pages=16")
    for name in "adaptive", "labelled":
        crawl(name, "topic=demo max_pages=16")
    from_examples = f"examples={EXAMPLES} seeds={OVEN}/ search=none max_pages=20"
    crawl("examples", from_examples, "examples")
    crawl("classic-examples", f"{from_examples} method=classic", "examples")

    Path("labels.csv").write_text(LABELS)
    genrecrawl("label labelled labels.csv")
    crawl("labelled", "max_pages=20")
    for _ in range(2):  # a page is gone after two 404s
        crawl("monitored", "due=0", "monitor", entry=("-c", ON_A_LATER_WEB))
    crawl("other", "topic=demo method=classic seeds=http://pot.demo.example/ max_pages=8")
    genrecrawl("merge classic other -o merged")
    genrecrawl("export classic --all -o classic.warc.gz")
    genrecrawl("ingest classic.warc.gz --run ingested")
    genrecrawl("cluster ingested -k 3")
    return [path for path in sorted(Path().iterdir()) if path.is_dir() and path.name != "other"]


def describe(run):
    genrecrawl(f"export {run} --all -o rows.jsonl")
    with closing(sqlite3.connect(run / "run.sqlite")) as db:
        facts = {
            "rows": [json.loads(line) for line in Path("rows.jsonl").read_bytes().splitlines()],
            "visits": db.execute(
                "SELECT url, outcome, fetched_at, status, detail, source, found_on, depth "
                "FROM visits ORDER BY id"
            ).fetchall(),
            "labels": dict(db.execute("SELECT url, relevant FROM labels")),
            "queued": [url for (url,) in db.execute("SELECT url FROM frontier WHERE state = 0")],
        }
        if run.name == "monitored":
            facts["revisits"] = db.execute("SELECT at, elapsed FROM revisits").fetchall()
            facts |= json.loads(genrecrawl(f"diff {run} --patch --json"))
    (run / "expected.json").write_text(json.dumps(facts))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    release, archive = (Path(word).resolve() for word in sys.argv[1:])
    os.environ |= {"PYTHONPATH": str(release), "SCRAPY_SETTINGS_MODULE": "settings.default"}
    with TemporaryDirectory() as folder, chdir(folder), tarfile.open(archive, "x:xz") as tar:
        for run in make_runs():
            describe(run)
            for name in "run.sqlite", "topic.toml", "clusters/clusters.json", "expected.json":
                if (run / name).exists():
                    tar.add(run / name, filter=anonymous)
