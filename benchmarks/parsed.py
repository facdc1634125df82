"""The pages of `webs/modern` and their embeddings, worked out once and kept in `.cache`."""

import hashlib
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from benchmarks.common import CACHE, ROOT
from benchmarks.held_out import held_out, labelled_pages
from genrecrawl.files import replacing
from genrecrawl.judge.adaptive.excerpt import Excerpt, read_page
from genrecrawl.judge.subjects.embedding import Encoder
from genrecrawl.judge.subjects.hub import download
from genrecrawl.page.record import Page
from genrecrawl.reading import read_document

_READERS = (
    *("page/*.py", "text/*.py", "page/kinds/*.py", "data/models/kinds.npz"),
    *("judge/page_kind.py", "judge/adaptive/excerpt.py", "judge/adaptive/hashing.py"),
)


class Parsed(NamedTuple):
    pages: list[Page]  # with only their main text, and the kinds that held-out models gave them
    excerpts: list[Excerpt]


@cache
def parsed() -> Parsed:
    path = _path("parsed", *_READERS)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(pickle.dumps(tuple(_parse())))
    return Parsed(*pickle.loads(path.read_bytes()))


def _parse() -> Parsed:
    found = Parsed([], [])
    with held_out():
        for document, _ in labelled_pages():
            page = read_document(document)
            found.pages.append(page)
            found.excerpts.append(read_page(page))
    return found


@contextmanager
def remembering_encoder() -> Iterator[Encoder]:
    """The default model, which embeds no text that it embedded in an earlier run."""
    encoder, path = Encoder(download()), _path("embeddings", "models/embedding.py")
    if path.exists():
        encoder.known = pickle.loads(path.read_bytes())
    try:
        yield encoder
    finally:
        with replacing(path) as draft:
            draft.write_bytes(pickle.dumps(encoder.known))


def _path(name: str, *patterns: str) -> Path:
    """It changes whenever one of these source files does."""
    sources = sorted(path for pattern in patterns for path in (ROOT / "genrecrawl").glob(pattern))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
    CACHE.mkdir(exist_ok=True)
    return CACHE / f"{name}-{digest}.pickle"
