import json

import pytest

from genrecrawl.published.genre.advice import advise
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic
from genrecrawl.want.topics.genres import bundled_genres

SUBJECT = "yeast, rye, sourdough, crust"


@pytest.mark.parametrize("genre", bundled_genres(), ids=lambda g: f"{g.key}-{g.language}")
def test_each_genre_makes_a_sound_commented_topic(command, tmp_path, genre):
    path = tmp_path / "new.toml"
    done = command(
        "topic", "new", genre.key, "--about", SUBJECT, "--language", genre.language, "-o", path
    )
    assert (done.returncode, done.stderr) == (0, "")
    topic = load_topic(path)
    assert (topic.language, topic.genre) == (genre.language, tuple(genre.terms))
    assert topic.content == tuple(SUBJECT.split(", "))
    assert "# What KIND of page" in path.read_text(encoding="utf-8")
    assert advise(topic) == []


def test_a_portuguese_name_means_portuguese_and_the_subject_wins_a_shared_word(command):
    topic = json.loads(command("topic", "new", "Receita", "--about", "forno", "--json").stdout)
    assert (topic["language"], topic["content"]) == ("pt", ["forno"])
    assert "forno" not in topic["genre"]


def test_an_edited_file_is_not_overwritten_unasked(command, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("mine")
    assert command("topic", "new", "job offer", "-o", path).returncode == 2
    assert path.read_text() == "mine"
    assert command("topic", "new", "job offer", "-o", path, "--force").returncode == 0


def test_list_and_check(command):
    listing = json.loads(command("topic", "list", "--json").stdout)
    assert len(listing["genres"]) == 14
    assert "ementas-bd" in [topic["name"] for topic in listing["topics"]]
    assert "is valid: language pt, 16 genre" in command("topic", "check", "ementas-bd").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["new", "recipes"], "Did you mean 'recipe'"),
        (["new"], "Name a genre"),
        (["new", "recipe", "--language", "de"], "only in en and pt"),
        (["chek", "x"], "Did you mean 'check'"),
        (["check", "missing.toml"], "There is no file"),
    ],
)
def test_mistakes(command, arguments, message):
    done = command("topic", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("terms", "analysis", "advice"),
    [
        (["course"], (), "In both lists"),
        (["cat", "cats"], ("plural",), "counted twice: 'cats'"),
        (["the"], ("stopwords",), "never matched: 'the'"),
        (["how", "r"], (), "almost any page"),
        (["how to bake your own bread"], (), "so long a phrase"),
        (["bak*"], (), "no wildcards"),
        ([".net"], (), "leading sign"),
        (["k-means"], (), "as one word"),
        (["banco de dados", "normalizacao"], (), "look Portuguese"),
        ([], (), "no content terms"),
    ],
)
def test_advice(terms, analysis, advice):
    topic = Topic("t", ("course", "exam", "lecture", "syllabus"), tuple(terms), analysis=analysis)
    assert advice in " ".join(advise(topic))
