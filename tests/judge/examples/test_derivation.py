import json

import pytest

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import ScoredPage
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.want.spec import Spec
from genrecrawl.want.topics.files import parse_topic, topic_to_toml
from tests.support.example_web import MadeUpWeb


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize("count", [1, 4])
def test_genre_and_content_are_told_apart(language, count):
    web = MadeUpWeb(language)
    spec = web.learn(web.wanted()[:count])
    assert spec.topic.content[0] == web.subjects[0]
    assert set(spec.topic.genre[:3]) <= set(web.kinds["recipe"])
    assert set(spec.topic.terms).isdisjoint(web.kinds["shop"] + web.kinds["essay"])
    assert parse_topic(topic_to_toml(spec.topic), "topic.toml") == spec.topic

    scorer = build_scorer(Spec.from_dict(json.loads(json.dumps(spec.to_dict()))))
    scored = [ScoredPage(url, page.title, scorer.score(page)) for url, page in web.pages.items()]
    best = sorted(scorer.judge(scored, {}).verdicts, key=lambda verdict: -verdict.score)[:10]
    assert {verdict.url for verdict in best} == {page.url for page in web.wanted()}


def test_examples_on_many_subjects_give_a_genre_alone():
    web = MadeUpWeb()
    examples = [page for url, page in web.pages.items() if "/recipe/" in url][::10][:5]
    topic = web.learn(examples).topic
    assert topic.content == ()
    assert set(topic.genre) >= set(web.kinds["recipe"])
    assert set(topic.terms).isdisjoint(web.subjects)


@pytest.mark.parametrize("method", ["adaptive", "classic"])
@pytest.mark.parametrize(("pages", "calls"), [(0, 75), (500, 0), (7, 75), (500, 3), (40, 75)])
def test_the_survey_keeps_within_its_allowance(method, pages, calls):
    web = MadeUpWeb()
    topic = web.learn(web.wanted()[:3], method, pages, calls).topic
    assert len(set(web.fetched)) == len(web.fetched) <= pages
    assert len(web.queries) <= calls
    assert "potato" in " ".join(topic.content)


def test_the_users_stopwords_stay_out_of_the_topic(tmp_path):
    web = MadeUpWeb()
    (tmp_path / "stop.txt").write_text("saucepan\n")
    examples = web.wanted()[:4]
    assert "saucepan" in web.learn(examples).topic.genre
    assert "saucepan" not in web.learn(examples, stopwords=str(tmp_path / "stop.txt")).topic.genre


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_examples_without_a_telling_word_are_refused(method):
    with pytest.raises(UserError, match="nothing but stopwords"):
        MadeUpWeb().learn([Page("file:///a", "The 1", ["and the 2"])], method)
