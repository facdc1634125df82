"""datatrove's executors, set up to run one step quietly and to leave nothing running."""

import atexit
import logging
import os
import shlex
import shutil
import signal
import sys
import sysconfig
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import multiprocess
from datatrove.executor import LocalPipelineExecutor, RayPipelineExecutor, SlurmPipelineExecutor
from datatrove.executor.base import PipelineExecutor
from datatrove.pipeline.base import PipelineStep
from datatrove.utils.logging import logger
from multiprocess.util import register_after_fork

from genrecrawl.errors import UserError, import_extra
from genrecrawl.memory import collect_seldom

MAX_TASKS = 1000  # fits Slurm's default limit on a job array
_POLL_SECONDS = 0.5
_CLOSING_SECONDS = 3
_RAY_RESTARTS = 3


def check_executor(name: str) -> None:
    if name == "ray":
        import_extra("ray", "ray", "--executor ray")
    if name == "slurm" and not shutil.which("sbatch"):
        raise UserError("--executor slurm needs the sbatch command. Run sift on a login node.")


def run_tasks(
    name: str, step: PipelineStep, tasks: int, workers: int, logs: Path, poll: Callable[[], None]
) -> str:
    """Wait for the tasks, calling `poll` meanwhile. Gives the cause if they were cut short."""
    logger.disable("datatrove")
    workers = min(workers, tasks)
    executor = _EXECUTORS[name]([step], tasks=tasks, workers=workers, logging_dir=str(logs))
    thread = _ExecutorThread(executor, workers)
    collect_seldom()
    try:
        thread.start()
        while thread.is_alive() and not thread.has_lost_child():
            thread.join(_POLL_SECONDS)
            poll()
        thread.join(_CLOSING_SECONDS)  # a pool that is done kills its workers too
    except BaseException:
        _kill_children()
        raise
    if thread.is_alive():
        _kill_children()
        return "A worker was killed, perhaps for lack of memory."
    return thread.failure


class _ExecutorThread(threading.Thread):
    """Watches the local executor's processes: its pool would wait for ever for one that died."""

    def __init__(self, executor: PipelineExecutor, workers: int) -> None:
        super().__init__(daemon=True)
        self.failure = ""
        self._executor = executor
        self._expected = workers + 1  # and a manager
        self._parent = os.getpid()
        self._forked = multiprocess.Value("i", 0)
        self._seen: set[Any] = set()

    def run(self) -> None:
        register_after_fork(self, _ExecutorThread._prepare_child)
        try:
            self._executor.run()
        except Exception as error:  # noqa: BLE001 (the other archives' reports still count)
            self.failure = str(error) or repr(error)

    def has_lost_child(self) -> bool:
        self._seen |= set(multiprocess.active_children())
        was_replaced = self._forked.get_obj().value > self._expected  # perhaps before it was seen
        return was_replaced or any(child.exitcode for child in self._seen)

    def _prepare_child(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=_end_with_parent, args=(self._parent,), daemon=True).start()
        with self._forked.get_lock():
            self._forked.value += 1
            is_replacement = self._forked.value > self._expected
        if is_replacement:  # the job is about to end, so it takes no task
            threading.Event().wait()


def _kill_children() -> None:
    """In place of closing the pool at exit, which could wait for a lock that a dead worker held."""
    atexit.unregister(multiprocess.util._exit_function)
    for child in multiprocess.active_children():
        child.kill()


def _end_with_parent(parent: int) -> None:
    """Or the workers of a job that was killed would go on writing, or wait for ever."""
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os._exit(1)


def _local(pipeline: list[PipelineStep], **options: Any) -> PipelineExecutor:
    # A forked worker has nothing to import. Only on Linux is forking safe.
    start_method = "fork" if sys.platform == "linux" else "spawn"
    return LocalPipelineExecutor(pipeline, start_method=start_method, **options)


def _ray(pipeline: list[PipelineStep], **options: Any) -> PipelineExecutor:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise UserError(f"Cannot reach the Ray cluster: {error}") from error
    # datatrove resubmits a task that was running, but waits for ever for one that was starting.
    restarts = {"max_restarts": _RAY_RESTARTS, "max_task_retries": _RAY_RESTARTS}
    return RayPipelineExecutor(pipeline, mem_per_cpu_gb=1, ray_remote_kwargs=restarts, **options)


class _SlurmExecutor(SlurmPipelineExecutor):
    """Waits for its job. The partition, account and the like come from SBATCH_* variables."""

    def __init__(self, pipeline: list[PipelineStep], **options: Any) -> None:
        super().__init__(
            pipeline,
            time="24:00:00",
            partition="",
            qos="",
            job_name="genrecrawl-sift",
            env_command=f'export PATH={shlex.quote(sysconfig.get_path("scripts"))}:"$PATH"',
            sbatch_args={"wait": ""},
            **options,
        )

    def get_sbatch_args(self, max_array: int = 1) -> dict[str, Any]:
        arguments: dict[str, Any] = super().get_sbatch_args(max_array)
        del arguments["partition"]
        return arguments

    def run(self) -> None:
        """The nodes read the job from a file, which holds the archives' logins and signatures."""
        folder = Path(self.logging_dir.path)
        if "SLURM_ARRAY_TASK_ID" in os.environ:
            super().run()
            return
        folder.chmod(0o700)
        try:
            super().run()
        finally:
            (folder / "executor.pik").unlink(missing_ok=True)

    def launch_merge_stats(self) -> None:
        """The reports hold the figures."""


_EXECUTORS: dict[str, Callable[..., PipelineExecutor]] = {
    "local": _local,
    "ray": _ray,
    "slurm": _SlurmExecutor,
}
