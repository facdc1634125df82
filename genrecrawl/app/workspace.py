"""What the app keeps between requests: its folder, its crawls and the runs that are open."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flask import abort, current_app

from genrecrawl.app.browsing.open_run import OpenRun
from genrecrawl.app.launching.folder import run_path
from genrecrawl.app.launching.launcher import Launcher
from genrecrawl.errors import UserError
from genrecrawl.store.run import Run

LISTINGS_IN_MEMORY = 4
NO_SUCH_RUN = "There is no such run in the app's folder."


class Workspace:
    """With `reviewed`, the app opens on that run's review."""

    def __init__(self, folder: Path, settings: Sequence[str] = (), reviewed: str = "") -> None:
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file. Give --runs a folder.")
        self.folder = folder.resolve()
        self.reviewed = reviewed
        self.token = secrets.token_urlsafe(18)
        self.launcher = Launcher(self.folder, settings)
        self._open: dict[Path, OpenRun] = {}  # the last used last
        self._lock = threading.Lock()

    def path(self, name: str) -> Path:
        return run_path(self.folder, name) or abort(404, NO_SUCH_RUN)

    def delete(self, name: str) -> None:
        path = self.path(name)
        with self._lock:
            if opened := self._open.get(path):
                opened.close()
            self.launcher.delete(path)
            self._open.pop(path, None)
        if name == self.reviewed:
            self.reviewed = ""

    @contextmanager
    def visit(self, name: str) -> Iterator[tuple[OpenRun, Run]]:
        """With a connection of this request's own."""
        path = self.path(name)
        if not Run.exists(path):
            abort(404, NO_SUCH_RUN)
        with self._lock:
            opened = self._open.pop(path) if path in self._open else OpenRun(path)
            self._open[path] = opened
            for earlier in list(self._open.values())[:-LISTINGS_IN_MEMORY]:
                earlier.release()
        with opened.visited(), Run.open(path) as run:
            yield opened, run


def workspace() -> Workspace:
    found: Workspace = current_app.extensions["workspace"]
    return found
