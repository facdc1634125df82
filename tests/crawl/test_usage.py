"""The command line as a newcomer meets it."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from genrecrawl.store.run import Run
from tests.support import processes
from tests.support.crawls import recipe
from tests.support.services import free_port
from tests.support.sites import Reply, html, redirect


def searxng(hits_for):
    def answer(request):
        asked = parse_qs(urlsplit(request.path).query)
        urls = hits_for(asked["q"][0]) if asked["pageno"] == ["1"] else []
        return (
            urls if isinstance(urls, Reply) else json.dumps({"results": [{"url": u} for u in urls]})
        )

    return {"*": answer}


def test_the_demo_needs_nothing_and_names_the_next_command(scrapy, command, tmp_path):
    ended = scrapy("crawl", "genre", "-a", "topic=demo")
    [run] = (tmp_path / "runs").iterdir()
    assert f"scrapy export runs/{run.name} -o" in ended.stderr
    assert len(ended.stderr.splitlines()) < 15
    command("export", run, "-o", tmp_path / "found.jsonl")
    rows = map(json.loads, (tmp_path / "found.jsonl").read_text().splitlines())
    titles = [row["title"] for row in rows if row["band"] == "sure"]
    assert len(titles) == 7
    assert all("bread" in title or "loaf" in title for title in titles)


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ({}, "-a topic=FILE.toml"),
        ({"topic": "missing.toml"}, "missing.toml"),
        ({"topic": "broken.toml"}, "broken.toml"),
        ({"genre": " , "}, "term"),
        ({"topic": "demo", "max_page": 5}, "Did you mean 'max_pages'"),
        ({"topic": "demo", "max_pages": "many"}, "whole number"),
        ({"topic": "demo", "method": "clasic"}, "Did you mean 'classic'"),
        ({"genre": "recipe", "search": "none"}, "-a seeds=URL"),
    ],
)
def test_a_mistake_gets_its_cure_and_leaves_nothing(scrapy, tmp_path, arguments, cure):
    (tmp_path / "broken.toml").write_text('genre = ["recipe"')
    ended = scrapy(*processes.crawl_arguments(**{"search": "none"} | arguments))
    assert ended.returncode == 2
    assert cure in ended.stderr
    assert len(ended.stderr.splitlines()) <= 2
    assert not list(tmp_path.glob("runs/*"))


def test_a_search_that_gives_no_seeds_says_why(serve, crawl):
    empty = serve(searxng(lambda query: []))
    assert "No seeds" in crawl(search=f"searxng:{empty.url()}", method="classic", status=2).stderr
    address = f"127.0.0.1:{free_port()}"
    ended = crawl(search=f"searxng:http://{address}", status=2)
    assert address in ended.stderr
    assert len(ended.stderr.splitlines()) <= 2


def test_a_setting_that_is_no_number_is_named(crawl):
    assert "DOWNLOAD_DELAY=0,5" in crawl(settings={"DOWNLOAD_DELAY": "0,5"}, status=2).stderr


def test_seeds_that_all_fail_are_an_error(serve, crawl):
    assert "in a loop" in crawl(serve({"/": redirect("/")}), status=2).stderr
    assert "No page could be fetched: HTTP 404" in crawl(serve({}), status=2).stderr


def test_search_gives_seeds_once_for_the_whole_run(serve, crawl):
    site = serve({"/a": recipe("a", ["/c"]), "*": html("other")})
    service = serve(searxng(lambda query: [site.url("/a"), site.url("/b")]))
    crawl(search=f"searxng:{service.url()}", method="classic", max_pages=2)
    calls = len(service.log)
    crawl(search=f"searxng:{service.url()}", max_pages=5)
    assert sorted(site.paths) == ["/a", "/b", "/c"]
    assert len(service.log) == calls
    assert "q=recipe+bread" in service.paths[0]


def test_the_crawl_goes_on_by_links_when_search_fails_midway(serve, crawl):
    site = serve({"/a": recipe("a", ["/b"]), "/b": recipe("b")})
    service = serve(
        searxng(lambda query: [site.url("/a")] if len(service.log) == 1 else Reply(status=403))
    )
    ended = crawl(search=f"searxng:{service.url()}")
    assert "on by links" in ended.stderr
    assert (len(crawl.results()), len(service.log)) == (2, 2)


SUSPENDED = Reply(json.dumps({"results": [], "unresponsive_engines": [["qwant", "Suspended"]]}))


def test_a_crawl_without_links_waits_for_a_refused_search(serve, crawl):
    site = serve({"/a": recipe("a")})
    service = serve(searxng(lambda query: [site.url("/a")] if service.log[1:] else SUSPENDED))
    ended = crawl(search=f"searxng:{service.url()}", max_pages=1)
    assert "waits for it" in ended.stderr
    assert site.paths == ["/a"]


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_a_refused_search_is_named_and_asked_again_on_resuming(serve, crawl, method):
    site = serve({"/": recipe("a"), "/found": recipe("b")})
    service = serve(searxng(lambda query: SUSPENDED))
    ended = crawl(site, search=f"searxng:{service.url()}", method=method, max_searches=2)
    assert "Search:  was refused" in ended.stderr
    assert "More budget" not in ended.stderr
    service.routes = searxng(lambda query: [site.url("/found")])
    assert "Search:" not in crawl(site, search=f"searxng:{service.url()}", max_searches=9).stderr
    assert site.paths == ["/", "/found"]


@pytest.mark.parametrize(("strategy", "searches_again"), [("matrix", True), ("pln", False)])
def test_refining_on_the_way(serve, crawl, strategy, searches_again):
    site = serve({"/a": recipe("a", ["/linked"]), "*": lambda request: recipe(request.path[1:])})
    original = "recipe OR ingredients OR bread OR yeast"
    service = serve(searxng(lambda query: [site.url("/a" if query == original else "/new")]))
    options = {"method": "classic", "heuristic": "unionOR", "search": f"searxng:{service.url()}"}
    crawl(refine=strategy, **options)
    crawl(refine=strategy, **options)
    assert sorted(site.paths) == ["/a", "/linked", *["/new"] * searches_again]
    with Run.open(crawl.path) as run:
        topic = run.spec.topic
        assert run.seed_urls() == [site.url("/new" if searches_again else "/a")]
        assert all(page.score.total > 0 for page in run.scored_pages())
    assert len(topic.terms) > 4 if searches_again else topic.analysis
    assert (crawl.path / "topic.toml").exists()


def test_resuming_with_another_topic_is_refused_with_the_way_to_do_it(serve, crawl):
    site = serve({"/": recipe("a", ["/b"])})
    crawl(site, max_pages=1)
    assert "topic set" in crawl(site, content="cake", max_pages=5, status=2).stderr
    assert site.paths == ["/"]


def test_the_add_on_works_in_another_project_and_spares_its_spiders(serve, scrapy, tmp_path):
    site = serve({"/": recipe("a")})
    (tmp_path / "theirs.py").write_text(
        f"""
