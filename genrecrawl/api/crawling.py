"""`crawl`: a crawl as a function call.

It runs in a child process, because Twisted's reactor starts only once in a process and cannot
join an event loop that is already running.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from genrecrawl.api.results import Results, read_results
from genrecrawl.errors import UserError

_PROGRESS_LINE = re.compile(r"[\d,]+/[\d,]+ requests, ")


def crawl(*, settings: Mapping[str, Any] | None = None, **arguments: Any) -> Results:
    """Crawl, and give the rows that `export` would write, best first.

    The keywords are the spider's arguments, such as `want`, `examples`, `seeds`, `max_pages` and
    `run`; `seeds` with nothing to look for crawl their whole site. `settings` are Scrapy's.
    Progress goes to stderr, and a mistake raises `UserError`. After an interrupt, the same call
    with the same `run` goes on where it stopped.
    """
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    defaults = {"GENRECRAWL_PROGRESS_SECONDS": 0.5} if is_watched else {}
    job = {"arguments": arguments, "settings": {**defaults, **(settings or {})}, "path": sys.path}
    outcome = _run_in_child(json.dumps(_as_json(job)), is_watched)
    if "error" in outcome:
        raise UserError(outcome["error"])
    return Results(read_results(outcome["run"]), run=Path(outcome["run"]))


def _run_in_child(job: str, is_watched: bool) -> dict[str, str]:
    package_root = str(Path(__file__).parents[2])
    search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), package_root]))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "genrecrawl.crawl.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"},
        start_new_session=True,  # Ctrl-C must reach it once, not from the terminal as well
    ) as child:
        assert child.stdin and child.stdout and child.stderr
        try:
            with suppress(BrokenPipeError):  # its stderr says why
                print(job, file=child.stdin, flush=True)
            _show(child.stderr, is_watched)
            outcome = child.stdout.read()
        except KeyboardInterrupt:
            child.stdin.close()  # it ends the requests under way, and says how to go on
            _show(child.stderr, is_watched)
            raise
        finally:
            child.kill()
    if not outcome:
        raise RuntimeError("The crawl's process died. Its run, if it made one, can be resumed.")
    return dict(json.loads(outcome))


def _show(lines: Iterable[str], is_watched: bool) -> None:
    """Copy lines to our stderr, which in a notebook is not the one that a child inherits."""
    progress = ""
    for line in lines:
        if is_watched and _PROGRESS_LINE.match(line):
            text = progress = "\r" + line.rstrip().ljust(len(progress) - 1)
        else:
            text, progress = "\n" + line if progress else line, ""
        print(text, end="", file=sys.stderr, flush=True)


def _as_json(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {_as_json(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [_as_json(item) for item in value]
    if not callable(value):
        return str(value)  # a path or a date
    if value.__module__ == "__main__" or "<" in value.__qualname__:
        raise UserError(
            f"The crawl runs in a process of its own, which cannot import {value.__qualname__}. "
            "Define it at the top of a module, and import it from there."
        )
    return f"{value.__module__}.{value.__qualname__}"
