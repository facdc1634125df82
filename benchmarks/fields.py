"""Headline, author, date and typed fields on `webs/modern`, beside trafilatura's.

The rules were written on one half of the sites, so the other half shows what to expect.

Run: python -m benchmarks.fields
"""

import re
import time
from collections import Counter, defaultdict
from statistics import mean

from benchmarks.held_out import fold_of, held_out, labelled_pages
from genrecrawl.fields.reading import read_fields
from genrecrawl.page.kinds.pages import kind_probabilities
from genrecrawl.page.record import Page

TARGETS = {
    "headline": 0.85,
    "author": 0.75,
    "date": 0.86,
    "ingredients": 0.90,
    "steps": 0.88,
    "price": 0.83,
    "bad price": 0.04,  # at most
}


def word_f1(found, answer) -> float:
    """Each side is a text, a list of texts or None."""
    one, other = (
        Counter(re.findall(r"\w+", (" ".join(x) if isinstance(x, list) else x or "").lower()))
        for x in (found, answer)
    )
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def scores(truth, headline, author, published, data=None) -> dict[str, float]:
    """One for each measure to which the page has an answer."""
    data = data or {}
    measures = {
        "headline": ("title", lambda answer: word_f1(headline, answer) >= 0.9),
        "author": ("author", lambda answer: word_f1(author, answer) >= 0.6),
        "date": ("date", lambda answer: published == answer[:10]),
        "ingredients": ("ingredients", lambda answer: word_f1(data.get("ingredients"), answer)),
        "steps": ("instructions", lambda answer: word_f1(data.get("instructions"), answer)),
        "price": ("price", lambda answers: data.get("price") in map(float, answers)),
        "bad price": ("price", lambda ok: data.get("price") not in (None, *map(float, ok))),
    }
    return {
        name: float(score(truth[key])) for name, (key, score) in measures.items() if truth.get(key)
    }


def main() -> None:
    from trafilatura import extract_metadata

    columns = defaultdict(lambda: defaultdict(list))
    seconds, pages = Counter(), 0
    with held_out():
        for page, row in labelled_pages():
            kind, language = Page("", kinds=kind_probabilities(page)).kind, page.language
            markup = page.tree.html
            start = time.process_time()
            fields = read_fields(page, kind, language)
            middle = time.process_time()
            rival = extract_metadata(markup, page.url)
            seconds.update(ours=middle - start, rival=time.process_time() - middle)
            pages += 1
            for name, score in scores(row["truth"], *fields[:4]).items():
                columns[name]["all"].append(score)
                columns[name]["unseen" if fold_of(page.url, 2) else "seen"].append(score)
            for name, score in scores(row["truth"], rival.title, rival.author, rival.date).items():
                columns[name]["trafilatura"].append(score)
    names = ("all", "seen", "unseen", "trafilatura")
    print(f"{'':<12}{'pages':>6}{'target':>8}" + "".join(f"{name:>13}" for name in names))
    for measure, target in TARGETS.items():
        shares = [mean(columns[measure][name]) for name in names]
        cells = "".join(f"{share:13.3f}" if share else f"{'-':>13}" for share in shares)
        print(f"{measure:<12}{len(columns[measure]['all']):6}{target:8.2f}{cells}")
    ours, rival = (1000 * seconds[name] / pages for name in ("ours", "rival"))
    print(
        f"CPU ms a page: {ours:.1f} after the parse; trafilatura's metadata, with it: {rival:.1f}"
    )


if __name__ == "__main__":
    main()
