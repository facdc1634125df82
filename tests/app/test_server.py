"""The app over HTTP: who may use it, the list's views, answers and downloads."""

import csv
import io
import json
import socket
from urllib.request import ProxyHandler, build_opener

import pytest
from parsel import Selector

from genrecrawl.app import screens, server
from genrecrawl.app.browsing import open_run
from genrecrawl.app.downloads import formats
from genrecrawl.app.workspace import Workspace
from genrecrawl.store.run import Run
from tests.support import kitchen, processes
from tests.support.app import OWN, Client
from tests.support.courses import BEST, CLASSIC, PAGES, TOPIC, label, labels, write_groups
from tests.support.processes import eventually


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC, **CLASSIC)


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path, "run")


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "http://other.example", "Host": "other.example"},
    ],
)
def test_only_the_app_itself_may_answer(run, client, headers):
    assert client.answer("yes", headers=headers).status_code in (400, 403)
    assert labels(run) == {}


def test_another_name_for_this_machine_may_not_read(run, client):
    refused = client.get("runs/run/results", {"Host": "localhost.other.example"})
    assert refused.status_code == 400
    assert "uni.example" not in refused.text


@pytest.mark.parametrize("root", ["/", "/wrong/", "/é/"])
def test_nothing_is_served_without_the_token(run, client, root):
    for path in "", "runs", "runs/run/results", "runs/run/download", "new", "answer":
        for refused in (
            client.http.get(root + path),
            client.http.post(root + path, data={"answer": "yes", "url": BEST}, headers=OWN),
        ):
            assert refused.status_code == 403
            assert client.workspace.token not in refused.text + str(refused.headers)
    assert labels(run) == {}


def test_no_path_leads_out_of_the_folder(run, tmp_path):
    inside = tmp_path / "run" / "inside"
    (inside / "half").mkdir(parents=True)
    (inside / "link").symlink_to(run)
    (inside / "half" / "run.sqlite").symlink_to(run / "run.sqlite")
    client = Client(inside)
    for name in "..", "%2E%2E", "..%2F..%2Frun", "link", "half", "%00", "x" * 300:
        for screen in "results", "download":
            assert client.get(f"runs/{name}/{screen}").status_code == 404, name
    assert "None yet" in client.get().text


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"content": "sql", "seeds": "/etc/hosts"}, "is no web address"),
        ({"spider": "examples", "examples": "../run"}, "is no web address"),
        ({"spider": "examples"}, "at least one example"),
        ({"spider": "monitor", "name": "m"}, "Unknown spider"),
        ({}, "Say what to look for"),
        ({"content": "sql"}, "nowhere to start"),
        ({"content": "sql", "max_pages": "lots"}, "is no budget"),
        ({"content": "sql", "search": "searxng"}, "address of your SearXNG"),
        ({"kind": "recipe", "languages": "Klingonese", "seeds": "a.demo.example"}, "language"),
    ],
)
def test_a_bad_form_starts_nothing_and_says_why(client, tmp_path, form, said):
    refused = client.post("new", **{"search": "none"} | form)
    assert said in Selector(refused.text).css("#problem::text").get()
    assert not list(tmp_path.iterdir())


def test_a_bad_answer_changes_nothing(run, client):
    assert client.answer("perhaps").status_code == 400
    assert client.answer("yes", "http://uni.example/none").status_code == 409
    assert client.answer("undo").status_code == 303
    assert labels(run) == {}


def test_undo_brings_back_an_earlier_label(run, client):
    label(run, {BEST: True})
    client.answer("no")
    client.answer("no")
    assert labels(run) == {BEST: False}
    client.answer("undo")
    assert labels(run) == {BEST: True}


def test_undo_leaves_a_later_answer_alone(run, client):
    for _ in range(2):
        client.post("runs/run/results", answer="no", url=BEST)
    assert client.post("runs/run/results", answer="undo", number=1).status_code == 409
    label(run, {BEST: True})
    assert client.post("runs/run/results", answer="undo", number=2).status_code == 409
    assert labels(run) == {BEST: True}


def test_each_page_comes_once_and_then_the_review_ends(run, client):
    seen = []
    while url := client.page().css("[name=url]::attr(value)").get():
        assert url not in seen
        seen.append(url)
        client.answer("skip" if len(seen) % 2 else "no", url)
    assert set(seen) == set(PAGES)
    assert labels(run) == dict.fromkeys(seen[1::2], False)
    assert "Nothing is left" in client.get().text


def test_answers_are_taken_while_a_crawl_holds_the_run(run, client):
    with Run.lock(run) as crawl:
        client.answer("yes")
        assert crawl.labels() == {BEST: True}
        assert "Crawling" in client.page("runs/run/results").css("#crawl").get()
        assert client.post("runs/run/results", action="go-on", more=5).status_code == 409


