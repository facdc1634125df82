import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import (
    bundled_topics,
    load_topic,
    parse_topic,
    topic_from_terms,
    topic_to_toml,
)

TEXT = """name = "ementas"
language = "pt"
genre = ["ementa", "pré-requisitos"]  # the “kind”
content = ["c#", "d’água"]
"""
TOPIC = Topic("ementas", ("ementa", "pré-requisitos"), ("c#", "d’água"), "pt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_notepad(tmp_path, encoding):
    path = tmp_path / "topic.toml"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_topic(path) == TOPIC


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace('["', "[“").replace(' "', " “").replace('"', "”"),
        TEXT.replace('["', "[‘").replace(' "', " ‘").replace('"', "’"),
        TEXT.replace('"ementa"', '“ementa"'),
        TEXT.replace(" = ", "\xa0=\xa0"),
        TEXT.replace("genre", "Genre").replace('"pt"', '"PT-br"'),
        TEXT.replace('"pt"', '"Português"').replace('"c#"', '" c# ", ""'),
    ],
)
def test_a_file_from_a_word_processor(text):
    assert parse_topic(text, "t.toml") == TOPIC


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no terms"),
        ("genre = []\ncontent = ['']", "no terms"),
        ("genre = [course]", "line 1.*\nPut text in quotes"),
        ('name = "x"\ngenre = ["a" "b"]', "line 2.*\nPut a comma"),
        ('gnere = ["a"]', "Did you mean 'genre'"),
        ('genre = "a, b"', "genre must be a list"),
        ("genre = [1]", "genre must be a list"),
        ('name = 3\ngenre = ["a"]', "name must be text"),
        ('[topic]\ngenre = ["a"]', "no sections"),
        ('genre = ["a"]\nGenre = ["b"]', "given twice"),
        ('genre = ["++"]', "no letters or digits"),
        ('genre = ["a"]\nlanguage = "klingon"', "Unknown language"),
        ('genre = ["a"]\nseeds = ["ftp://a.example"]', "not an http"),
        ('genre = ["a"]\nanalysis = ["stems"]', "Did you mean 'stem'"),
        ('genre = ["the"]\nanalysis = ["stopwords"]', "Every term is a stopword"),
        (f'genre = ["{"a" * 201}"]', "over 200 characters"),
        (f"genre = {list(map(str, range(2001)))}", "2,001 terms"),
        ("genre = " + "[" * 5000, "not .*TOML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_gets_a_short_message(text, message):
    with pytest.raises(UserError, match=message) as caught:
        parse_topic(text, "mine.toml")
    assert str(caught.value).startswith("mine.toml: ")
    assert len(str(caught.value).splitlines()) <= 2


def test_a_repeated_term_counts_once(capsys):
    topic = parse_topic('content = ["Ação", "acao", "c", "c++", "1984"]', "dir/mine.toml")
    assert topic == Topic("mine", (), ("Ação", "c", "c++", "1984"))
    assert "'acao' repeats 'Ação'" in capsys.readouterr().err


def test_bundled_topics_load_by_name():
    assert {"ementas-bd", "ementas-bd-leigo", "ementas-bd-reduzido"} <= set(bundled_topics())
    for name in bundled_topics():
        assert load_topic(name).name == name
    with pytest.raises(UserError, match="Did you mean 'ementas-bd'"):
        load_topic("ementa-bd")
    with pytest.raises(UserError, match="There is no file"):
        load_topic("missing/ementas-bd.toml")


def test_terms_from_the_command_line():
    topic = topic_from_terms(" course, office hours,", '"SQL"')
    assert topic == Topic("sql-course", ("course", "office hours"), ("SQL",))
    with pytest.raises(UserError, match="no terms"):
        topic_from_terms(",", "")


def test_a_topic_survives_toml_and_json():
    topic = Topic("n", ('a "b"', "c\\d"), (), "pt", "Açaí", ("http://a.example/",), ("stem",))
    assert parse_topic(topic_to_toml(topic, "two\nlines\x1b"), "t") == topic
    assert Topic.from_dict(json.loads(json.dumps(topic.to_dict()))) == topic


PIECES = ["genre", "seeds", "language", " = ", '["a"]', "1", "true", "2023-01-01", "\\ud800"]
PIECES += [*"[]{}\"'“”‘’,.#\n\\é\xa0"]


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_a_topic_or_a_message(text):
    with suppress(UserError):
        assert parse_topic(text, "t").terms
    with suppress(UserError):
        assert topic_from_terms(text, text).terms


@pytest.mark.parametrize(
    ("text", "kind", "language", "results"),
    [
        ('kind = "Recipes"', ("recipe",), "en", ("en",)),
        ('kind = ["blog post", "forum"]\nlanguage = "de"', ("article", "forum"), "de", ("de",)),
        ('Kind = "job offer, event"\nlanguages = "Any"', ("job", "event"), "en", ()),
        ('kind = "faq"\nlanguages = ["French", "pt-BR"]', ("faq",), "fr", ("fr", "pt")),
        ('content = ["sql"]\nlanguage = "de"', (), "de", ()),
    ],
)
def test_kinds_and_languages(text, kind, language, results):
    topic = parse_topic(text, "t.toml")
    assert (topic.kind, topic.language, topic.result_languages) == (kind, language, results)
    assert parse_topic(topic_to_toml(topic), "t.toml") == topic


def test_any_phrase_is_a_kind():
    topic = topic_from_terms(kind="syllabus, Sponsor pages, Rezepte", content="sql")
    assert topic.kind == ("syllabus", "Sponsor pages", "recipe")
    with pytest.raises(UserError, match="no kind of page"):
        topic_from_terms(kind="?!")


def test_the_parts_of_a_request_are_read_and_written_back():
    topic = parse_topic(
        """subject = "rye bread, sourdough"
        exclude = ["nuts"]
        where = "Total minutes<2 hours; host != a.com"
        columns = ["url", {stars = "css:.stars"}, "oven temperature"]
        [selectors]
        baker = "xpath://cite"
        """,
        "t.toml",
    )
    assert topic.content == ("rye", "bread", "sourdough")
    assert (topic.where, topic.denied_hosts) == (
        ("total_minutes < 2 h", "host != a.com"),
        ("a.com",),
    )
    assert topic.columns == ("url", "stars", "oven temperature", "baker")
    assert dict(topic.selectors) == {"stars": "css:.stars", "baker": "xpath://cite"}
    assert parse_topic(topic_to_toml(topic), "t.toml") == topic
    assert hash(Topic.from_dict(json.loads(json.dumps(topic.to_dict())))) == hash(topic)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('where = ["cheap"]', "not a condition"),
        ("columns = [1]", "Write columns"),
        ('columns = {a = "css:[["}', "not valid"),
        ('[selectors]\na = "css:a"\nlanguage = "de"', "Move it above"),
    ],
)
def test_a_malformed_part_of_a_request_is_refused(line, message):
    with pytest.raises(UserError, match=message):
        parse_topic(f'kind = "recipe"\n{line}', "t.toml")


def test_options_overrule_their_part_of_the_sentence():
    sentence = "Soup recipes since 2020 under 30 minutes, rated 4+, no leek, with name and calories"
    where = ["total_minutes < 60", "published < 2010"]
    topic = requested_topic(want=sentence, exclude="celery", where=where, columns="url")
    assert (topic.exclude, topic.columns, topic.since) == (("celery",), ("url",), "")
    assert topic.where == ("rating >= 4", *where)
    assert requested_topic(topic, want=sentence) == topic
