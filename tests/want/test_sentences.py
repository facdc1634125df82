import tomllib
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.sentences.understanding import understand
from genrecrawl.want.topics.files import load_topic, parse_topic, topic_to_toml

TODAY = date(2025, 6, 18)
_, *REQUESTS = Path(__file__).with_name("requests.txt").read_text("utf-8").splitlines()


def parts(topic):
    languages = " ".join(topic.result_languages) or "any"
    named = {
        "kind": ", ".join(topic.kind),
        "about": ", ".join(topic.subject),
        "not": ", ".join(topic.exclude),
        "where": ", ".join(topic.where),
        "days": f"{topic.since}..{topic.until}" if topic.since or topic.until else "",
        "columns": ", ".join(topic.columns),
        "in": "" if languages == "en" else languages,
        "left": ", ".join(topic.not_applied),
    }
    return "; ".join(f"{name}: {value}" for name, value in named.items() if value)


def test_requests_as_people_type_them():
    sentences = [row.partition(" => ")[0] for row in REQUESTS]
    assert [f"{s} => {parts(understand(s, today=TODAY))}" for s in sentences] == REQUESTS


def test_dates_that_leave_no_day_are_refused():
    with pytest.raises(UserError, match="is after"):
        understand("news published after 2024 and before 2020")


def test_an_ambiguous_date_is_not_guessed():
    topic = understand("news since 03/04/2024")
    assert (topic.since, topic.not_applied) == ("", ("since 03/04/2024",))


def test_a_wish_beside_a_limit_is_listed():
    topic = understand("Cheap frying pans under 30 euros")
    assert (topic.where, topic.not_applied) == (("price < 30 EUR",), ("cheap",))


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("Frying pans under 30 euros", "frying-pans"),
        ("Articles about the history of chess", "history-chess-articles"),
        ("Privacy policies, in English", "privacy-policies"),
    ],
)
def test_a_topic_is_named_in_the_users_words(sentence, name):
    assert understand(sentence).name == name


def test_a_kind_gives_terms_for_searching():
    syllabi = with_genre_terms(understand("Syllabi about databases"))
    assert syllabi.content == ("databases",)
    assert "office hours" in syllabi.genre
    assert "carga horária" in with_genre_terms(understand("Ementas sobre banco de dados")).genre


def test_arguments_overrule_the_sentence():
    topic = understand("Articles about sport, in German", "forum", "French")
    assert (topic.kind, topic.result_languages) == (("forum",), ("fr",))


@pytest.mark.parametrize(
    "sentence", ["Workshops", "students", "open source", "clubs and associations"]
)
def test_a_few_bare_words_are_a_request(sentence):
    topic = understand(sentence)
    assert topic.subject or topic.kind


@pytest.mark.parametrize("sentence", ["", "Pages, please!", "the best", "a " * 600])
def test_a_sentence_that_asks_for_nothing_is_refused(sentence):
    with pytest.raises(UserError, match=r"names no kind|1,000 characters"):
        understand(sentence)


PIECES = (
    "recipes/about/not/in/German/,/(/./的/の/以外/Suppenrezepte/C#/or/de/1/ß/İ/under/$5/2024/with/"
    "price/pages/a.com/last/months/by/rated/and/columns:/best/2024-13/between/minutes/for sale"
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES.split("/")) | st.text(max_size=5), max_size=9).map(" ".join))
def test_any_text_gives_a_topic_that_can_be_saved_or_a_message(sentence):
    try:
        topic = understand(sentence)
    except UserError:
        return
    assert parse_topic(topic_to_toml(topic), "file") == topic


def test_topic_new_writes_down_what_was_understood(command, tmp_path):
    path, sentence = tmp_path / "sport.toml", "Long articles about sport, in German, no golf."
    ended = command("topic", "new", "--want", sentence, "-o", path)
    assert "  language: German\n" in ended.stdout
    assert "Not applied:\n  long\n" in ended.stdout
    written = tomllib.loads(path.read_text())
    assert (written["kind"], written["languages"]) == ("article", ["de"])
    assert (written["subject"], written["exclude"]) == (["sport"], ["golf"])
    assert load_topic(path).want == sentence
