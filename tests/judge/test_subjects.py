"""Subjects from a sentence and from examples, on a made-up web of recipes."""

import asyncio
import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

import genrecrawl
from genrecrawl.api import read_results
from genrecrawl.errors import UserError
from genrecrawl.example_methods import learn
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.judge.examples.reading import read_examples
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.judge.subjects import hub
from genrecrawl.judge.subjects.embedding import Encoder
from genrecrawl.judge.subjects.glossary import first_terms
from genrecrawl.methods import build_scorer
from genrecrawl.published.analysis.switches import build_analyzer
from genrecrawl.results.sentences import learn_from_pages
from genrecrawl.want.sentences.topic import topic_from_sentence
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic
from tests.support.processes import crawl_arguments
from tests.support.recipe_web import RecipeWeb


@pytest.fixture(scope="module")
def web():
    return RecipeWeb()


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("huggingface_hub")
    return str(hub.cached_folder() or pytest.skip("needs the embedding model; see .ci/run"))


def found(topic, web):
    frozen = Model.from_dict(Model.from_topic(topic).to_dict())
    return {page.url for page in web.pages.values() if frozen.judge(page).relevant}


def test_pages_teach_further_terms_but_no_excluded_ones(web, capsys):
    taught = learn_from_pages(topic_from_sentence("Soup recipes"), web.pages.values())
    assert {"soup", "broth"} <= set(taught.content)
    assert found(taught, web) == web.about("soup")
    assert "sentence's own words" in capsys.readouterr().err
    topic = topic_from_sentence("Soup recipes, but not broth")
    assert "broth" not in learn_from_pages(topic, web.pages.values()).content


def test_terms_that_the_user_edited_stay(web):
    topic = Topic("soup", content=("soup", "stew"), kind=("recipe",), want="Soup recipes")
    assert learn_from_pages(topic, web.pages.values()) == topic


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_glossary_finds_cakes_for_desserts_without_the_model(language):
    web = RecipeWeb(language)
    topic = topic_from_sentence("Recipes for desserts", language=language)
    assert found(learn_from_pages(topic, web.pages.values()), web) == web.about("sweet")
    assert found(learn_from_pages(topic, []), web) == web.about("sweet")


@pytest.mark.parametrize(
    ("sentence", "present", "absent"),
    [
        ("Articles about sport, in French", "championnat", "league"),
        ("Artikel über Politik, auf Englisch", "election", "politik"),
        ("Articles about crime, in German or Dutch", "politie", "crime"),
        ("Articles about sports cars", "sports cars", "league"),
        ("Rezepte mit Reis", "reis", "urlaub"),
        ("Recipes with meat, but not chicken, in German", "lamm", "hähnchen"),
    ],
)
def test_the_glossary_widens_only_a_whole_subject_in_the_wanted_language(sentence, present, absent):
    terms = first_terms(topic_from_sentence(sentence))
    assert present in terms
    assert absent not in terms


def test_every_glossary_has_the_same_subjects():
    def keys(path):
        tables = tomllib.loads(path.read_text("utf-8"))
        return [(table, key) for table in tables for key in tables[table]]

    first, *others = map(keys, Path(genrecrawl.__file__).parent.glob("data/words/*/subjects.toml"))
    assert others
    assert all(other == first for other in others)


def test_the_model_finds_cheesecake_for_a_word_that_no_page_has(web, model):
    topic = topic_from_sentence("Recipes for pastries and cakes")
    assert not found(learn_from_pages(topic, web.pages.values()), web)
    assert found(learn_from_pages(topic, web.pages.values(), model), web) == web.about("sweet")


def test_with_the_model_an_english_sentence_finds_german_pages(model):
    web = RecipeWeb("de")
    topic = topic_from_sentence("Recipes with mustard or beef, in German")
    topic = learn_from_pages(topic, web.pages.values(), model)
    assert "rindfleisch" in topic.content
    assert found(topic, web) == web.about("roast")


def test_an_embedding_does_not_depend_on_its_batch(model):
    encoder, other = hub.open_encoder(model), Encoder(Path(model))
    texts = ["dog", "Hund", "income tax", "a long text " * 100, "", "\ud800"]
    vectors = encoder.encode(texts)
    assert np.allclose(vectors, [other.encode([text])[0] for text in texts], atol=1e-4)
    assert vectors[0] @ vectors[1] > 0.9 > 0.4 > vectors[0] @ vectors[2]


def test_a_named_model_must_load_but_the_default_need_not(tmp_path, monkeypatch, capsys):
    with pytest.raises(UserError, match=r"cannot be loaded|'semantic' extra"):
        hub.open_encoder(str(tmp_path))
    monkeypatch.delenv(hub.SETTING)
    monkeypatch.setattr(hub, "DEFAULT_MODEL", str(tmp_path))
    assert hub.open_encoder() is None
    assert "sentence's own words" in capsys.readouterr().err


def from_examples(web, examples):
    survey = Survey(web, examples, pages=200, calls=50)
    base, analyzer = Spec(Topic("examples")), build_analyzer(web.language, {})
    return asyncio.run(learn(base, examples, analyzer, survey, ())).spec


def test_examples_on_one_subject_give_kind_language_and_subject():
    web = RecipeWeb("de")
    spec = from_examples(web, [web.pages[url] for url in sorted(web.about("soup"))[:4]])
    assert (spec.topic.kind, spec.topic.result_languages) == (("recipe",), ("de",))
    scorer = build_scorer(spec)
    scores = {url: scorer.score(page).total for url, page in web.pages.items()}
    assert {url for url in scores if scores[url] >= scorer.threshold} == web.about("soup")


def test_saved_examples_on_different_subjects_give_the_whole_kind(web, tmp_path):
    for subject in web.subjects:
        (tmp_path / f"{subject}.html").write_text(web.markup[min(web.about(subject))])
    topic = from_examples(web, read_examples(str(tmp_path)).pages).topic
    assert (topic.kind, topic.terms) == (("recipe",), ())


def test_a_crawl_from_a_sentence_learns_terms_and_resumes(web, serve, scrapy, command, tmp_path):
    proxy = serve(web.markup | {"*": web.search_route})
    arguments = {"want": "Soup recipes.", "run": "run", "search": f"searxng:{proxy.url()}"}
    environment = {"http_proxy": proxy.url(), "no_proxy": "127.0.0.1"}
    for _ in range(2):
        ended = scrapy(*crawl_arguments(**arguments), env=environment)
        assert ended.returncode == 0, ended.stderr
        assert "subject:  soup" in ended.stderr
    assert "broth" in load_topic(tmp_path / "run" / "topic.toml").content
    assert any("broth" in path for path in proxy.paths if path.startswith("/search"))
    assert {row["url"] for row in read_results(tmp_path / "run")} == web.about("soup")
    tried = command("simulate", tmp_path / "run", "--want", "Recipes with salmon", "--json")
    assert json.loads(tried.stdout)["kept"] == len(web.about("fish"))
