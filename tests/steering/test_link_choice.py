"""What the default method knows of a link before it has learnt anything, and of a site later."""

from collections import Counter
from dataclasses import replace

import pytest

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.steering.adaptive.hints import Origin
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.adaptive.shapes import is_next_page, listing_of
from genrecrawl.steering.adaptive.skipping import LinkFilter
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
    return policy.priorities(policy.reader.hints([(origin or Origin("http://list.test/"), links)]))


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


def test_a_link_is_judged_the_same_whatever_was_read_before():
    links, origin = [Link(f"{SITE}/x/soup", "Soup qxzqxz"), Link(f"{SITE}/", "")], Origin(SITE)
    fresh, used = AdaptivePolicy(SOUPS).reader, AdaptivePolicy(SOUPS).reader
    used.hints([(origin, [Link(f"{SITE}/{n:x}z", f"w{n:o}") for n in range(3000)])])
    assert fresh.hints([(origin, links)]).tobytes() == used.hints([(origin, links)]).tobytes()


def test_a_link_without_a_hint_is_ranked_by_its_url():
    policy = AdaptivePolicy(SOUPS)
    links = [(f"{SITE}/recipes/{name}", 0.1, b"") for name in ("soup", "pie")]
    soup, pie = policy.priorities(policy.hints_of(links))
    assert soup > pie


def test_the_frame_is_told_from_the_content():
    markup = (
        b"<header><a href=/a>a</a><a href=/both>b</a></header><main><article><header>"
        b"<a href=/title>t</a></header><a href=/both>b</a></article></main>"
        b"<div id=footer><ul><li><a href=/z>z</a></ul></div>"
    )
    links = read_page(f"{SITE}/", markup, {"content-type": "text/html"}).links
    assert [link.url for link in links if link.in_frame] == [f"{SITE}/a", f"{SITE}/z"]
    assert len(links) == 4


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


def test_a_kind_is_told_by_its_words():
    topic = Topic("talks", genre=("interview",), kind=("interview",))
    named, other = priorities(topic, [Link(f"{SITE}/interview-1"), Link(f"{SITE}/weather-1")])
    assert named > other


def test_a_word_of_the_sentence_that_the_topic_lacks_still_counts():
    topic = Topic("", kind=("biography",), exclude=("actors",))
    links = [Link(f"{SITE}/{name}/") for name in ("painters", "actors", "page")]
    said = priorities(replace(topic, want="Pages with a biography of painters, not actors"), links)
    painters, *others = said / priorities(topic, links)
    assert painters > 1.5 * max(others)


def test_among_the_users_hosts_one_with_many_results_makes_room():
    def ratio(scope):
        policy, frontier = AdaptivePolicy(SOUPS), SqliteFrontier.in_memory()
        for url in (f"{SITE}/{number}" for number in range(40)):
            policy.follow(Step(Candidate(url, 0.5), Page(url, "Soup"), Score(1, 1, 1)), frontier)
        policy.attach(scope, lambda cause, count: None)
        hints = policy.reader.hints([(Origin(""), [Link(f"{SITE}/41"), Link("http://b.test/1")])])
        crowded, fresh = policy.priorities(hints)
        return crowded / fresh

    assert ratio(Scope(["a.test", "b.test"])) < ratio(None) / 2
