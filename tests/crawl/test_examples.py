import json
import socket
from urllib.parse import parse_qs, urlsplit

import pytest

from genrecrawl.api import read_results
from genrecrawl.demo import demo_pages
from genrecrawl.store.run import Run
from genrecrawl.want.topics.files import load_topic
from tests.support.example_web import MadeUpWeb
from tests.support.processes import crawl_arguments
from tests.support.sites import Reply, html


def markup(page):
    return html("</p><p>".join(page.blocks), title=page.title)


@pytest.fixture
def web(serve):
    """The Portuguese made-up web, behind a proxy that is also its search service."""
    web = MadeUpWeb("pt")

    def search(request):
        parts = urlsplit(request.path)
        if parts.path != "/search":
            return Reply(status=404)
        asked = {name: values[0] for name, values in parse_qs(parts.query).items()}
        web.queries.append(asked)
        found = web.results(asked["q"], int(asked["pageno"]))
        return json.dumps({"results": [{"url": url} for url in found]})

    web.proxy = serve({url: markup(page) for url, page in web.pages.items()} | {"*": search})
    return web


@pytest.fixture
def crawl(scrapy, web):
    def run(status=0, **arguments):
        defaults = {"run": "run", "search": f"searxng:{web.proxy.url()}"}
        words = crawl_arguments("examples", **defaults | arguments)
        ended = scrapy(*words, env={"http_proxy": web.proxy.url(), "no_proxy": "127.0.0.1"})
        assert ended.returncode == status, ended.stderr
        assert "Traceback" not in ended.stderr
        return ended.stderr

    return run


def found(path):
    with Run.open(path) as run:
        return {row["url"] for row in read_results(run.path)}


def assert_the_wanted_come_first(path, wanted):
    """Without markup that tells the kind, other pages on the subject may follow, to be checked."""
    rows = list(read_results(path))
    is_wanted = [row["url"] in wanted for row in rows]
    assert is_wanted == sorted(is_wanted, reverse=True)
    assert all(row["band"] == "check" for row in rows if row["url"] not in wanted)


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_from_examples_to_results_and_on_without_the_files(web, crawl, command, tmp_path, method):
    first, second, *rest = web.wanted()
    (tmp_path / "saved.html").write_text(markup(first), encoding="utf-8")
    (tmp_path / "empty.txt").touch()
    examples = f"saved.html,empty.txt,{second.url},http://gone.example/"
    said = crawl(examples=examples, method=method, max_pages=200)
    assert "empty.txt is left out: it is empty" in said
    assert "http://gone.example/ is left out: HTTP 404" in said
    assert {query["language"] for query in web.queries} == {"pt"}
    run, wanted = tmp_path / "run", {page.url for page in web.wanted()}
    topic = load_topic(run / "topic.toml")
    assert topic.language == "pt"
    assert "queijo" in " ".join(topic.content)
    assert len(found(run) & wanted) >= 8
    if method == "adaptive":
        assert_the_wanted_come_first(run, wanted)

    (tmp_path / "saved.html").unlink()
    assert "left out" not in crawl(examples=examples, max_pages=300)
    requested = [path for path in web.proxy.paths if not path.startswith("/search")]
    assert len(requested) == len(set(requested))
    assert "cannot be resumed with another" in crawl(examples=rest[0].url, status=2)

    assert "queijo" in command("explain", run, second.url).stdout
    (tmp_path / "labels.csv").write_text(f"url,relevant\n{second.url},no\n")
    assert command("label", run, tmp_path / "labels.csv").returncode == 0
    assert second.url not in found(run)


def test_with_no_example_left_it_refuses_and_leaves_nothing(crawl, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/page"
        said = crawl(examples=f"missing.txt,{url}", status=2)
    assert "missing.txt is left out" in said
    assert f"{url} is left out" in said
    assert "No example is left" in said
    assert not (tmp_path / "run").exists()


def test_without_search_it_goes_by_links_from_the_seeds(web, crawl, tmp_path):
    urls = [url for url in web.pages if url[-1] in "01234"]
    web.proxy.routes["http://index.example/"] = html("Índice", urls)
    for number, page in enumerate(web.wanted()[-3:]):
        (tmp_path / f"{number}.html").write_text(markup(page), encoding="utf-8")
    assert "where to start" in crawl(examples=".", search="none", status=2)
    crawl(examples="0.html,1.html,2.html", seeds="http://index.example/", search="none")
    wanted = {page.url for page in web.wanted()[:5]}
    assert found(tmp_path / "run") >= wanted
    assert_the_wanted_come_first(tmp_path / "run", wanted)


def test_one_short_text_is_enough_on_a_small_site(web, crawl, tmp_path):
    web.proxy.routes.update(demo_pages())
    text = (
        "Simple bread recipe\n\nIngredients: flour, water, salt, yeast. Method: mix the dough, "
        "knead ten minutes, let it rise, shape the loaf and bake until brown."
    )
    (tmp_path / "bread.txt").write_text(text)
    crawl(examples="bread.txt", seeds="http://www.demo.example/", search="none")
    assert all(term in text.lower() for term in load_topic(tmp_path / "run" / "topic.toml").terms)
    names = {url.rpartition("/")[2] for url in found(tmp_path / "run")}
    assert names >= {"country-loaf", "rye-sourdough", "pot-bread"}
    assert names.isdisjoint({"lentil-soup", "mushroom-risotto", "bean-stew"})
