import json
from math import hypot, log, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Score, ScoredPage
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.genre.cosine import CosineScorer, cosine
from genrecrawl.want.topic import Topic

TOPIC = Topic("t", ("course", "office hours", "exam", "syllabus"), ("sql", "álgebra"))


def page(text, url="http://a.test/", title=""):
    return Page(url, title, [text])


def scored(name, total, source=Source.LINK, content=0.5):
    return ScoredPage(name, "", Score(total, 0.5, content), source)


def test_one_hit_among_n_terms_scores_one_over_root_n():
    assert CosineScorer(TOPIC).score(page("exam exam exam")).genre == pytest.approx(1 / sqrt(4))


def test_a_page_worked_by_hand():
    found = page("Office\nhours: course, course. ALGEBRA office", "http://a.test/sql101", "Course")
    genre = (1 + log(3) + 1) / (sqrt(4) * hypot(1 + log(3), 1))
    content, url = 1 / sqrt(2), 1 / sqrt(6)
    total = 0.7 * (genre + content) / 2 + 0.3 * url
    assert CosineScorer(TOPIC).score(found)[:4] == pytest.approx((total, genre, content, url))


@pytest.mark.parametrize("topic", [Topic("t", ("exam",), ()), Topic("t", (), ("exam",))])
def test_with_one_list_the_text_score_is_that_lists(topic):
    assert CosineScorer(topic).score(page("exam")).total == pytest.approx(0.7)


def test_weights_are_settings():
    assert CosineScorer(TOPIC, genre_weight=1, url_weight=0).score(page("exam sql")).total == 0.5
    with pytest.raises(UserError, match="url_weight"):
        CosineScorer(TOPIC, url_weight=3)


def test_a_url_is_matched_without_scheme_or_escapes():
    scorer = CosineScorer(Topic("t", ("http",), ("álgebra",)))
    assert scorer.score(page("", "http://a.test/%C3%A1lgebra")).url == pytest.approx(1 / sqrt(2))


def test_terms_that_read_alike_or_as_nothing_add_no_dimension():
    topic = Topic("t", ("exam", "exams", "the"), ("exam",), analysis=("stopwords", "plural"))
    assert CosineScorer(topic).score(page("the exams", "http://a.test/exam")).total == 1


@given(st.lists(st.integers(0, 10**6), max_size=20))
def test_a_cosine_is_at_most_that_of_even_counts(counts):
    hits = sum(map(bool, counts))
    assert bool(cosine(counts)) == bool(hits)
    assert cosine(counts) <= min(1, sqrt(hits / max(1, len(counts))) + 1e-12)


@given(st.lists(st.one_of(st.sampled_from(TOPIC.terms), st.text(max_size=5))).map(" ".join))
def test_every_part_of_a_score_is_a_share(text):
    assert all(0 <= part <= 1 for part in CosineScorer(TOPIC).score(page(text))[:4])


def test_an_automatic_threshold_waits_for_the_seeds_and_is_kept():
    scorer, resumed, fixed = CosineScorer(TOPIC), CosineScorer(TOPIC), CosineScorer(TOPIC, 0.9)
    assert scorer.threshold is None
    for each in scorer, fixed:
        each.calibrate([0.1, 0.2, 0.8])
    for each in resumed, fixed:
        each.restore(json.loads(json.dumps(scorer.state())))
    assert (resumed.threshold, fixed.threshold) == (0.5, 0.9)


def test_judging_takes_the_threshold_from_seeds_alone():
    seeds = [scored(f"s{total}", total, Source.SEED) for total in (0.1, 0.2, 0.8)]
    judgement = CosineScorer(TOPIC).judge([*seeds, scored("a", 0.5), scored("b", 0.49)], {})
    assert judgement.threshold == 0.5
    assert [page.url for page in judgement.verdicts if page.relevant] == ["s0.8", "a"]


def test_without_seeds_the_top_pages_stand_in():
    pages = [scored(str(n), n / 100) for n in range(100)]
    assert CosineScorer(TOPIC, "mean").judge(pages, {}).threshold == pytest.approx(0.945)


def test_a_score_of_zero_is_never_relevant():
    assert not CosineScorer(TOPIC, 0.0).judge([scored("a", 0.0)], {}).verdicts[0].relevant


def test_bands_and_labels():
    pages = [scored("high", 0.7), scored("near", 0.55), scored("one list", 0.7, content=0)]
    pages += [scored("wanted", 0.0), scored("unwanted", 0.9)]
    judgement = CosineScorer(TOPIC, 0.5).judge(pages, {"wanted": True, "unwanted": False})
    assert [page.band for page in judgement.verdicts] == ["sure", "check", "check", "sure", None]


def test_evidence_spells_terms_as_the_topic_does_and_shows_the_best_passage():
    text = f"exam {'filler ' * 100} the ALGEBRA exam {'filler ' * 100}"
    evidence = CosineScorer(TOPIC).evidence(page(text, "http://a.test/sql/"))
    assert (evidence.genre_terms, evidence.content_terms) == ({"exam": 2}, {"álgebra": 1})
    assert evidence.url_terms == ["sql"]
    assert "the ALGEBRA exam" in evidence.snippet
    assert evidence.snippet[0] == evidence.snippet[-1] == "…"
    assert "0.500, and weighs 35%" in evidence.reasons[0]


@pytest.mark.parametrize(
    ("text", "snippet"), [("", ""), ("An  exam.", "An exam."), ("x" * 9999, "x" * 320 + " …")]
)
def test_snippets_of_odd_pages(text, snippet):
    assert CosineScorer(TOPIC).evidence(page(text)).snippet == snippet
