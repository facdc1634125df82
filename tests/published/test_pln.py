import pytest

from genrecrawl.errors import UserError
from genrecrawl.published.genre.cosine import CosineScorer
from genrecrawl.published.refinement.pln import COMBINATIONS, refine_by_pln
from genrecrawl.want.topic import Topic


@pytest.mark.parametrize("steps", COMBINATIONS)
@pytest.mark.parametrize(
    ("language", "term", "texts"),
    [
        ("en", "theory of graph", {"stopwords": "theory graph", "plural": "theories of graphs"}),
        ("pt", "plano de ação", {"stopwords": "plano para ação", "plural": "planos de ações"}),
        ("en", "normalization", {"stem": "normalized"}),
        ("pt", "normalizacao", {"stem": "normalização"}),
        ("pt", "normalização", {"stem": "normalizar"}),
    ],
)
def test_steps_apply_alike_to_terms_and_pages(steps, language, term, texts):
    topic = refine_by_pln(Topic("t", (term,), (), language), steps).topic
    assert (topic.analysis, topic.genre) == (steps, (term,))
    for text in term, *(texts[step] for step in steps if step in texts):
        assert CosineScorer(topic).similarity(text) == 1


def test_each_change_has_its_reason():
    topic, changes, _ = refine_by_pln(Topic("t", ("exams", "exam", "of the"), ("sql",)))
    assert topic.terms == ("exams", "sql")
    assert [str(change) for change in changes] == [
        "~ genre    exams: it is now matched as 'exam'",
        "- genre    exam: it is now matched as 'exam', as is 'exams'",
        "- genre    of the: it has only stopwords",
    ]


@pytest.mark.parametrize(
    ("steps", "cause"), [(["stems"], "'stem'"), ([""], "No step"), (["stopwords"], "Every term")]
)
def test_refusals(steps, cause):
    with pytest.raises(UserError, match=cause):
        refine_by_pln(Topic("t", ("the",), ()), steps)
