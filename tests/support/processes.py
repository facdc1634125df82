"""Running the project's commands as a user would."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from tests.support import forked

ROOT = Path(__file__).parents[2]
NO_DELAY = ("-s", "DOWNLOAD_DELAY=0")
_READ_AFTER_IMPORT = re.compile(r"\w+_proxy|GENRECRAWL_\w+")  # of the environment


def environment(**extra):
    """The project's settings from any folder, and no proxy but the one that a test names."""
    inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    project = {"SCRAPY_SETTINGS_MODULE": "settings.default", "PYTHONPATH": str(ROOT)}
    return inherited | project | extra


def start(*args, cwd, env=None, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "scrapy", *map(str, args)],
        cwd=cwd,
        env=environment(**env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def run(*args, cwd, env=None, **options):
    """To its end."""
    if options or not all(map(_READ_AFTER_IMPORT.fullmatch, env or ())):
        return finish(start(*args, cwd=cwd, env=env, **options))
    return forked.run(list(map(str, args)), cwd, environment(**env or {}), timeout=120)


def finish(process, timeout=120):
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def eventually(check, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.1)
    return found


def crawl_arguments(spider="genre", settings=None, **arguments):
    """`crawl SPIDER` with `-a` for each argument and `-s` for each setting; no delay unless set."""
    words = ["crawl", spider, *NO_DELAY]
    for flag, values in ("-a", arguments), ("-s", settings or {}):
        for name, value in values.items():
            words += [flag, f"{name}={value}"]
    return words
