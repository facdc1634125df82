"""What the default method knows of a link before it has learnt anything, and of a site later."""

from collections import Counter
from dataclasses import replace

import pytest

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.steering.adaptive.hints import Origin, unpack
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.adaptive.shapes import is_next_page, listing_of, url_template
from genrecrawl.steering.adaptive.skipping import LinkFilter
from genrecrawl.steering.adaptive.url_kind import url_kind_probabilities
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.policy import Step
from genrecrawl.steering.scope import Scope
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic
from tests.support.pages import read_page

SOUPS = Topic("soups", content=("soup",), kind=("recipe",))
SITE = "http://a.test"


def priorities(topic, links, origin=None):
    policy = AdaptivePolicy(topic)
    return policy.priorities(policy.reader.hints(links, origin or Origin("http://list.test/")))


@pytest.mark.parametrize(
    ("topic", "better", "worse"),
    [
        (SOUPS, "http://b.com/garlic-butter-shrimp-pasta/", "http://b.com/threads/tyres.4412/"),
        (SOUPS, "http://b.com/recipes/leek-soup", "http://b.com/recipes/leek-pie"),
        (SOUPS, "http://b.com/recipes/leek-soup", "http://b.com/threads/leek-soup.12/"),
        (SOUPS, "http://b.com/en/recipes/4711", "http://b.com/fr/recipes/4711"),
        (replace(SOUPS, language="pl"), "http://b.pl/przepis/4711", "http://b.it/przepis/4711"),
        (replace(SOUPS, kind=("job",)), "http://b.com/jobs/81-cook", "http://b.com/blog/81-cook"),
        (
            Topic("suppen", content=("kürbis",), language="de", kind=("recipe",)),
            "http://b.de/rezepte/kuerbissuppe",
            "http://b.de/rezepte/zwiebelsuppe",
        ),
    ],
)
@pytest.mark.parametrize("origin", [None, Origin("a query", hit=1)], ids=["link", "hit"])
def test_a_url_tells_its_kind_language_and_subject(topic, better, worse, origin):
    first, second = priorities(topic, [Link(better), Link(worse)], origin)
    assert first > second


def test_a_link_in_the_content_beats_the_same_in_the_frame():
    link = Link(f"{SITE}/leek-pie")
    content, frame = priorities(SOUPS, [link, link._replace(in_frame=True)])
    assert content > frame


def test_a_url_is_judged_the_same_in_any_batch():
    urls = ["http://b.com/", "https://www.b.com/recipes/pie", "http://b.com/?p=" + "7" * 900]
    alone = [url_kind_probabilities([url], ["recipe"])[0, 0] for url in urls]
    assert url_kind_probabilities(urls, ["recipe"])[0] == pytest.approx(alone, rel=1e-4)


def test_a_hint_of_the_first_release_keeps_its_features():
    [hint] = AdaptivePolicy(SOUPS).reader.hints([Link(f"{SITE}/x/soup", "Soup")], Origin(SITE))
    old, padded = unpack([hint[:64]]), unpack([hint[:64].ljust(len(hint), b"\0")])
    assert (old.slots == padded.slots).all()
    assert old.values.sum() == padded.values.sum() > 10


def test_the_frame_is_told_from_the_content():
    markup = (
        b"<header><a href=/a>a</a><a href=/both>b</a></header><main><article><header>"
        b"<a href=/title>t</a></header><a href=/both>b</a></article></main>"
        b"<div id=footer><ul><li><a href=/z>z</a></ul></div>"
    )
    links = read_page(f"{SITE}/", markup, {"content-type": "text/html"}).links
    assert [link.url for link in links if link.in_frame] == [f"{SITE}/a", f"{SITE}/z"]
    assert len(links) == 4


def test_pages_of_one_sort_share_a_template():
    paths = "/recipes/leek-and-pea-soup/", "/recipes/a-plain-pie", "/tag/one-pot-meals", "/?p=1"
    soup, pie, tag, post = (url_template(SITE + path) for path in paths)
    assert soup == pie != tag != post == url_template(f"{SITE}/?p=22")