def test_the_list_is_searched_filtered_sorted_and_paged(dinners, client):
    listed, (fried, soup, _, zaatar, chinese, german, *_) = client.listed, kitchen.PAGES
    write_groups(dinners, {"soups": [soup, german]})
    assert set(listed(q="fried chicken")) == {fried, soup}
    for query in '"fried chicken"', "“Fried  chicken”", "grandma’s", "GRANDMA's", '"fried chicken':
        assert listed(q=query) == [fried]
    assert listed(q="za'atar sao") == listed(q="sprink") == [zaatar]
    assert listed(q="宫保") == [chinese]
    assert listed(q='fried NOT "* OR (') == []
    assert listed(language="de") == [german]
    assert set(listed(group=1)) == {soup, german}
    assert len(listed(host="b.example")) == 20
    assert listed(since="2011-05-04", until="2011-05-04") == [soup]
    assert listed(sort="oldest")[:2] == [fried, soup]
    assert listed(sort="newest")[9] == fried
    assert listed(sort="score") == listed()
    assert len(listed(band="out")) == 5
    assert len({*listed(), *listed(page=2)}) == 60
    assert listed(page=99) == listed(page=2)
    kind = client.page("runs/dinners/results").css("[name=kind] option::attr(value)").getall()[1]
    assert listed(kind=kind) and not listed(kind="job")
    for query in {"since": "soon"}, {"sort": "size"}, {"band": "x"}:
        assert client.get("runs/dinners/results", **query).status_code == 409


def test_every_format_holds_the_filtered_rows(dinners, client):
    def download(extension, **query):
        response = client.get("runs/dinners/download", format=extension, **query)
        assert response.headers["Content-Disposition"].endswith(f"dinners.{extension}")
        return response.data

    rows = csv.DictReader(io.StringIO(download("csv", q="fried", sort="title").decode("utf-8-sig")))
    assert [row["url"] for row in rows] == [kitchen.SOUP, kitchen.FRIED]
    assert "Grandma" in json.loads(download("jsonl", until="2010-12-31"))["title"]
    for extension in filter(formats().get, formats()):
        assert len(download(extension, q="fried")) > len(download(extension, q="nowhere"))
    assert b"Chicken dish 59" in download("html")
    assert client.get("runs/dinners/download", format="../x").status_code == 409


def test_a_large_run_is_served_while_it_is_judged_and_read(dinners, client, monkeypatch):
    monkeypatch.setattr(open_run, "SMALL_RUN", 0)
    monkeypatch.setattr(screens, "READ_AT_ONCE", 0)
    assert "Judging 65 pages" in client.get("runs/dinners/results").text
    eventually(lambda: client.listed(q="sprinkle"))
    client.post("runs/dinners/results", answer="no", url=kitchen.FRIED)
    assert client.listed(q="fried") == [kitchen.SOUP]
    eventually(lambda: "No other result" in client.get("runs/dinners/results", after=1).text)


def test_a_damaged_index_is_made_again_and_purge_removes_it(dinners, client, command):
    (dinners / "index.sqlite").write_bytes(b"no database" * 100)
    assert len(client.listed(q="sprinkle")) == 1
    assert command("purge", dinners, "a.example").returncode == 0
    assert not list(dinners.glob("index.sqlite*"))
    assert client.listed(q="sprinkle") == []


@pytest.mark.parametrize(("pages", "topic"), [({}, TOPIC), (PAGES, None), (PAGES, TOPIC)])
def test_every_screen_shows_for_any_run(make_run, client, pages, topic):
    make_run(pages, topic, "a run? 100% ü")
    for screen in "results", "review", "answers", "overview", *["page"] * bool(pages):
        assert client.page(f"runs/a%20run%3F%20100%25%20%C3%BC/{screen}", url=BEST).css("#tabs")


def test_a_busy_port_is_named_or_avoided(run, command, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = command("review", run, "--port", port)
        assert done.returncode == 2
        assert "--port 0" in done.stderr
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with server.open_server(Workspace(tmp_path)) as listening:
            assert listening.socket.getsockname() == ("127.0.0.1", listening.port)
            assert listening.port != port


def test_mistakes_on_the_command_line_are_named(make_run, command):
    archive = make_run(PAGES)
    for words, said in (
        (["review", archive], "without a topic"),
        (["app", "--runs", archive / "run.sqlite"], "is a file"),
        (["app", "-s", "DOWNLOAD_DELAY"], "NAME=VALUE"),
    ):
        done = command(*words)
        assert (done.returncode, said in done.stderr) == (2, True)


def test_the_command_prints_its_address_and_serves_an_empty_run(make_run, tmp_path):
    with processes.start("review", make_run({}, TOPIC), "--port", 0, cwd=tmp_path) as process:
        try:
            address = process.stdout.readline().split()[-1]
            with build_opener(ProxyHandler({})).open(address) as response:
                assert b"no pages yet" in response.read()
        finally:
            process.kill()
