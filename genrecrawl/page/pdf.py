"""A PDF as a Page.

A few hostile bytes can keep pypdf busy for hours or fill the memory, and only a process can be
stopped at will. So one child process reads all PDFs, and is replaced when it dies at a limit.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from genrecrawl.limits import MAX_LINKS, MAX_PDF_SECONDS, MAX_TITLE_LENGTH, Unreadable
from genrecrawl.page.links import link_target
from genrecrawl.page.record import Link, Page


def parse_pdf(url: str, body: bytes) -> tuple[Page, dict[str, str]]:
    """What could be read within the limits, and the metadata, named like "pdf:author".

    A PDF without text is `Unreadable`.
    """
    parts = _reader.read(body)
    blocks = [block for part in parts for block in part.get("blocks", ())]
    if not blocks:
        ending = parts[-1].get("end") if parts else None
        raise Unreadable(ending or "PDF past the limit of time or memory")
    declared = (pair for part in parts for pair in part.get("meta", {}).items())
    meta = {f"pdf:{name}": value for name, value in declared if value}
    title = meta.get("pdf:title", blocks[0])[:MAX_TITLE_LENGTH]
    targets = (link_target(href, url) for part in parts for href in part.get("links", ()))
    links = [Link(target) for target in dict.fromkeys(targets) if target and target != url]
    page = Page(url, title, blocks, links=links[:MAX_LINKS], media_type="application/pdf")
    return page.replace(truncated=not parts[-1].get("is_whole")), meta


class _Reader:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()
        atexit.register(self._stop)

    def read(self, body: bytes) -> list[dict[str, Any]]:
        """The parts that the child sent before it finished or died."""
        parts: list[dict[str, Any]] = []
        with self._turn:
            try:
                self._exchange(body, parts)
            finally:
                if not parts or "end" not in parts[-1]:
                    self._stop()
        return parts

    def _exchange(self, body: bytes, parts: list[dict[str, Any]]) -> None:
        if self._child is None or self._child.poll() is not None:
            self._stop()
            self._child = _start_child()
        assert self._child.stdin is not None and self._child.stdout is not None
        with suppress(BrokenPipeError):
            self._child.stdin.write(f"{len(body)} {MAX_PDF_SECONDS}\n".encode() + body)
            self._child.stdin.flush()
        while (line := self._child.stdout.readline()).endswith(b"\n"):
            parts.append(json.loads(line))
            if "end" in parts[-1]:
                return

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with suppress(BrokenPipeError), child:
                child.kill()


def _start_child() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "genrecrawl.page.pdf_worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},  # we may be in an egg
        start_new_session=True,  # or Ctrl-C would make a good PDF look broken
    )


_reader = _Reader()
