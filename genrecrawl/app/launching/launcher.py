"""Runs the ordinary commands for the app. They outlive it, and write their output into the run."""

import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from genrecrawl.app.launching.form import TOPIC_FILE, CrawlForm, Upload
from genrecrawl.app.launching.messages import error_in, log_path, warnings_in
from genrecrawl.crawl.loop.run_folder import claim_folder
from genrecrawl.errors import UserError
from genrecrawl.store import signals
from genrecrawl.store.run import Run
from genrecrawl.terminal import program


class Activity(NamedTuple):
    crawling: bool
    stopping: bool
    grouping: bool
    error: str  # of the last command that the app ran on it
    warnings: list[str]


class Failure(NamedTuple):
    """A new crawl that ended without leaving a run."""

    form: CrawlForm
    error: str
    warnings: list[str]  # which often hold the cause


class Launcher:
    def __init__(self, folder: Path, settings: Sequence[str] = ()) -> None:
        self._folder = folder
        self._settings = [word for setting in settings for word in ("-s", setting)]
        self._processes: dict[tuple[Path, str], subprocess.Popen[bytes]] = {}
        self._forms: dict[Path, CrawlForm] = {}
        self._failures: dict[Path, Failure] = {}
        self._lock = threading.RLock()

    def start(self, form: CrawlForm, uploads: Sequence[Upload] = ()) -> Path:
        path = claim_folder(self._folder, form.title())
        try:
            self._crawl(path, form.spider, form.write(path, uploads))
        except UserError:
            shutil.rmtree(path)
            raise
        self._failures.pop(path, None)
        self._forms[path] = form
        return path

    def go_on(self, run: Run, more: int) -> None:
        """Resume for this many more requests."""
        if not (spider := run.get("spider")):
            raise UserError("This run was ingested or merged, so there is no crawl to go on with.")
        arguments = {"max_pages": str(run.spent() + more)}
        if run.spec is None and (run.path / TOPIC_FILE).exists():  # stopped before it had begun
            arguments["topic"] = str(run.path / TOPIC_FILE)
        with self._lock:
            if self._is_crawling(run.path):
                raise UserError("This run is being crawled already.")
            self._crawl(run.path, spider, arguments)

    def stop(self, path: Path) -> None:
        if self._is_crawling(path):
            signals.ask_to_stop(path)

    def group(self, path: Path) -> None:
        with self._lock:
            if not self._is_alive(path, "cluster"):
                self._run(path, "cluster", [str(path)])

    def activity(self, path: Path) -> Activity:
        with self._lock:
            crawling = self._is_crawling(path)
            if not crawling:
                signals.clear_stop_request(path)  # or it would stop the next crawl
            error = self._error(path, "crawl") or self._error(path, "cluster")
        is_ours = (path, "crawl") in self._processes
        warnings = warnings_in(log_path(path, "crawl")) if is_ours else []
        stopping, grouping = signals.is_asked_to_stop(path), self._is_alive(path, "cluster")
        return Activity(crawling, stopping, grouping, error, warnings)

    def starting(self) -> dict[Path, CrawlForm]:
        """The new crawls that have no run yet."""
        self.tidy()
        return {path: form for path, form in list(self._forms.items()) if not Run.exists(path)}

    def failure(self, path: Path) -> Failure | None:
        self.tidy()
        return self._failures.get(path)

    def running(self) -> list[Path]:
        return [path for path, _ in list(self._processes) if self._is_alive(path, "crawl")]

    def tidy(self) -> None:
        """A crawl that fetched nothing removes its run. Remove the input files too."""
        with self._lock:
            for path in [path for path in self._forms if not self._is_alive(path, "crawl")]:
                form = self._forms.pop(path)
                if not Run.exists(path):
                    warnings = warnings_in(log_path(path, "crawl"))
                    self._failures[path] = Failure(form, self._error(path, "crawl"), warnings)
                    shutil.rmtree(path, ignore_errors=True)

    def _crawl(self, path: Path, spider: str, arguments: Mapping[str, str]) -> None:
        signals.clear_stop_request(path)
        named = {**arguments, "run": str(path)}
        words = [word for name, value in named.items() for word in ("-a", f"{name}={value}")]
        self._processes.pop((path, "cluster"), None)
        self._run(path, "crawl", [spider, *words, *self._settings])

    def _run(self, path: Path, command: str, words: Sequence[str]) -> None:
        with log_path(path, command).open("wb") as log:
            self._processes[path, command] = subprocess.Popen(
                [sys.executable, "-X", "utf8", "-m", program(), command, *words],
                stdin=subprocess.DEVNULL,
                # The groups that `cluster` prints quote pages, which would outlive a purge.
                stdout=log if command == "crawl" else subprocess.DEVNULL,
                stderr=log,
                # Ctrl-C in the app's terminal must not reach it: on POSIX, then on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def _is_crawling(self, path: Path) -> bool:
        return self._is_alive(path, "crawl") or signals.is_locked(path)

    def _is_alive(self, path: Path, command: str) -> bool:
        process = self._processes.get((path, command))
        return process is not None and process.poll() is None

    def _error(self, path: Path, command: str) -> str:
        process = self._processes.get((path, command))
        if process is None or not process.poll():
            return ""
        return error_in(log_path(path, command), process.returncode)
