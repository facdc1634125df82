import json

import pytest

from genrecrawl.errors import UserError
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.want.spec import Spec
from genrecrawl.want.topics.files import parse_topic, topic_to_toml
from tests.support.example_web import MadeUpWeb
from tests.support.subjects import dish, dishes, stored, urls


def found(spec, pages):
    scorer = build_scorer(Spec.from_dict(json.loads(json.dumps(spec.to_dict()))))
    return {v.url for v in scorer.judge(stored(pages), {}).verdicts if v.relevant}


def test_examples_give_a_kind_and_a_subject_without_a_request():
    web, soups = MadeUpWeb(), ("Leek soup", "Pea soup")
    spec = web.learn([dish(name, number) for name in soups for number in (90, 91)])
    assert (spec.topic.kind, spec.topic.content[0]) == (("recipe",), "soup")
    assert (web.fetched, web.queries) == ([], [])
    assert parse_topic(topic_to_toml(spec.topic), "topic.toml") == spec.topic
    pages = [*dishes(6), *dishes(3, *soups, kind="forum")]
    assert len(results := found(spec, pages)) >= 8
    assert results <= urls(dishes(6, *soups))


def test_an_example_is_a_result_whatever_its_score():
    odd = dish("Grilled steak", 90)
    spec = MadeUpWeb().learn([*dishes(4, "Pea soup"), odd])
    assert odd.url in found(spec, [*dishes(6), odd])


@pytest.mark.parametrize("language", ["en", "pt"])
def test_examples_of_no_known_kind_rank_their_like_first(language):
    web = MadeUpWeb(language)
    scorer = build_scorer(web.learn(web.wanted()[:4]))
    verdicts = scorer.judge(stored(web.pages.values()), {}).verdicts
    assert urls(sorted(verdicts, key=lambda verdict: -verdict.score)[:10]) == urls(web.wanted())


def test_pages_that_do_as_well_as_the_examples_are_results_however_odd_the_site():
    web = MadeUpWeb("pt")
    assert found(web.learn(web.wanted()[:4]), web.pages.values()) >= urls(web.wanted())


@pytest.mark.parametrize(("pages", "calls"), [(0, 75), (500, 0), (7, 75), (500, 3), (40, 75)])
def test_the_classic_survey_keeps_within_its_allowance(pages, calls):
    web = MadeUpWeb()
    topic = web.learn(web.wanted()[:3], "classic", pages, calls).topic
    assert len(set(web.fetched)) == len(web.fetched) <= pages
    assert len(web.queries) <= calls
    assert "potato" in " ".join(topic.content)


def test_the_users_stopwords_stay_out_of_the_topic(tmp_path):
    web, examples = MadeUpWeb(), dishes(3, "Pea soup")
    (tmp_path / "stop.txt").write_text("soup\n")
    assert "soup" in web.learn(examples).topic.content
    assert "soup" not in web.learn(examples, stopwords=str(tmp_path / "stop.txt")).topic.content


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_examples_without_a_telling_word_are_refused(method):
    with pytest.raises(UserError, match="nothing but stopwords"):
        MadeUpWeb().learn([Page("file:///a", "The 1", ["and the 2"])], method)
