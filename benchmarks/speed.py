"""Pages a CPU second on the manuals web: ours, plain Scrapy, Crawl4AI, and bare downloading.

Each crawls the chosen hosts until no link is left. Start-up counts, and so does our final
judgement. Crawl4AI gets an environment of its own, under .cache/.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import (
    BASELINE,
    CACHE,
    ROOT,
    SCRAPY,
    WEBS,
    crawl_command,
    measure,
    print_table,
    served,
    through,
    topic_path,
)
from genrecrawl.core.topic_file import load_topic
from genrecrawl.core.urls import host_of
from genrecrawl.storage.run import Run

TOPIC = topic_path("manuals", "sql-commands")
CRAWL4AI = "crawl4ai==0.9.5"
WIDE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}  # Scrapy's own default


def crawl4ai_python() -> Path:
    home = CACHE / "crawl4ai"
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "--quiet", CRAWL4AI], check=True)
    return home / "bin" / "python"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", default="", help="only hosts with one of these words in them")
    parser.add_argument("--skip", nargs="*", default=[], choices=["crawl4ai", "export"])
    options = parser.parse_args()
    seeds = (WEBS / "manuals" / "seeds.txt").read_text().split()
    seeds = [url for url in seeds if any(w in host_of(url) for w in options.hosts.split(","))]
    allow = ",".join({host_of(url) for url in seeds})
    costs: dict[str, tuple[int, float]] = {}
    with tempfile.TemporaryDirectory() as scratch, served("manuals") as proxy:
        folder, env = Path(scratch), through(proxy)
        (folder / "seeds.txt").write_text("\n".join(seeds))
        feed = folder / "feed.jsonl"
        plain = ["-a", f"urls={folder}/seeds.txt", "-a", f"allow={allow}", "-a", "work=links"]
        cost = measure([*BASELINE, *plain, "-O", feed], env)
        costs["Plain Scrapy"] = len(feed.read_bytes().splitlines()), cost.cpu_seconds
        for method in "classic", "adaptive":
            given = {"topic": TOPIC, "seeds": ",".join(seeds), "allow": allow, "max_pages": 10**5}
            cost = measure(crawl_command(WIDE, run=folder / method, method=method, **given), env)
            with Run.open(folder / method) as run:
                urls = run.page_urls()
            costs[f"genrecrawl, {method}"] = len(urls), cost.cpu_seconds
        if "export" not in options.skip:
            cost = measure([*SCRAPY, "export", folder / "adaptive", "-o", feed])
            costs["its export"] = len(feed.read_bytes().splitlines()), cost.cpu_seconds
        (folder / "urls.txt").write_text("\n".join(urls))
        cost = measure(
            [*BASELINE, "-a", f"urls={folder}/urls.txt", "-s", "CONCURRENT_ITEMS=1"], env
        )
        costs["Scrapy, no parsing"] = len(urls), cost.cpu_seconds
        if "crawl4ai" not in options.skip:
            script = ROOT / "benchmarks" / "rivals" / "crawl4ai_best_first.py"
            keywords = ",".join(load_topic(TOPIC).terms)
            starts = {host_of(url): url for url in reversed(seeds)}.values()
            env |= {"CRAWL4_AI_BASE_DIRECTORY": scratch}
            cost = measure([crawl4ai_python(), script, proxy, keywords, *starts], env)
            costs["Crawl4AI"] = int(cost.output.split()[-1]), cost.cpu_seconds
    rates = {name: pages / seconds for name, (pages, seconds) in costs.items()}
    print_table(
        ["", "Pages", "CPU seconds", "Pages a CPU second", "Against plain Scrapy"],
        [
            [
                name,
                pages,
                f"{seconds:.1f}",
                f"{rates[name]:.0f}",
                f"{rates[name] / rates['Plain Scrapy']:.2f}×",
            ]
            for name, (pages, seconds) in costs.items()
        ],
    )


if __name__ == "__main__":
    main()
