"""What the app's requests cost at 100,000 results, against loading the judged run once.

Every command pays for that load. The pages are generated: each takes its score and evidence from
one of a hundred, and has words of its own, so that none is a duplicate.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase

from benchmarks.common import print_table
from genrecrawl.app.browsing.columns import column_key
from genrecrawl.app.browsing.details import Details
from genrecrawl.app.browsing.listing import Listing
from genrecrawl.app.browsing.phrases import searchable
from genrecrawl.app.server import create_app
from genrecrawl.app.workspace import Workspace
from genrecrawl.memory import collect_seldom
from genrecrawl.methods import build_scorer
from genrecrawl.page.fingerprints import fingerprint
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.results.collection import Collection
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic
from tests.support.pages import read_page

TOPIC = Topic("bread", ("recipe", "ingredients", "oven"), ("bread", "dough", "yeast"))
TOPIC = replace(TOPIC, columns=("price", "material"))
METALS = ("iron", "steel", "copper")
HEADERS = {"content-type": "text/html"}
ORIGINALS, HOSTS, OTHERS_SHARE = 50, 5000, 0.1
SLOWEST_SECONDS = 0.5
VIEWS = {
    "The list": "results",
    "Its last page": "results?page=99999",
    "Search for a common word": "results?q=dough",
    "Search for a phrase": "results?q=%22bread+recipe%22+ab",
    "One host": "results?host=site7.example",
    "A range of dates, by title": "results?since=2015-01-01&sort=title",
    "The table by price": "results?sort=down:price",
    "The table under a price": "results?is:price=%3C+50+EUR",
    "The table by a word and a price": "results?is:material=iron&is:price=%3C500&sort=up:price",
    "A cell's evidence": "page?url=http://site7.example/7&column=price&sort=up:price",
    "One page": "page?url=http://site7.example/7",
    "The next page to review": "review",
    "The overview": "overview",
}


def build(path: Path, results: int) -> None:
    """A judged run, with its index filled as the app's thread would fill it."""
    draw, spec = random.Random(1), Spec(TOPIC)
    vocabulary = ["".join(draw.choices(ascii_lowercase, k=7)) for _ in range(50_000)]
    scorer = build_scorer(spec)

    def text(wanted: bool) -> str:
        opening = "A bread recipe. Ingredients: yeast, dough. Bake the bread in the oven. " * wanted
        return opening + " ".join(draw.choices(vocabulary, k=60))

    def markup(title: str, words: str) -> bytes:
        return f"<title>{title}</title><h1>{title}</h1><p>{words}</p>".encode()

    originals: dict[bool, list] = {True: [], False: []}
    for number in range(2 * ORIGINALS):
        wanted = number % 2 == 0
        body = markup(f"{'Bread recipe' * wanted} {draw.choice(vocabulary)}", text(wanted))
        page = read_page(f"http://original{number}.example/", body, HEADERS)
        originals[wanted].append((scorer.score(page), Details.of(page, scorer.evidence(page))))

    indexed = []
    with Run.create(path, spec) as run:
        with run.transaction():
            for number in range(round(results * (1 + OTHERS_SHARE))):
                url, wanted = f"http://site{number % HOSTS}.example/{number}", number < results
                title, words = " ".join(draw.choices(vocabulary, k=4)), text(wanted)
                score, details = draw.choice(originals[wanted])
                visit = Visit(url, Outcome.PAGE, time.time(), 200, HEADERS, markup(title, words))
                mark = fingerprint(parse_page(url, visit.body, HEADERS))
                run.add_visit(visit, Page(url, title, [words], fingerprint=mark), score)
                indexed.append(
                    (url, details._replace(published=f"{2000 + number % 25}-01-01"), words)
                )
        index, fingerprints = Listing(run).index, run.fingerprints()
        values = {
            "price": lambda: [draw.randrange(100, 100_000) / 100, "EUR"],
            "material": lambda: [f"{draw.choice(vocabulary[:500])} {draw.choice(METALS)}", None],
        }
        for name, value in values.items():
            key, times = column_key(run, name), run.fetch_times().items()
            index.add_cells((key, *page, json.dumps(value()), "", "table") for page in times)
        for url, details, words in indexed:
            index.add(url, fingerprints[url], details._asdict(), searchable(words))


def cpu_seconds(work: Callable[[], object], clock: Callable[[], float] = time.thread_time) -> float:
    started = clock()
    work()
    return clock() - started


def measure(folder: Path) -> tuple[int, float, dict[str, float], dict[str, float]]:
    """The number of results, the baseline, each request's cost, and that of background work."""
    workspace = Workspace(folder)
    collect_seldom()  # as the command does
    client, root = create_app(workspace).test_client(), f"/{workspace.token}/runs/run/"

    def get(path: str) -> None:
        page = client.get(root + path, follow_redirects=True).text
        assert any(mark in page for mark in ("<article", "<tr data-row", 'id="yield"')), path

    def judged() -> Listing | None:
        with workspace.visit("run") as (open_run, run):
            return open_run.listing(run, patient=True)

    def opened() -> None:
        listing = judged()
        while listing and not listing.is_read:
            time.sleep(0.1)

    def answer() -> None:
        form = {"answer": "no", "url": "http://site7.example/7"}
        sent = client.post(f"{root}results", data=form, headers={"Origin": "http://localhost"})
        assert "You said no" in client.get(sent.location).text

    with Run.open(folder / "run") as run:
        run.set_labels(dict.fromkeys(run.labels()))  # a kept run has the last answer
        Collection(run)
        baseline = cpu_seconds(lambda: Collection(run))
    background = {"Opening the run": cpu_seconds(opened, time.process_time)}
    # The first time, as a user meets it: later ones find more cached.
    client.get(root + "answers")  # compiles the templates that all screens share
    costs = {name: cpu_seconds(partial(get, path)) for name, path in VIEWS.items()}
    started = time.process_time()
    costs["An answer, and the list after it"] = cpu_seconds(answer)
    listing = judged()
    background["Judging again after an answer"] = time.process_time() - started
    return listing.counts.results if listing else 0, baseline, costs, background


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=100_000)
    parser.add_argument("--folder", help="keep the run here, or use the one that is here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or scratch
        if not Run.exists(Path(folder, "run")):
            build(Path(folder, "run"), options.results)
        results, baseline, costs, background = measure(Path(folder))
    print(f"{results:,} results. Loading the judged run takes {baseline:.2f} CPU seconds.\n")
    rows = [
        (name, f"{cost:.2f}", f"{cost / baseline:.2f}×")
        for name, cost in (costs | background).items()
    ]
    print_table(["Step", "CPU seconds", "Against the load"], rows)
    if max(costs.values()) > SLOWEST_SECONDS:
        raise SystemExit(f"A request takes over {SLOWEST_SECONDS} CPU seconds.")


if __name__ == "__main__":
    main()
