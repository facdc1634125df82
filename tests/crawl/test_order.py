"""The published order of visits, on sites small enough to follow on paper."""

import json

from tests.support.crawls import ONE_AT_A_TIME, recipe
from tests.support.sites import html

WEAK = "recipe bread"  # 0.7 / sqrt(2) = 0.495; a `recipe` page scores nearly 0.7


def test_a_boosted_sibling_overtakes_older_links(serve, crawl):
    site = serve(
        {
            "/": html("", ["/a", "/b", "/c"]),
            "/a": html("", ["/good", "/sibling"]),
            "/b": html("", ["/old1", "/old2"]),
            "/c": html("", ["/good", "/half-sibling"]),
            "/good": recipe("good", ["/child"]),
            "*": html("nothing"),
        }
    )
    crawl(site, method="classic", threshold=0.4, settings=ONE_AT_A_TIME)
    # Breadth-first until /good, whose parents are /a and /c. Its own link enters at 0.
    assert site.paths == [
        *("/", "/a", "/b", "/c", "/good"),
        *("/sibling", "/half-sibling", "/old1", "/old2", "/child"),
    ]


def test_the_higher_boost_goes_first_and_a_lower_one_takes_nothing_back(serve, crawl):
    site = serve(
        {
            "/": html("", ["/p", "/q", "/r"]),
            "/p": html("", ["/good", "/weak", "/shared"]),
            "/q": html("", ["/old", "/weak", "/low"]),
            "/r": html("", ["/high", "/good"]),
            "/good": recipe("good"),
            "/weak": html(WEAK),
            "*": html("nothing"),
        }
    )
    crawl(site, method="classic", threshold=0.4, settings=ONE_AT_A_TIME)
    # /good lifts /weak, /shared and /high over the older /old; /weak then lifts /old and /low less.
    assert site.paths[4:] == ["/good", "/weak", "/shared", "/high", "/old", "/low"]


def test_all_seeds_are_scored_before_the_threshold_is_set(serve, crawl, tmp_path):
    site = serve(
        {
            "/hub": html("recipe", ["/old"]),
            "/list": html("", ["/good", "/sibling"]),
            "/good": recipe("good"),
            "/other": recipe("other"),
            "*": html("nothing"),
        }
    )
    seeds = [site.url(path) for path in ("/hub", "/list", "/good", "/other")]
    crawl(*seeds, method="classic", settings=ONE_AT_A_TIME, extra=["-O", "found.jsonl"])
    assert site.paths == ["/hub", "/list", "/good", "/other", "/sibling", "/old"]
    feed = [json.loads(line) for line in (tmp_path / "found.jsonl").read_text().splitlines()]
    assert sorted(row["url"] for row in feed) == seeds[2:]
    assert all("Knead the bread" in row["text"] for row in feed)


def test_the_only_good_link_is_fetched_first_though_it_is_last_of_500(serve, crawl):
    links = [(f"/page{number}", "more") for number in range(499)] + [("/x", "bread recipe")]
    for name, choices in ("a", {}), ("b", {"method": "classic", "policy": "link-context"}):
        site = serve({"/": html("Index", links), "*": html("nothing")})
        crawl(site, run=name, max_pages=2, **choices)
        assert site.paths == ["/", "/x"]
