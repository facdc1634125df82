"""Runs the ordinary commands for the app. They outlive it, and write their output into the run."""

import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from genrecrawl.app.launching import folder as runs
from genrecrawl.app.launching.form import FORM_FILE, TOPIC_FILE, CrawlForm, Upload, read_budget
from genrecrawl.app.launching.messages import error_in, log_path, warnings_in
from genrecrawl.errors import UserError
from genrecrawl.results.retopic import set_topic
from genrecrawl.steering.bounds import DEFAULT_MAX_PAGES
from genrecrawl.steering.search.services.registry import public_choice
from genrecrawl.store import signals
from genrecrawl.store.run import Run
from genrecrawl.terminal import program
from genrecrawl.want.topic import Topic

_BUSY = "This run is busy. Stop it, or wait until it has finished."


class Activity(NamedTuple):
    crawling: bool
    stopping: bool
    job: str  # one of JOBS that is running, "change" while the request changes, or nothing
    error: str  # of the last command that the app ran on it
    warnings: list[str]


def budget(run: Run) -> int:
    return read_budget(str(run.get("arguments", {}).get("max_pages", DEFAULT_MAX_PAGES)))


class Launcher:
    def __init__(self, folder: Path, settings: Sequence[str] = ()) -> None:
        self._folder = folder
        self._settings = [word for setting in settings for word in ("-s", setting)]
        self._processes: dict[tuple[Path, str], subprocess.Popen[bytes]] = {}
        self._forms: dict[Path, CrawlForm] = {}  # with their passwords, which no file holds
        self._secrets: dict[Path, dict[str, str]] = {}
        self._changing: dict[Path, str | None] = {}  # None while under way, then any error
        self._lock = threading.RLock()

    def start(self, form: CrawlForm, uploads: Sequence[Upload] = ()) -> Path:
        form = form.understood()
        path = runs.make(self._folder, form.title())
        with self._lock:
            try:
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

    def change(self, run: Run, topic: Topic, search: str, *, keep_labels: bool) -> None:
        """Another request, or search service. A crawl is stopped for it, and then goes on."""
        path, own = run.path, run.topic
        now = run.get("arguments", {}).get("search", "")
        search = "" if search in (now, now.partition(":")[0]) else search
        with self._lock:
            if self._job(path) in ("change", "label", "audit", "monitor"):
                raise UserError(_BUSY)
            self._changing.pop(path, None)
            if own and not search and replace(own, columns=topic.columns) == topic:
                set_topic(run, topic)
            elif not self._is_crawling(path):
                self._apply(path, topic, search, keep_labels)
            else:
                # One from a terminal has settings and feeds that the app does not know.
                goes_on = self._is_alive(path, "crawl") and not signals.is_asked_to_stop(path)
                self._changing[path], job = None, (path, topic, search, keep_labels, goes_on)
                signals.ask_to_stop(path)
                threading.Thread(target=self._change_once_stopped, args=job, daemon=True).start()

    def _change_once_stopped(
        self, path: Path, topic: Topic, search: str, keep_labels: bool, goes_on: bool
    ) -> None:
        while self._is_crawling(path):
            time.sleep(0.1)
        outcome = ""
        with self._lock:
            try:
                self._apply(path, topic, search, keep_labels)
                with Run.open(path) as run:
                    if goes_on and (left := budget(run) - run.spent()) > 0:
                        self.go_on(run, left, CrawlForm())
            except UserError as error:
                outcome = str(error)
            finally:
                self._changing[path] = outcome

    def _apply(self, path: Path, topic: Topic, search: str, keep_labels: bool) -> None:
        with Run.lock(path) as run:
            set_topic(run, topic, keep_labels=keep_labels)
            if search:
                self._secrets.setdefault(path, {})["search"] = search
                with run.transaction():
                    run.put("arguments", run.get("arguments") | {"search": public_choice(search)})
                    run.put("search_needs_login", public_choice(search) != search)
                    run.put("search_failure", "")

    def stop(self, path: Path) -> None:
        if self._is_crawling(path):
            signals.ask_to_stop(path)

    def begin(self, path: Path, job: str, *options: str) -> None:
        """One of JOBS, unless it is running."""
        with self._lock:
            if (running := self._job(path)) not in ("", job):
                raise UserError(_BUSY)
            if running:
                return
            words = [job, str(path), *options]
            if job == "monitor":
                self._refuse_if_busy(path)
                words = ["crawl", job, "-a", f"run={path}", "-a", "due=0", *self._settings]
            self._run(path, job, words)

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
            job = self._job(path)
            crawling = self._is_crawling(path) or job == "change"
            if not crawling:
                signals.clear_stop_request(path)  # or it would stop the next crawl
            if crawl_error := self._error(path, "crawl"):
                self._secrets.pop(path, None)  # one may have been mistyped, so ask again
            errors = (self._error(path, job) for job in runs.JOBS)
            error = crawl_error or self._changing.get(path) or "".join(errors)
        log = log_path(path, "crawl")
        if has_pages:
            with suppress(OSError):  # it names URLs, which would outlive a purge
                (path / FORM_FILE).unlink()
        elif not crawling:
            error = error or error_in(log)
        # Any other log may be older than a crawl from the terminal.
        warnings = warnings_in(log) if (path, "crawl") in self._processes or not has_pages else []
        return Activity(crawling, signals.is_asked_to_stop(path), job, error, warnings)

    def running(self) -> list[Path]:
        return [
            path for path, job in [*self._processes] if job == "crawl" and self._is_alive(path, job)
        ]

    def _refuse_if_busy(self, path: Path) -> None:
        if self._is_crawling(path) or self._job(path):
            raise UserError(_BUSY)

    def _crawl(self, path: Path, spider: str, arguments: Mapping[str, str]) -> None:
        signals.clear_stop_request(path)
        named = {**arguments, "run": str(path)}
        words = [word for name, value in named.items() for word in ("-a", f"{name}={value}")]
        self._run(path, "crawl", ["crawl", spider, *words, *self._settings])

    def _run(self, path: Path, job: str, words: Sequence[str]) -> None:
        if self._changing.get(path):
            del self._changing[path]
        for ended in (name for name in runs.JOBS if not self._is_alive(path, name)):
            self._processes.pop((path, ended), None)  # with its error
        with log_path(path, job).open("wb") as log:
            process = self._processes[path, job] = subprocess.Popen(
                [sys.executable, "-X", "utf8", "-m", f"{__package__}.child", job, str(path)],
                stdin=subprocess.PIPE,
                # What the others print quotes pages, which would outlive a purge.
                stdout=log if job == "crawl" else subprocess.DEVNULL,
                stderr=log,
                # Ctrl-C in the app's terminal must not reach it: on POSIX, then on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin as child:
            child.write(json.dumps([program(), *words]).encode())

    def _job(self, path: Path) -> str:
        if self._changing.get(path, "") is None:
            return "change"
        return next((job for job in runs.JOBS if self._is_alive(path, job)), "")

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