import scrapy
SPIDER_MODULES = ["theirs"]
ADDONS = {{"genrecrawl.crawl.addon.Addon": 0}}
class Theirs(scrapy.Spider):
    name = "theirs"
    start_urls = [{site.url()!r}]
    def parse(self, response):
        yield {{"scheduler": self.settings["SCHEDULER"]}}
"""
    )
    env = {"SCRAPY_SETTINGS_MODULE": "theirs"}
    scrapy("crawl", "theirs", "-O", "theirs.json", "-s", "TELNETCONSOLE_ENABLED=0", env=env)
    assert "scrapy.core.scheduler" in (tmp_path / "theirs.json").read_text()
    words = processes.crawl_arguments(genre="recipe", seeds=site.url(), settings={"JOBDIR": "job"})
    scrapy(*words, "-O", "ours.json", env=env)
    assert json.loads((tmp_path / "ours.json").read_text())[0]["url"] == site.url()
    assert Run.exists(tmp_path / "job" / "run")


def test_refining_takes_its_strategys_parameters(serve, crawl):
    site = serve({"/": recipe("a")})
    assert "Add -a refine=matrix" in crawl(site, refine="pln", m=2, status=2).stderr
    assert "'jaccard'" in crawl(site, refine="matrix", metric="jacard", status=2).stderr
    assert not site.paths
    ended = crawl(site, refine="matrix", metric="dice", p=3, m=2)
    assert "p is 3, but the number of seed pages is 1" in ended.stderr
    assert "Dice" in ended.stderr
    with Run.open(crawl.path) as run:
        assert run.spec.topic.genre[2:] == ("aa", "ab")  # on one page, every word ties
    crawl(site, refine="pln", steps="stem", run="stemmed")
    with Run.open(crawl.folder / "stemmed") as run:
        assert run.spec.topic.analysis == ("stem",)


def test_a_dead_seed_does_not_hold_up_refining(serve, crawl):
    site = serve({"/": recipe("a")})
    dead = serve({"/robots.txt": Reply(status=503, headers={"Retry-After": 200})})
    ended = crawl(site, dead, refine="pln", max_pages=2, max_relevant=1)
    assert "Refined the topic" in ended.stderr
    assert crawl.pages() == [site.url()]


def test_a_seed_without_a_page_is_named_and_no_internal_name_is(serve, crawl):
    site = serve({"/": recipe("a", ["/b"])})
    ended = crawl(site.url("/typo"), site, max_pages=2)
    assert f"{site.url('/typo')} (HTTP 404)" in ended.stderr
    assert "Stopped: the budget of 2 requests is spent.\n" in ended.stderr


def test_search_that_is_down_is_no_sign_that_nothing_is_left(serve, crawl):
    ended = crawl(serve({"/": recipe("a")}), search=f"searxng:http://127.0.0.1:{free_port()}")
    assert "Cannot reach SearXNG" in ended.stderr.partition("Stopped")[2]
    assert "no more" not in ended.stderr


def test_a_users_topic_file_in_the_run_is_never_overwritten(serve, crawl):
    crawl.path.mkdir()
    (own := crawl.path / "topic.toml").write_text(text := '# my notes\ncontent = ["bread"]\n')
    ended = crawl(serve({"/": recipe("a")}), topic=own, refine="pln")
    assert own.read_text() == text
    assert "topic-2.toml" in ended.stderr


def test_conditions_columns_and_hosts_shape_the_crawl(serve, crawl):
    site = serve({"/": recipe("a", ["/b", "http://other.test/"]), "/b": recipe("b")})
    given = {"where": "host != other.test; words > 100000", "columns": "rating"}
    assert "words > 100000" in crawl(site, **given).stderr.partition("Found")[2]
    assert (list(crawl.visits()), crawl.results()) == ([site.url(), site.url("/b")], [])
    crawl(site, where="words > 1")
    assert [row["rating"] for row in crawl.results()] == [None, None]


def test_a_crawl_that_is_stopped_while_it_learns_keeps_its_seeds_and_topic(serve, crawl, scrapy):
    site = serve({"/": recipe("a"), "/robots.txt": lambda request: site.closing.wait(60) and None})
    process = crawl.start(site, refine="pln")
    processes.eventually(lambda: site.log)
    process.kill()
    processes.finish(process)
    del site.routes["/robots.txt"]
    assert "Refined" in scrapy(*processes.crawl_arguments(run=crawl.path)).stderr
    assert crawl.pages() == [site.url()]
