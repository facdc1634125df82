import re
from urllib.request import ProxyHandler, build_opener

import pytest

from benchmarks.blog_site import ORIGIN, PERMALINKS, BlogSite
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.sitemaps import read_sitemap


@pytest.mark.parametrize("permalinks", PERMALINKS)
def test_links_reach_every_post_and_none_is_dead(permalinks):
    site = BlogSite(150, 8, permalinks=permalinks)
    seen, queue = {f"{ORIGIN}/"}, [f"{ORIGIN}/"]
    for url in queue:
        status, content_type, body = site.respond(url)
        assert status == 200, url
        links = parse_page(url, body, {"content-type": content_type}).links
        new = {link.url for link in links if link.url.startswith(ORIGIN)} - seen
        seen |= new
        queue += new
    assert len(site.wanted) == 8
    assert {ORIGIN + path for path in site.posts} <= seen


def test_new_posts_show_in_the_feed_and_the_sitemap():
    site = BlogSite(150, 8)
    new = site.publish(3, others=5)
    with site.served() as proxy:
        feed = build_opener(ProxyHandler({"http": proxy})).open(f"{ORIGIN}/feed/").read().decode()
    assert len(new) == 3
    assert set(new) <= set(re.findall("<link>(.*?)</link>", feed)[:8])
    index = f"{ORIGIN}/sitemap.xml"
    posts = next(iter(read_sitemap(site.respond(index).body, index).sitemaps))
    assert site.wanted <= set(read_sitemap(site.respond(posts).body, posts)[0])
