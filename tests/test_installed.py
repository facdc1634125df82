"""Installed as a wheel, it is the same product: every spider and every command runs."""

import os
import re
import shlex
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest

from genrecrawl.__main__ import COMMANDS
from tests.support.processes import ROOT

LOAF = "http://oven.demo.example/recipes/rye-sourdough"
FILES = {
    "gold.txt": LOAF,
    "labels.csv": "url,relevant\nhttp://pot.demo.example/flatbread,no",
    "changes.csv": "url,changed_at\n"
    + "".join(f"{LOAF}{n % 3},2024-{n + 1:02}-15\n" for n in range(12)),
}
STEPS = [
    "topic new recipe --about bread,dough,yeast,loaf,sourdough -o bread.toml",
    "crawl genre -a topic=bread.toml -a run=run -a seeds=www.demo.example -a search=none -O a.csv",
    f"crawl examples -a examples={LOAF} -a run=like -a seeds=www.demo.example -a search=none",
    "crawl site -a seeds=oven.demo.example -a run=site",
    "crawl monitor -a run=run",
    f"explain run {LOAF}",
    "label run labels.csv --suggest 2",
    "audit run --sample 3",
    "export run -o found.csv",
    "export run --all -o all.warc.gz",
    "report run -o found.html",
    "review run --port 0",
    "app --runs . --port 0",
    "ingest all.warc.gz --run archive",
    "export archive --topic bread.toml --skip-opt-out --chunks 50 --card -o chunks.jsonl",
    "freeze run -o bread.model",
    "sift all.warc.gz --model bread.model -o sifted",
    "merge run -o merged",
    "simulate archive --topic bread.toml --gold gold.txt",
    "replay archive --topic bread.toml --seeds www.demo.example --gold gold.txt",
    "experiment run --topic bread.toml --gold gold.txt -o grid",
    "refine run --strategy auto -o better.toml",
    "analyse like -o terms",
    "cluster run -k 2",
    "diff run",
    "purge merged pot.demo.example",
    "changes changes.csv",
    "revisit changes.csv --budget 1",
]
SPIDERS = sorted({step.split()[1] for step in STEPS if step.startswith("crawl")})


def run(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    assert ended.returncode == 0, (command, ended.stderr)
    assert "Traceback" not in ended.stderr, (command, ended.stderr)
    return ended.stdout


def test_the_steps_cover_every_command_and_spider():
    commands = {path.stem for path in (ROOT / "genrecrawl" / "commands").glob("[a-z]*.py")}
    assert {step.split()[0] for step in STEPS} == commands
    assert set(" ".join(COMMANDS.values()).split()) == commands
    assert sorted(path.stem for path in (ROOT / "spiders").glob("[a-z]*.py")) == SPIDERS


@pytest.mark.parametrize("program", ["genrecrawl", "scrapy"])
def test_every_command_and_spider_runs(home, tmp_path, program):
    """By the console script in any folder, and through the add-on in a bare Scrapy project."""
    options = {"cwd": tmp_path, "env": {"HOME": str(home), "OPENBLAS_NUM_THREADS": "1"}}
    start = [home / "bin" / program]
    if program == "scrapy":
        start = [home / "bin" / "python", "-m", "scrapy"]
        run(*start, "startproject", "bare", ".", **options)
        with (tmp_path / "bare" / "settings.py").open("a") as settings:
            print('ADDONS = {"genrecrawl.crawl.addon.Addon": 0}', file=settings)
            print('COMMANDS_MODULE = "genrecrawl.commands"', file=settings)
    refusal = subprocess.run([*start, "crawl", "?"], capture_output=True, text=True, **options)
    assert refusal.stderr.endswith(f"Choose from: {', '.join(SPIDERS)}.\n")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for step in STEPS:
        command = [*start, *shlex.split(step)]
        if step.startswith("review"):
            assert "demo.example" in first_page(command, options)
        elif step.startswith("sift") and "INSTALLED_VENV" in os.environ:  # which has no extras
            refusal = subprocess.run(command, capture_output=True, text=True, **options)
            assert (refusal.returncode, "'sift' extra" in refusal.stderr) == (2, True)
        elif step.startswith("app"):
            assert "/runs/like/results" in first_page(command, options)
        else:
            run(*command, **options)
    for name in "a.csv", "found.csv", "found.html":
        assert LOAF in (tmp_path / name).read_text()


def first_page(command, options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            [url] = re.findall(r"http://\S+", server.stdout.readline())
            with build_opener(ProxyHandler({})).open(url, timeout=60) as page:
                return page.read().decode()
        finally:
            server.kill()
