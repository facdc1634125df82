"""The published query: the examples' most frequent terms, as many as find the closest results."""

from functools import cache

from genrecrawl.judge.examples.survey import Survey
from genrecrawl.page.visit import Source
from genrecrawl.published.evidence import page_text
from genrecrawl.published.examples.vector import Centroid

MAX_QUERY_TERMS = 10
JUDGED_RESULTS = 15
PUBLISHED_BEST_LENGTH = 6


def frequent_terms(centroid: Centroid) -> dict[str, str]:
    """The first terms with their spellings. Numbers, addresses and lone letters make no query."""
    ranked = sorted(centroid.weights, key=lambda term: (-centroid.weights[term], term))
    spelt = ((term, centroid.spellings.get(term, "")) for term in ranked)
    words = [(term, word) for term, word in spelt if word[1:] and word.replace(" ", "").isalpha()]
    return dict(words[:MAX_QUERY_TERMS])


async def tune_length(words: list[str], centroid: Centroid, survey: Survey) -> dict[int, float]:
    """The mean similarity of the first results, for each length that the allowance lets us try.

    A result that is missing or cannot be read counts as 0.
    """

    @cache
    def similarity(position: int) -> float:
        return centroid.similarity(page_text(survey.pages[position]))

    means = {}
    lengths = range(1, len(words) + 1)
    for length in sorted(lengths, key=lambda length: abs(length - PUBLISHED_BEST_LENGTH)):
        if not (survey.allowance and survey.calls_left):
            break
        text = " ".join(words[:length])
        urls = await survey.results(text, JUDGED_RESULTS)
        if not survey.affords(urls):
            break
        found = await survey.visit(urls, Source.SEED, text)
        means[length] = sum(map(similarity, found)) / JUDGED_RESULTS
    return dict(sorted(means.items()))


def best_length(means: dict[int, float]) -> int:
    """The shortest of the best; the publication's own result if nothing could be judged."""
    return max(means, key=means.__getitem__) if any(means.values()) else PUBLISHED_BEST_LENGTH
