"""The process behind Python's `crawl`. It reads its job and writes its outcome as JSON."""

import json
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from genrecrawl.crawl.process import (
    QUIET_SETTINGS,
    STANDALONE_SETTINGS,
    prepare_process,
    run_crawler,
)
from genrecrawl.errors import UserError


def main() -> None:
    job = json.loads(sys.stdin.readline())
    sys.path += job["path"]  # for the caller's own pipelines
    sys.argv[0] = "genrecrawl"  # the summary names commands by it
    prepare_process()
    threading.Thread(target=_stop_when_stdin_closes, daemon=True).start()
    with os.fdopen(os.dup(1), "w") as parent:
        os.dup2(2, 1)  # what a pipeline prints is no part of the outcome
        try:
            outcome = {"run": str(_crawl(job["arguments"], job["settings"]).resolve())}
        except UserError as error:
            outcome = {"error": str(error)}
        json.dump(outcome, parent)


def _stop_when_stdin_closes() -> None:
    """The caller was interrupted, or has died."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)


def _crawl(arguments: dict[str, Any], given_settings: dict[str, Any]) -> Path:
    settings = Settings(STANDALONE_SETTINGS)
    settings.setdict(QUIET_SETTINGS, "command")
    settings["ADDONS"].update(given_settings.pop("ADDONS", {}))
    settings.setdict(given_settings, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(_spider_name(arguments, settings))
    run_crawler(process, crawler, arguments)
    spider: Any = crawler.spider
    if spider.failure:
        raise spider.failure
    return Path(spider.job.parts.run.path)


def _spider_name(arguments: dict[str, Any], settings: Settings) -> str:
    from genrecrawl.store.run import Run

    if arguments.get("examples") is not None:
        return "examples"
    if arguments.get("run"):
        folder = Path(
            settings.get("GENRECRAWL_RUNS_DIR") or "", Path(arguments["run"]).expanduser()
        )
        if Run.exists(folder):
            with Run.open(folder) as run:
                return str(run.get("spider") or "genre")
    asked = (arguments.get(name) for name in ("want", "topic", "kind", "genre", "content"))
    return "site" if arguments.get("seeds") and not any(asked) else "genre"


if __name__ == "__main__":
    main()
