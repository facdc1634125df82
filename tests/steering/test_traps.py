import calendar
import itertools
import json
import random
import re
from collections import deque
from hashlib import md5

import pytest

from genrecrawl.page.document import Document
from genrecrawl.page.fingerprints import fingerprint
from genrecrawl.page.record import Link, Page
from genrecrawl.steering.traps import TrapGuard

SITE = "http://a.example"
TOKENS = (md5(str(n).encode()).hexdigest() for n in itertools.count())


def crawl(site, start, budget=3000, resume_every=None):
    """The paths fetched breadth-first from `site(path) -> (title, text, links)`."""
    guard, queue, known, fetched = TrapGuard(), deque([(start, None)]), {start}, []
    while queue and len(fetched) < budget:
        path, parent = queue.popleft()
        if not guard.admits(SITE + path, parent):
            continue
        fetched.append(path)
        title, text, links = site(path)
        page = Page(SITE + path, title, [text], links=[Link(SITE + link) for link in links])
        guard.observe(page, fingerprint(Document.without_markup(page, {})))
        queue.extend((link, page.url) for link in dict.fromkeys(links) if link not in known)
        known.update(links)
        if resume_every and len(fetched) % resume_every == 0:
            state, guard = json.loads(json.dumps(guard.state())), TrapGuard()
            guard.restore(state)
    return fetched


def numbers(path):
    return [int(number) for number in re.findall(r"\d+", path)]


def prose(seed):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghij", k=6)) for _ in range(12))


def months(path):
    year, month = numbers(path)[:2]
    near = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    days = [f"/x/{year}/{month:02}/{day:02}" for day in range(1, 29)]
    name = f"{calendar.month_name[month]} {year}"
    return name, f"Nothing planned in {name}", [*(f"/x/{y}/{m + 1:02}" for y, m in near), *days]


def counted_days(path):
    return f"Events, day {numbers(path)[0]}", "Database courses", [f"/t?n={numbers(path)[0] + 1}"]


def growing(path):
    return "Folder", f"You are in {path}", [f"{path}a/", f"{path}more/"]


def growing_query(path):
    return "List", "Nothing here", [f"{path}&k{len(path)}=x"]


def sessions(path):
    name, token = path[1], next(TOKENS)
    return name, f"{prose(name)} {token}", [f"/{other}?zq={token[:10]}" for other in "abcdefgh"]


def sessions_in_path(path):
    token = next(TOKENS)
    return path[-1], prose(path[-1]), [f"/s/{token}/{other}" for other in "abcdefgh"]


def facets(path):
    chosen = set(path.partition("?")[2].split("&")) - {""}
    options = [f"{name}={value}" for name in "abcde" for value in ("red", "big", "new")]
    links = ["/shop?" + "&".join(sorted(chosen | {option})) for option in options]
    return "Shop", f"{len(path)} products for {' '.join(sorted(chosen))}", links


def empty_pages(path):
    return "Results", "No more results", [f"/list?page={numbers(path)[0] + 1}"]


@pytest.mark.parametrize(
    ("site", "start", "most"),
    [
        (months, "/x/2024/05", 60),
        (counted_days, "/t?n=1", 20),
        (growing, "/", 40),
        (growing_query, "/l?a=1", 20),
        (sessions, "/a", 30),
        (sessions_in_path, "/a", 30),
        (facets, "/shop", 70),
        (empty_pages, "/list?page=1", 40),
    ],
)
def test_a_trap_ends_soon(site, start, most):
    assert len(crawl(site, start)) <= most


@pytest.mark.parametrize("site", [sessions, sessions_in_path])
def test_every_page_behind_session_ids_is_fetched(site):
    assert {site(path)[0] for path in crawl(site, "/a")} == set("abcdefgh")


def test_a_calendar_that_invents_events_ends_in_the_future():
    def site(path):
        year, month = numbers(path)
        return "Plans", prose(path), [f"/calendar/{year + month // 12}/{month % 12 + 1:02}"]

    assert len(crawl(site, "/calendar/2090/01")) < 20


def test_evidence_survives_a_resume():
    assert len(crawl(empty_pages, "/list?page=1", resume_every=100)) <= 40
    assert len(crawl(counted_days, "/t?n=1", resume_every=17)) < 20


@pytest.mark.parametrize(
    "pattern", ["/page/{}", "/?id={}", "/v?id={}&lang=en", "/a/b/c/d/item-{:09}.html"]
)
@pytest.mark.parametrize("title", ["Site", "Page {}"])
def test_numbered_pages_that_differ_in_numbers_alone_are_all_fetched(pattern, title):
    def site(path):
        n = numbers(path)[0]
        onward = [pattern.format(m) for m in (2 * n, 2 * n + 1) if m <= 1200]
        return title.format(n), f"This is page {n}", onward

    assert len(crawl(site, pattern.format(1))) == 1200


@pytest.mark.parametrize("pattern", ["/page/{}", "/day/{}", "/list?sort=new&page={}"])
def test_a_long_chain_with_real_content_is_never_cut(pattern):
    def site(path):
        return "Blog", prose(path), [pattern.format(numbers(path)[0] + 1)]

    assert len(crawl(site, pattern.format(1), budget=1500)) == 1500


def test_what_a_real_page_links_to_is_fetched_however_dull():
    dull = [f"/2020/03/{n}" for n in range(100)] + [f"/doc?id={next(TOKENS)}" for _ in range(100)]
    fetched = crawl(lambda path: ("Index", "", dull) if path == "/" else ("Log in", "", []), "/")
    assert len(fetched) == 201
