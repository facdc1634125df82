"""Crawls of test sites, each in a process of its own."""

from genrecrawl.api import read_results
from genrecrawl.store.run import Run
from tests.support import processes
from tests.support.sites import html

TERMS = {"genre": "recipe,ingredients", "content": "bread,yeast"}
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}


def recipe(name="", links=(), **parts):
    """A page that matches TERMS well, and no other recipe's text."""
    filler = " ".join(f"{name}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    text = f"A bread recipe. Ingredients: flour, yeast. Knead the bread. {filler}"
    return html(text, links, title=f"Bread recipe {name}", **parts)


class Crawls:
    """`crawl(site, ...)` crawls from the site's root into one run, which a second call resumes."""

    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "run"

    def start(self, *seeds, **options):
        return self._launch(processes.start, *seeds, **options)

    def _launch(self, how, *seeds, settings=None, env=None, extra=(), popen=None, **arguments):
        urls = [seed if isinstance(seed, str) else seed.url() for seed in seeds]
        defaults = {"run": self.path, "seeds": ",".join(urls), "search": "none", "sitemaps": "no"}
        if "topic" not in arguments:
            defaults |= TERMS
        words = processes.crawl_arguments("genre", settings, **defaults | arguments)
        return how(*words, *extra, cwd=self.folder, env=env, **popen or {})

    def __call__(self, *seeds, status=0, **options):
        ended = self._launch(processes.run, *seeds, **options)
        assert ended.returncode == status, ended.stderr
        return ended

    def visits(self):
        with Run.open(self.path) as run:
            return {visit.url: visit for visit in run.visits()}

    def pages(self):
        with Run.open(self.path) as run:
            return run.page_urls()

    def results(self, everything=False):
        with Run.open(self.path) as run:
            return list(read_results(run.path, everything))
