"""Floors under the choice of links on a few real sites. The network has learnt from them."""

from dataclasses import replace

import pytest

from benchmarks import episodes
from benchmarks.cases import listed
from benchmarks.common import WEBS
from benchmarks.links import share_fetched, whole_site
from genrecrawl.page.record import Page
from genrecrawl.warc.reader import WarcReader

HOSTS = ("eclipse-iot.example", "btcpay.example", "karej.example", "sfdevs.example")


@pytest.fixture(scope="module", autouse=True)
def few_sites(shared):
    pages, visits = {}, {}
    with (WEBS / "sites" / "web.warc.gz").open("rb") as archive:
        for capture in WarcReader(archive).responses():
            if capture.url.split("/")[2] in HOSTS:
                visit, page = capture.read()
                visits[visit.url] = replace(visit, body=b"")
                pages |= {page.url: page} if isinstance(page, Page) else {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(episodes, "stored_web", lambda name: (pages, visits))
        yield
    episodes.web.cache_clear()


def test_a_fifth_of_the_pages_holds_most_of_the_wanted_ones():
    gold = frozenset(
        url for url in listed("sites", "case-studies")[0] if url.split("/")[2] in HOSTS
    )
    topic = episodes.topic_of(episodes.sentences()["case-studies"])
    seeds = tuple(f"http://{host}/" for host in HOSTS)
    episode = episodes.Episode("", "sites", topic, gold, seeds=seeds, is_confined=True)
    assert share_fetched(episode, episode.steering(budget=66)) >= 0.8


@pytest.mark.parametrize("host", HOSTS[1:])
def test_a_whole_site_is_kept_at_little_more_than_a_request_a_page(host):
    pages, kept, requests = whole_site("sites", host)
    assert pages > 70 and kept >= 0.99 * pages and requests <= 1.15 * kept
