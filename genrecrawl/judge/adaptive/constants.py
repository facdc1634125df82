"""The scorer's constants, in one place so that the benchmarks can vary them."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class ListWeights:
    """The BM25F weights of one list of terms."""

    title: float  # what a hit counts for here; one in the text of a page of usual length counts 1
    path: float
    heading: float  # added for the page's first two headings
    lead: float  # added within the page's first words
    link: float  # in place of 1, for a link's text
    outside: float  # the most that all hits outside the main text count for
    repeated: float  # the share that is left in text that the site repeats
    usual_length: float  # in words
    damping: float  # length normalisation, b in BM25
    length_power: float  # above 1, a long page needs its terms more densely than a short one
    saturation: float  # k1 in BM25: the count at which a term scores one half
    order: float  # the nth term weighs n to the power of minus this
    phrase: float  # what a term of several words weighs more
    rarity: float  # the exponent of the inverse document frequency
    list_power: float  # evidence is divided by the list's length to this power; 0.5 as in a cosine


# Genre shows in how many of its terms a page has, content in how much it dwells on any.
# fmt: off
_GENRE = ListWeights(
    title=2.0, path=1.0, heading=0.0, lead=1.5, link=1.5, outside=inf, repeated=0.0,
    usual_length=300, damping=0.9, length_power=1.0, saturation=1.2,
    order=0.2, phrase=0.0, rarity=1.2, list_power=0.5,
)
_CONTENT = ListWeights(
    title=9.0, path=3.0, heading=5.0, lead=1.5, link=0.7, outside=0.3, repeated=0.0,
    usual_length=150, damping=0.9, length_power=1.0, saturation=4.0,
    order=0.5, phrase=0.4, rarity=0.3, list_power=0.5,
)
_GENRE_OF_A_KIND = ListWeights(
    title=3.0, path=2.0, heading=1.0, lead=0.5, link=1.0, outside=inf, repeated=0.3,
    usual_length=1000, damping=0.5, length_power=1.0, saturation=1.2,
    order=0.1, phrase=0.0, rarity=0.0, list_power=0.5,
)
_CONTENT_OF_A_KIND = ListWeights(
    title=5.5, path=3.0, heading=0.5, lead=0.4, link=0.6, outside=0.25, repeated=0.0,
    usual_length=500, damping=0.83, length_power=1.45, saturation=3.0,
    order=0.15, phrase=0.0, rarity=0.8, list_power=0.31,
)
# fmt: on


@dataclass(frozen=True)
class TermsConstants:
    """For a topic whose genre is told by its terms."""

    genre: ListWeights = _GENRE
    content: ListWeights = _CONTENT
    evidence_scale: float = 1.5  # evidence beyond this adds little

    front_page: float = 0.25  # what the front page of a folder gains
    inherited: float = 0.85  # the share of a sub-page's evidence that its home page may claim
    grouping: bool = True

    positive_cut: float = 0.68  # pages above this share of the top score are positives
    l2_penalty: float = 22.0  # of self-training
    genre_gain: float = 1.5  # a page like the best in genre gains up to this many times its score
    topic_gain: float = 3.0
    lift: float = 0.15  # and, if it has any evidence, this much more of it
    rounds: int = 3

    cut: float = 0.36
    untrained_cut: float = 0.22  # for a model that never learns
    min_evidence: float = 0.28  # some page must have this much evidence of each list, and more
    min_evidence_growth: float = 0.035  # for each tenfold of pages, as chance finds more among more
    max_term_evidence: float = 0.33  # the most that any term but the first of its list adds to that


@dataclass(frozen=True)
class KindConstants:
    """For a topic with a kind."""

    genre: ListWeights = _GENRE_OF_A_KIND
    content: ListWeights = _CONTENT_OF_A_KIND
    min_probability: float = 0.3  # that a page is of the kind and on the subject, for a result

    genre_slope: float = 1.5  # the log-odds of the kind, for each e-fold of genre evidence
    usual_genre: float = 0.5  # the evidence that leaves them as they are

    subject_slope: float = 4.8  # the log-odds of the subject, for each e-fold of content evidence
    subject_cut: float = 0.56  # the evidence at even odds, before any page is seen
    trained_cut: float = 0.52  # the same in a run whose best pages have `usual_top`
    follow_top: float = 0.7  # the exponent with which that cut follows the best pages' evidence
    usual_top: float = 1.3
    lone_cut: float = 0.9  # the cut in a run where the subject does not seem to occur
    chance_support: float = 0.6  # it does if its support is above this, which chance can reach
    similarity_gain: float = 3.0  # log-odds between a page like the best and one like the rest
    similarity_offset: float = 0.5  # the similarity that leaves the odds as they are


@dataclass(frozen=True)
class Constants:
    by_terms: TermsConstants = TermsConstants()
    by_kind: KindConstants = KindConstants()
    infer_kind: bool = True

    boilerplate_pages: int = 3  # a block on so many of a site's pages, and this share, is a menu
    boilerplate_share: float = 0.4
    keyword_weight: float = 0.3  # of a page's most frequent words,
    word_weight: float = 0.7  # and of its opening words, beside its title, URL and folder
    example_cut: float = 0.55  # the cut is at least this share of the examples' median score

    label_slope: float = 3.0  # the log-odds of being relevant, for each e-fold of the score
    label_l2_penalty: float = 0.7
    anchor_weight: float = 0.25  # of each unlabelled result; a label's is at most 0.25
    anchor_labels: float = 1.0  # so many "yes" labels halve it
    label_bias: float = 1.0  # prior deviation of the intercept, and of genre against content
