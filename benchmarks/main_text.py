"""Word F1 and CPU time of the exported text on `webs/modern`, beside trafilatura's.

Each page is read by a block model that never saw its site. Training those takes a few minutes,
once. Run: python -m benchmarks.main_text
"""

import time
from collections import Counter, defaultdict
from statistics import fmean
from unittest.mock import patch

from benchmarks.common import ROOT
from benchmarks.held_out import FOLDS, cached_folds, fold_of, labelled_pages
from genrecrawl.page import document
from genrecrawl.page.block_model import BlockModel
from training.block_labels import known_text, words


def word_f1(found: str, truth: str) -> float:
    ours, theirs = Counter(words(found)), Counter(words(truth))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def train_folds() -> list[bytes]:
    from training.main_text import read_examples, train

    examples, spellings = read_examples()
    return [
        train([one for one in examples if fold_of(one.url) != fold], spellings).to_bytes()
        for fold in range(FOLDS)
    ]


def main() -> None:
    import trafilatura

    folds = cached_folds("blocks", [ROOT / "genrecrawl/data/models/blocks.npz"], train_folds)
    models = [BlockModel.from_bytes(packed) for packed in folds]
    scores, spent = defaultdict(list), defaultdict(list)

    def timed(name, function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        spent[name].append(time.process_time() - start)
        return result

    for page, row in labelled_pages():
        if not (truth := known_text(row)):
            continue
        markup = page.tree.raw_html
        fresh = document.Document(page.url, markup, {})
        timed("parse and blocks", getattr, fresh, "blocks")
        with patch.object(document, "bundled_model", return_value=models[fold_of(page.url)]):
            ours = timed("text and Markdown", getattr, fresh, "main_text")
        theirs = timed("trafilatura", trafilatura.extract, markup) or ""
        is_wcxb = row["source"].endswith("web-content-extraction-benchmark")
        for group in ("WCXB", f"WCXB: {row['kind']}") if is_wcxb else (row["source"],):
            scores[group].append([word_f1(text, truth) for text in (ours, theirs, page.rough_text)])

    print(f"{'':44}{'pages':>6}{'export':>8}{'trafilatura':>13}{'first look':>13}")
    for group, rows in sorted(scores.items()):
        ours, theirs, quick = map(fmean, zip(*rows, strict=True))
        print(f"{group:44}{len(rows):6}{ours:8.3f}{theirs:13.3f}{quick:13.3f}")
    for name, seconds in spent.items():
        ratio = sum(seconds) / sum(spent["trafilatura"])
        print(f"{name:20}{fmean(seconds) * 1000:6.1f} ms {ratio:5.2f} x")


if __name__ == "__main__":
    main()
