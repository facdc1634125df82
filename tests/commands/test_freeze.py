import json

import pytest

from genrecrawl.errors import UserError
from genrecrawl.judge.model_file import load_model
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.pages import read_page
from tests.support.sites import html

TOPIC = Topic("soup", ("recipe", "ingredients"), ("soup", "broth"))
SOUP = html("A soup recipe. Ingredients: broth and leeks. Simmer the soup.", title="Soup recipe")
NEWS = html("The council met on Monday to discuss the new bridge.", title="Council")
PAGES = {"http://a.example/soup": SOUP, "http://b.example/news": NEWS}


def is_kept(model, url, markup):
    return model.judge(read_page(url, markup.encode(), {})).relevant


def test_a_model_judges_new_pages_and_keeps_the_labels(command, make_run, tmp_path):
    path = make_run(PAGES | {"http://a.example/stew": html("A hearty stew.")}, TOPIC)
    with Run.open(path) as run:
        run.set_labels({"http://a.example/stew": True})
    figures = json.loads(command("freeze", path, "-o", tmp_path / "m", "--json").stdout)
    assert (figures["pages"], figures["labels"]) == (3, 1)
    model = load_model(tmp_path / "m")
    assert is_kept(model, "http://c.example/soup", SOUP)
    assert not is_kept(model, "http://c.example/news", NEWS)
    assert is_kept(model, "http://a.example/stew", NEWS)


def test_an_archive_needs_a_topic(command, make_run, tmp_path):
    freeze = "freeze", make_run(PAGES), "-o", tmp_path / "m"
    assert "--topic" in command(*freeze).stderr
    (tmp_path / "t.toml").write_text('genre = ["recipe", "ingredients"]\ncontent = ["soup"]')
    assert command(*freeze, "--topic", tmp_path / "t.toml").returncode == 0
    assert is_kept(load_model(tmp_path / "m"), "http://c.example/soup", SOUP)


@pytest.mark.parametrize(
    ("method", "message"), [("classic", "method=classic"), ("adaptive", "would keep nothing")]
)
def test_a_run_that_learnt_nothing_gives_no_file(command, make_run, tmp_path, method, message):
    run = make_run({"http://b.example/news": NEWS}, TOPIC, method=method)
    result = command("freeze", run, "-o", tmp_path / "m")
    assert (result.returncode, (tmp_path / "m").exists()) == (2, False)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('kind = "recipe"', "is no model"),
        ("[1]", "is no model"),
        ('{"format": "genrecrawl-model", "version": 999}', "has version 999"),
    ],
)
def test_what_is_no_model_is_named(tmp_path, content, message):
    (tmp_path / "m").write_text(content)
    with pytest.raises(UserError, match=message):
        load_model(tmp_path / "m")
