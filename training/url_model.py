"""Train the URL model on `webs/modern`: `python -m training.url_model`.

The labelled pages are few, so it also learns from their links, labelled by rule, and from the URLs
of `written_urls.toml`.
"""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from benchmarks.common import ROOT
from benchmarks.held_out import labelled_pages, url_folds
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.steering.adaptive.url_kind import COLUMNS, MODEL_FILE, UrlModel, url_ngrams
from genrecrawl.text.urls import host_of, origin_of

SHIPPED = ROOT / "genrecrawl" / "data" / "models" / MODEL_FILE
PENALTY_C = 3.0
MOST_SIBLINGS, SIBLING_WEIGHT = 20, 0.15
MOST_LISTINGS, LISTING_WEIGHT = 3, 0.1
WRITTEN_A_PAGE, WRITTEN_WEIGHT = 6, 0.15

_WORD = re.compile(r"[a-zA-Z]{2,}")
_LISTING = re.compile(r"/(?:tags?|category|author|page|topics)/[^/]+/?$|/\d{4}/\d\d/$")


class Example(NamedTuple):
    page: str  # the labelled page from which it comes
    url: str
    kind: str
    weight: float


def read_examples() -> Iterator[Example]:
    for page, row in labelled_pages():
        yield from examples_of(page.url, row["kind"], [link.url for link in page.links])


def examples_of(page: str, kind: str, links: Iterable[str]) -> Iterator[Example]:
    rng = random.Random(page)
    yield Example(page, page, kind, 1.0)
    own = [url for url in links if host_of(url) == host_of(page)]
    rng.shuffle(own)
    listings = [url for url in own if _LISTING.search(url)]
    if kind in ("article", "recipe"):  # in a shop they would be collections
        for url in listings[:MOST_LISTINGS]:
            yield Example(page, url, "listing", LISTING_WEIGHT)
    # Links of the page's own shape are taken to be of its kind, unless that shape says nothing.
    shape = _shape(page)
    if shape[-1] == "slug" or len(shape) > 1:
        siblings = [url for url in own if _shape(url) == shape and url not in listings]
        for url in siblings[:MOST_SIBLINGS]:
            yield Example(page, url, kind, SIBLING_WEIGHT)
    # Every kind is written on any host and with any slug, so that only its pattern tells.
    words = max((_WORD.findall(part) for part in page.split("/")[3:]), key=len)
    for written, pattern in rng.sample(_patterns(), WRITTEN_A_PAGE) if len(words) > 1 else ():
        path = re.sub("{name}", lambda _: "-".join(rng.sample(words, rng.randint(1, 2))), pattern)
        path = path.format(slug="-".join(words), id=rng.randrange(10 ** rng.randint(3, 8)))
        yield Example(page, f"{origin_of(page)}/{path}", written, WRITTEN_WEIGHT)


def _shape(url: str) -> list[str]:
    parts = url.partition("?")[0].rstrip("/").split("/")[3:] or [""]
    shape = ["slug" if len(_WORD.findall(p)) > 2 else re.sub(r"\d+", "0", p) for p in parts]
    return shape if shape[-1] in ("slug", "0") else [*shape[:-1], "name"]


@cache
def _patterns() -> list[tuple[str, str]]:
    listed = tomllib.loads(Path(__file__).with_name("written_urls.toml").read_text("utf-8"))
    return [(kind, pattern) for kind, patterns in listed.items() for pattern in patterns.split()]


def train(examples: Sequence[Example]) -> UrlModel:
    matrix = _matrix([example.url for example in examples])
    labels = np.array([example.kind for example in examples])
    weights = np.array([example.weight for example in examples])
    fits = [
        LogisticRegression(C=PENALTY_C, solver="liblinear", dual=True, tol=0.1, random_state=0).fit(
            matrix, labels == kind, sample_weight=weights
        )
        for kind in KINDS
    ]
    intercepts = np.concatenate([fit.intercept_ for fit in fits])
    return UrlModel(KINDS, np.vstack([fit.coef_ for fit in fits]), intercepts)


def _matrix(urls: Sequence[str]) -> csr_array:
    views, scales = url_ngrams(urls)
    rows, columns = [], []
    for ngrams, starts in views:
        owners = np.repeat(np.arange(len(urls)), np.diff(starts, append=len(ngrams[0])))
        rows += [owners] * len(ngrams)
        columns += ngrams
    row, column = (np.concatenate(each).astype(np.int32) for each in (rows, columns))
    return csr_array((scales[row], (row, column)), shape=(len(urls), COLUMNS))


if __name__ == "__main__":
    everything = list(read_examples())
    SHIPPED.write_bytes(train(everything).to_bytes())
    url_folds(everything)  # for the benchmarks, while the pages are at hand
    print(f"Wrote {SHIPPED.relative_to(ROOT)}, {SHIPPED.stat().st_size // 1000} KB")