@pytest.mark.parametrize(
    ("page", "link", "anchor", "is_next"),
    [
        ("/tag/x/", "/tag/x/page/2/", "", True),
        ("/tag/x/page/2/", "/tag/x/page/3/", "", True),
        ("/shop?page=2", "/shop?page=3", "", True),
        ("/shop", "/shop?after=abc", "Next »", True),
        ("/tag/x/", "/tag/y/page/2/", "2", False),
        ("/", "/?p=12", "Next week's soup", False),
    ],
)
def test_next_pages(page, link, anchor, is_next):
    assert is_next_page(SITE + link, anchor, listing_of(SITE + page)) == is_next


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://www.facebook.com/sharer/sharer.php?u=http://a.test/", "button"),
        ("https://reddit.com/submit?url=https%3A%2F%2Fa.test", "button"),
        ("https://www.pinterest.co.uk/cook/", "platform"),
        ("https://www.amazon.com/dp/B01", None),
        ("https://www.xbox.com/", None),
        ("/wp-login.php?redirect_to=x", "login or cart"),
        ("/en/account/login", "login or cart"),
        ("/cart/", "login or cart"),
        ("/docs/auth/login", None),
        ("/cartoons/", None),
        ("/shop/?add-to-cart=5", "button"),
        ("/pie/?replytocom=5", "button"),
        ("/shop/?orderby=price", "sort or filter"),
        ("/shop/?filter_size=2&sort=new", "sort or filter"),
        ("/shop/?filter_dish=soup", None),
        ("/shop/?page=2&sort=new", None),
        ("/sale/?sort=new", None),
        ("/shop/?id=7", None),
        ("/de/shop/", "other language"),
        ("/shop/?lang=fr", "other language"),
        ("http://es.a.test/shop/", "other language"),
        ("/en-gb/shop/", None),
        ("/de/other/", None),
    ],
)
def test_what_is_skipped(url, cause):
    link = Link(SITE + url if url[0] == "/" else url)
    assert LinkFilter(Page(f"{SITE}/shop/", links=[link]), SOUPS).cause(link) == cause


def test_a_declared_translation_is_skipped_unless_its_language_is_wanted():
    markup = b"<link rel=alternate hreflang=de-AT href=/suppe><p>Soup"
    page = read_page(f"{SITE}/soup", markup, {"content-type": "text/html"})
    causes = [
        LinkFilter(page, replace(SOUPS, languages=languages)).cause(Link(f"{SITE}/suppe"))
        for languages in [(), ("en", "de"), ("any",)]
    ]
    assert causes == ["other language", None, None]


@pytest.mark.parametrize(
    ("scope", "expected"),
    [(None, {"platform": 1, "login or cart": 1}), (Scope(["amazon.com"]), {"login or cart": 1})],
)
def test_each_skipped_link_is_counted_once(scope, expected):
    policy, frontier, drops = AdaptivePolicy(SOUPS), SqliteFrontier.in_memory(), Counter()
    policy.attach(scope, lambda cause, count: drops.update({cause: count}))
    urls = "http://www.amazon.com/shop/cook", f"{SITE}/login", f"{SITE}/pie"
    links = [Link(url, in_frame=True) for url in urls]
    for url in f"{SITE}/1", f"{SITE}/2":
        policy.follow(Step(Candidate(url, 1), Page(url), Score(0), links=links), frontier)
    assert drops == expected
    assert frontier.queued() == len(links) - len(expected)


def test_a_kind_that_the_model_of_urls_does_not_know_is_told_by_its_words():
    topic = Topic("talks", genre=("interview",), kind=("interview",))
    named, other = priorities(topic, [Link(f"{SITE}/interview-1"), Link(f"{SITE}/weather-1")])
    assert named > other
