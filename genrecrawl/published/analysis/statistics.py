"""What the analysis makes of some documents: their terms, and how much each step changed."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from genrecrawl.published.analysis.analyzer import Analyzer


class TextStatistics(NamedTuple):
    """The rates are means over the documents."""

    documents: int
    terms: list[tuple[str, int]]  # as the documents spell them, the most frequent first
    in_thesaurus: float  # of the tokens
    saved_by_stemming: float  # of the distinct tokens, after the thesaurus
    misspelt_tokens: float
    misspelt_documents: float


def text_statistics(texts: Sequence[str], analyzer: Analyzer) -> TextStatistics:
    unstemmed = analyzer.without("stem", "plural")
    corrected = unstemmed.without("multiword", "thesaurus", "stopwords")
    uncorrected = corrected.without("spelling")
    totals: Counter[str] = Counter()
    listed, saved, misspelt = [], [], []
    for text in texts:
        tokens, whole_words = analyzer.tokens(text), unstemmed.tokens(text)
        totals.update(tokens)
        listed.append(_share(sum(map(unstemmed.is_in_thesaurus, whole_words)), len(whole_words)))
        saved.append(_share(len(set(whole_words)) - len(set(tokens)), len(set(whole_words))))
        written = Counter(uncorrected.tokens(text))
        changed = written - Counter(corrected.tokens(text))
        misspelt.append(_share(changed.total(), written.total()))
    spelt = analyzer.spellings(texts)
    terms = [(spelt.get(token, token), count) for token, count in totals.most_common()]
    rates = listed, saved, misspelt, [float(share > 0) for share in misspelt]
    return TextStatistics(len(texts), terms, *map(fmean, rates))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
