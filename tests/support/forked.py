"""A command in a process forked from one that has done the imports, which are most of a short
crawl's time. Tests of signals, limits and the installed wheel start Python afresh."""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])


def run(args, cwd, env, timeout):
    with TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = _CONTEXT.Process(target=_main, args=(args, cwd, env, outputs))
        process.start()
        try:
            process.join(timeout)
            status = process.exitcode
        finally:
            process.kill()
        stdout, stderr = (path.read_text() for path in outputs)
    if status is None:
        raise subprocess.TimeoutExpired(args, timeout, stdout, stderr)
    return subprocess.CompletedProcess(args, status, stdout, stderr)


def _main(args, cwd, env, outputs):
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:], sys.path[:0] = args, [str(cwd)]
    try:
        runpy.run_module("scrapy", run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()
