"""The runs and requests from which the judge of kinds learns.

Each page is read by models that never saw its site, as a user's pages are.
"""

import html
import json
import pickle
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.cases import marked
from benchmarks.common import CACHE, ROOT
from benchmarks.held_out import (
    MODELS,
    TEXTS,
    digest_of,
    documents,
    fold_of,
    held_out,
    labelled_texts,
    labels,
)
from genrecrawl.judge.kind.features import kind_features
from genrecrawl.judge.kind.forms import FORMS
from genrecrawl.judge.kind.genres import GENRES
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page
from genrecrawl.reading import read_document
from genrecrawl.text.urls import site_of
from training.kind_forms import forms_of
from training.kind_genres import answers_of
from training.kind_phrases import wordings
from training.kind_sites import LISTED, label_of

REQUESTS = ROOT / "training" / "requests.jsonl"
_ANSWERS = ("gold", "borderline")
_MANUALS_STEP = 4


class Run(NamedTuple):
    urls: list[str]
    features: list[bytes]
    sources: list[str]  # the URLs that decide the pages' folds
    weights: np.ndarray
    requests: dict[str, np.ndarray]  # for each page 1, 0, or -1 to leave it out


def runs() -> dict[str, Run]:
    models = [MODELS / f"{name}.npz" for name in ("kinds", "genres", "forms")]
    path = CACHE / f"kind-runs-{digest_of(models)}"
    if not path.exists():
        with held_out():
            found = {
                "sites": _site_run(_read("sites")),
                "manuals": _site_run(_read("manuals", _MANUALS_STEP)),
                "web": _web_run([*_read("modern"), *_read("wild")]),
                "texts": _text_run([read_document(page) for page in text_pages()]),
            }
        path.write_bytes(pickle.dumps({name: tuple(run) for name, run in found.items()}))
    return {name: Run(*run) for name, run in pickle.loads(path.read_bytes()).items()}


def text_pages() -> Iterator[Document]:
    """The texts of `genres/` with barely any markup, in one folder. Half have a title."""
    for row in labelled_texts():
        title = " ".join(row["text"].split()[:8]) if zlib.crc32(row["id"].encode()) % 2 else ""
        body = "".join(f"<p>{html.escape(line)}</p>" for line in row["text"].splitlines())
        url = f"{TEXTS}{fold_of(row['url'])}-{zlib.crc32(row['id'].encode())}.html"
        yield Document(url, f"<title>{html.escape(title)}</title>{body}".encode(), {})


def _read(web: str, step: int = 1) -> list[Page]:
    found = documents(web, lambda url: zlib.crc32(url.encode()) % step == 0)
    return [read_document(document) for _, document in found]


def _site_run(pages: Sequence[Page]) -> Run:
    return _run(pages, [label_of(page.url) for page in pages], LISTED["requests"])


def _web_run(pages: Sequence[Page]) -> Run:
    """Asked for its kinds, for each form in two ways, and as `requests.jsonl` asks."""
    rows = labels() | labels("wild")
    pages = [page for page in pages if page.url in rows]
    run = _run(pages, [rows[page.url]["kind"] for page in pages], LISTED["web_requests"])
    # Of `wild`, only pages with no content are known not to be of a form.
    modern, empty = labels(), ("login", "error", "search")
    is_open = np.array([url not in modern and rows[url]["kind"] not in empty for url in run.urls])
    forms = np.array([forms_of(url) for url in run.urls])
    for form, answers in zip(FORMS, forms.T, strict=True):
        described = [f"pages {said}" for said in wordings(form, "means")[-1:]]
        for name in form, *described:
            run.requests[name] = np.where(is_open, -1, answers)
    for line in REQUESTS.read_text("utf-8").splitlines():
        if name := _as_one_kind(request := json.loads(line)):
            gold, doubtful = (np.isin(run.urls, [*marked(request[key])]) for key in _ANSWERS)
            wanted = request["reading"]["languages"]
            foreign = [{page.language, "any"}.isdisjoint(wanted) for page in pages]
            run.requests[name] = np.where(gold, 1, -1 * (doubtful | is_open | foreign))
    return run


def _as_one_kind(request: dict) -> str | None:
    """Some requests with a subject stand for names that narrow a kind: "soup recipes"."""
    reading = request["reading"]
    kinds, subjects = reading.get("kind", []), reading.get("subject", [])
    if request["family"] == "kind":
        return f"{' or '.join(kinds)}: {reading.get('describes', '')}".removesuffix(": ")
    is_short = len(kinds) == len(subjects) == 1 and len(subjects[0].split()) <= 2
    is_plain = request["family"] == "subject" and is_short
    return f"{subjects[0]} {kinds[0]}" if is_plain else None


def _run(pages: Sequence[Page], named: list[str], listed: Mapping[str, list[str]]) -> Run:
    urls, requests = [page.url for page in pages], {}
    for key, names in listed.items():
        fitting, _, doubtful = key.partition("/")
        answers = np.isin(named, fitting.split()) * 1 - np.isin(named, doubtful.split())
        requests |= dict.fromkeys(names, answers)
    # The pages of one site and label are much alike, so they count for less.
    groups = list(zip(map(site_of, urls), named, strict=True))
    sizes = Counter(groups)
    weights = np.array([sizes[group] for group in groups]) ** -0.3
    return Run(urls, list(map(kind_features, pages)), urls, weights, requests)


def _text_run(pages: Sequence[Page]) -> Run:
    rows, urls = labelled_texts(), [page.url for page in pages]
    requests = dict(zip(GENRES, answers_of(rows).T, strict=True))
    for genre, names in LISTED["text_requests"].items():
        requests |= dict.fromkeys(names, requests[genre])
    sources = [row["url"] for row in rows]
    return Run(urls, list(map(kind_features, pages)), sources, np.ones(len(urls)), requests)
