"""Runs the ordinary commands for the app. They outlive it, and write their output into the run."""

import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from genrecrawl.app.launching import folder as runs
from genrecrawl.app.launching.form import FORM_FILE, TOPIC_FILE, CrawlForm, Upload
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


class Launcher:
    def __init__(self, folder: Path, settings: Sequence[str] = ()) -> None:
        self._folder = folder
        self._settings = [word for setting in settings for word in ("-s", setting)]
        self._processes: dict[tuple[Path, str], subprocess.Popen[bytes]] = {}
        self._forms: dict[Path, CrawlForm] = {}  # with their passwords, which no file holds
        self._secrets: dict[Path, dict[str, str]] = {}
        self._lock = threading.RLock()

    def start(self, form: CrawlForm, uploads: Sequence[Upload] = ()) -> Path:
        form = form.understood()
        path = claim_folder(self._folder, form.title())
        with self._lock:
            try:
                runs.rename(path, form.title())
                self._crawl(path, form.spider, form.write(path, uploads))
            except UserError:
                shutil.rmtree(path)
                raise
            self._forms[path], self._secrets[path] = form, form.secret_arguments()
        return path

    def form(self, path: Path) -> CrawlForm | None:
        return self._forms.get(path) or CrawlForm.saved_in(path)

    def missing_secrets(self, run: Run) -> set[str]:
        """The arguments whose passwords a run needs to go on, and that the app does not know."""
        seeds = run.get("login_hosts") or run.get("token_hosts")
        needed = {"search": run.get("search_needs_login"), "seeds": seeds}
        return set(filter(needed.get, needed)) - self._secrets.get(run.path, {}).keys()

    def go_on(self, run: Run, more: int, given: CrawlForm) -> None:
        """Resume for this many more requests, with any secrets that are given again."""
        if not (spider := run.get("spider")):
            raise UserError("This run was ingested or merged, so there is no crawl to go on with.")
        arguments = {"max_pages": str(run.spent() + more)}
        if run.spec is None and (run.path / TOPIC_FILE).exists():  # stopped before it had begun
            arguments["topic"] = str(run.path / TOPIC_FILE)
        with self._lock:
            known = self._secrets[run.path] = (
                self._secrets.get(run.path, {}) | given.secret_arguments()
            )
            if "search" in self.missing_secrets(run):
                raise UserError(
                    "Give your SearXNG’s address with its password, which is never stored."
                )
            if self._is_crawling(run.path):
                raise UserError("This run is being crawled already.")
            self._crawl(run.path, spider, arguments | known)

    def stop(self, path: Path) -> None:
        if self._is_crawling(path):
            signals.ask_to_stop(path)

    def group(self, path: Path) -> None:
        with self._lock:
            if not self._is_alive(path, "cluster"):
                self._run(path, "cluster", [str(path)])

    def copy(self, path: Path, title: str) -> Path:
        self._refuse_if_busy(path)
        return runs.copy(path, title)

    def delete(self, path: Path) -> None:
        with self._lock:
            self._refuse_if_busy(path)
            runs.delete(path)
            self._forms.pop(path, None)
            self._secrets.pop(path, None)

    def activity(self, path: Path, *, has_pages: bool) -> Activity:
        with self._lock:
            crawling = self._is_crawling(path)
            if not crawling:
                signals.clear_stop_request(path)  # or it would stop the next crawl
            if crawl_error := self._error(path, "crawl"):
                self._secrets.pop(path, None)  # one may have been mistyped, so ask again
            error = crawl_error or self._error(path, "cluster")
        log = log_path(path, "crawl")
        if has_pages:
            with suppress(OSError):  # it names URLs, which would outlive a purge
                (path / FORM_FILE).unlink()
        elif not crawling:
            error = error or error_in(log)
        # Any other log may be older than a crawl from the terminal.
        warnings = warnings_in(log) if (path, "crawl") in self._processes or not has_pages else []
        stopping, grouping = signals.is_asked_to_stop(path), self._is_alive(path, "cluster")
        return Activity(crawling, stopping, grouping, error, warnings)

    def running(self) -> list[Path]:
        return [path for path, _ in list(self._processes) if self._is_alive(path, "crawl")]

    def _refuse_if_busy(self, path: Path) -> None:
        if self._is_crawling(path) or self._is_alive(path, "cluster"):
            raise UserError("This run is being crawled or grouped. Stop it, or wait for it to end.")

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
