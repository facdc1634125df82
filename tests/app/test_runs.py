"""Starting runs from the form, going on with them, and renaming, copying and deleting them."""

import io
import json

import pytest
from parsel import Selector

from genrecrawl.app.launching.form import CrawlForm
from genrecrawl.app.launching.launcher import Launcher
from genrecrawl.store.run import Run
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topics.files import load_topic
from tests.support import kitchen
from tests.support.app import Client
from tests.support.courses import label, labels
from tests.support.crawls import recipe
from tests.support.processes import eventually
from tests.support.services import free_port
from tests.support.sites import Reply

CHOSEN = {"search": "searxng", "searxng": "http://me:pw@127.0.0.1:1", "max_pages": "77"}
CHOSEN |= {"seeds": "http://www.demo.example/", "name": "Mine"}
MANAGE = "runs/dinners/manage"


@pytest.fixture
def client(tmp_path, open_app):  # which sets the environment for crawls
    return Client(tmp_path, settings=["DOWNLOAD_DELAY=0"])


@pytest.fixture
def commands(monkeypatch):
    """The words of each command that the app would have run."""
    seen = []
    monkeypatch.setattr(Launcher, "_run", lambda self, path, job, words: seen.append(words))
    return seen


def filled(sentence):
    return vars(CrawlForm(want=sentence).understood()) | CHOSEN


def start(client, **form):
    response = client.post("new", **form)
    assert response.status_code == 303, Selector(response.text).css("#problem::text").get()
    return response.location.removeprefix(client.root)


def finish(client):
    eventually(lambda: not client.workspace.launcher.running())


def test_reading_again_changes_only_what_the_sentence_changes(client):
    form = filled("Recipes for bread.") | {"want": "Recipes for soup.", "genre": "ladle"}
    page = Selector(client.post("new", **form, reread="").text)
    assert page.css("#search-menu [selected]::attr(value)").get() == "searxng"
    for name in "searxng", "max_pages", "name":
        assert page.css(f"#{name}::attr(value)").get() == CHOSEN[name]
    texts = [page.css(f"#{name}::text").get() for name in ("seeds", "genre")]
    assert (texts, page.css("#subject::attr(value)").get()) == ([CHOSEN["seeds"], "ladle"], "soup")


def test_the_sentence_on_screen_is_crawled_and_no_password_is_stored(client, commands, tmp_path):
    start(client, **filled("Recipes for bread.") | {"want": "Recipes for soup."})
    [path] = tmp_path.iterdir()
    topic = load_topic(str(path / "topic.toml"))
    assert (topic.want, topic.content) == ("Recipes for soup.", ("soup",))
    assert f"search=searxng:{CHOSEN['searxng']}" in commands[0]
    start(client, content="soup", seeds="http://me:pw@www.demo.example/?token=pw")
    assert not [file for file in tmp_path.glob("*/*") if "pw" in file.read_text()]


def test_the_form_loses_no_part_of_a_sentence():
    sentence = "Vegetarian recipes under 30 minutes, without mushrooms, with calories"
    assert CrawlForm(want=sentence).understood().topic() == requested_topic(want=sentence)


def test_a_failed_crawl_stays_with_its_reason_its_form_and_its_files(client, tmp_path):
    file = io.BytesIO(kitchen.PAGES[kitchen.SOUP].encode()), "soup.html"
    screen = start(client, spider="examples", search="none", name="Soups", files=file)
    finish(client)
    [path], later = tmp_path.iterdir(), Client(tmp_path)
    assert later.text("runs", "#runs .band") == "failed"
    assert "do not say where" in later.text("runs", "#runs li")
    assert "do not say where" in later.text(screen, "main")
    assert later.page("new", again=path.name).css("#name::attr(value)").get() == "Soups"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Launcher, "_run", lambda *_: None)
        start(later, spider="examples", again=path.name, name="Again")
    assert later.post(f"runs/{path.name}/manage", action="delete").status_code == 303
    assert [file.name for file in tmp_path.glob("*/examples/*")] == ["1-soup.html"]


