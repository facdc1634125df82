"""The folders that seeds stand for, and the spellings that a site treats alike."""

import pytest

from benchmarks.episodes import Web
from genrecrawl.judge.whole_site import ContentScorer
from genrecrawl.lab.replay import replay
from genrecrawl.page.record import Link, Page
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.site.policy import SitePolicy
from genrecrawl.steering.site.roots import listing_root, page_root, seed_root
from genrecrawl.steering.site.spellings import Spellings
from genrecrawl.steering.site.steering import SiteSteering
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic

HOST = "http://a.example"


@pytest.mark.parametrize(
    ("seed", "link", "root"),
    [
        ("/", "/a", "/"),
        ("/docs/", "/blog/", "/docs/"),
        ("/docs", "/docs/intro", "/docs/"),
        ("/docs/intro", "/docs/other", "/docs/"),
        ("/docs/3.12", "/docs/3.12/intro.html", "/docs/3.12/"),
        ("/docs/index.php?page=a/b", "/", "/docs/"),
    ],
)
def test_a_seed_stands_for_its_folder(seed, link, root):
    assert page_root(Page(HOST + seed, links=[Link(HOST + link)])) == HOST + root
    assert seed_root(HOST + seed).startswith(HOST + root)


def test_a_feed_stands_for_the_folder_of_its_pages():
    listed = [f"{HOST}/blog/one/", f"{HOST}/blog/other", "http://b.example/x"]
    assert listing_root(f"{HOST}/feed/", listed) == f"{HOST}/blog/"


def test_a_root_covers_www_and_https_but_no_other_host_or_folder():
    scope = Scope(deny=["/docs/old"])
    scope.add_roots([f"{HOST}/docs/"])
    assert scope.admits("https://www.a.example/docs/a") and scope.admits(f"{HOST}/docs")
    for url in (
        f"{HOST}/docs2/",
        f"{HOST}/docs/old/a",
        f"{HOST}:81/docs/",
        "http://b.a.example/docs/",
    ):
        assert not scope.admits(url)


@pytest.mark.parametrize("are_copies", [True, False])
def test_spellings_are_alike_only_where_the_site_shows_it(are_copies):
    spellings = Spellings([f"{HOST}/c/"])
    for name in "ab":
        assert spellings.known_as(f"{HOST}/c.html") is None
        spellings.add(f"{HOST}/{name}/", Page("", name))
        spellings.add(f"{HOST}/{name}.html", Page("", name if are_copies else "other"))
    assert spellings.known_as(f"{HOST}/c.html") == (f"{HOST}/c/" if are_copies else None)


def test_a_move_to_https_is_learnt():
    spellings = Spellings()
    for name in "ab":
        spellings.add_redirect(f"{HOST}/{name}", f"https://www.a.example/{name}/")
    assert spellings.usual(f"{HOST}/c?x=1") == "https://www.a.example/c/?x=1"


def test_one_redirect_shows_a_habit_until_pages_speak_against_it():
    spellings = Spellings()
    spellings.add_redirect(f"{HOST}/a", f"{HOST}/a/")
    assert spellings.usual(f"{HOST}/d") == f"{HOST}/d/"
    for name in "bc":
        spellings.add(f"{HOST}/{name}", Page("", name))
    assert spellings.usual(f"{HOST}/d") == f"{HOST}/d"


@pytest.mark.parametrize(
    ("present", "requests"),
    [((), 7), (("old/16",), 41), (("new/1", "new/2"), 41)],
    ids=["none", "a late one", "in another folder"],
)
def test_documents_are_left_only_if_all_samples_are_missing(present, requests):
    urls = [f"{HOST}/{name}/{n}.pdf" for name in ("old", "new") for n in range(1, 21)]
    pages = {f"{HOST}/": Page(f"{HOST}/", blocks=["Papers"], links=list(map(Link, urls)))}
    pages |= {(url := f"{HOST}/{name}.pdf"): Page(url, blocks=[name]) for name in present}
    frontier = SqliteFrontier.in_memory()
    steering = SiteSteering(frontier, ContentScorer(), SitePolicy(Topic("")), scope=Scope())
    steering.seed([f"{HOST}/"])
    assert {arrival.url for arrival in replay(Web(pages, {}), steering)} == set(pages)
    assert frontier.spent() == requests