def test_a_lost_seed_and_a_search_that_is_down_are_named(client, serve):
    site = serve({"/robots.txt": "", "/": recipe("rye", []), "*": Reply(status=404)})
    form = {"genre": "recipe", "content": "bread", "seeds": f"{site.url()} {site.url('/gone')}"}
    screen = start(client, **form, search="searxng", searxng=f"http://127.0.0.1:{free_port()}")
    finish(client)
    assert f"{site.url('/gone')}: " in client.text(screen, "#lost-seeds")
    said = Client(client.workspace.folder).text(screen, "#crawl")
    assert "Cannot reach SearXNG" in said
    assert "would find no more" not in said


def test_going_on_uses_the_passwords_or_asks_for_them(client, serve, tmp_path, request):
    site = serve({"/robots.txt": "", "/": recipe("rye", ["/a", "/b"]), "*": recipe("oat", [])})
    hits = json.dumps({"results": [{"url": site.url(), "title": "Rye"}]})
    searxng = serve({"*": Reply(hits)}).url().replace("//", "//me:sesame@")
    seed = site.url().replace("//", "//me:sesame@")
    form = {"genre": "recipe", "content": "bread", "seeds": seed, "max_pages": "1"}
    screen = start(client, **form, search="searxng", searxng=searxng)
    finish(client)
    assert "max_pages" not in client.get(screen.replace("results", "overview")).text
    with client.workspace.visit(screen.split("/")[1]) as (opened, _):
        pass
    opened.close()  # or its files may come and go
    assert not [f for f in tmp_path.glob("*/*") if b"sesame" in f.read_bytes()]

    commands, later = request.getfixturevalue("commands"), Client(tmp_path)
    assert not client.page(screen).css("#crawl [name=searxng]")
    assert later.page(screen).css("#crawl [name=searxng]")
    assert later.post(screen, action="go-on", more=1).status_code == 409
    client.post(screen, action="go-on", more=1)
    later.post(screen, action="go-on", more=1, search="searxng", searxng=searxng, seeds=seed)
    assert [{f"search=searxng:{searxng}", f"seeds={seed}"} < {*w} for w in commands] == [True, True]


def test_a_copy_has_the_pages_and_answers_and_is_its_own(dinners, client, tmp_path):
    label(dinners, {kitchen.SOUP: False})
    client.post(MANAGE, action="rename", title=" ../Sunday\n<b>dinners ")
    client.post(MANAGE, action="copy")
    [copy] = set(tmp_path.iterdir()) - {dinners}
    titles = client.page("runs").css("#runs .title::text").getall()
    assert titles == ["../Sunday <b>dinners (copy)", "../Sunday <b>dinners"]
    assert client.listed(copy.name) == client.listed()
    client.post(f"runs/{copy.name}/results", answer="no", url=kitchen.FRIED)
    assert (len(labels(dinners)), len(labels(copy))) == (1, 2)
    assert client.post(MANAGE, action="rename", title=" ").status_code == 409


def test_deleting_spares_a_running_run_and_all_that_is_not_the_runs(dinners, client, tmp_path):
    other = tmp_path / "photos"
    other.mkdir()
    (other / "topic.toml").write_text("mine")
    (dinners / "clusters").symlink_to(other)
    for name in "results.csv", "seeds.txt":
        (dinners / name).write_text("mine")
    (dinners / "feeds.json").write_text("{}")
    (tmp_path / "link").symlink_to(dinners)
    with Run.lock(dinners):
        for action in "copy", "delete":
            assert client.post(MANAGE, action=action).status_code == 409
    for name in "photos", "link", "%2E%2E", "none":
        assert client.post(f"runs/{name}/manage", action="delete").status_code == 404
    assert client.listed()
    assert "stay: results.csv, seeds.txt." in client.text(MANAGE, "main")
    client.post(MANAGE, action="delete")
    assert sorted(file.name for file in dinners.iterdir()) == ["results.csv", "seeds.txt"]
    assert (other / "topic.toml").exists()
    assert "None yet" in client.get("runs").text
