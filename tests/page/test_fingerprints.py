import random

import pytest

from genrecrawl.page.document import Document
from genrecrawl.page.fingerprints import fingerprint, group_duplicates
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.store.run import Run


def prose(seed, words):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghij", k=6)) for _ in range(words))


def groups(*pages):
    return group_duplicates(
        (page.url, fingerprint(Document.without_markup(page, {}))) for page in pages
    )


@pytest.mark.parametrize(
    ("words", "one", "other"),
    [
        (3, "", ""),
        (40, "Visitor 1041, 2024-05-01 10:11:12", "Visitor 1042, 2024-06-02 11:30:59"),
        (80, "Printed on Monday 3 March", "Printed on Friday 7 April"),
        (200, "Buy our fine shoes today at half the price", "Fly south this winter for less"),
    ],
)
def test_copies_point_to_the_first(words, one, other):
    pages = [
        Page(url, "Title", [f"{prose(0, words)} {extra}"])
        for url, extra in [("a", one), ("b", other), ("c", other)]
    ]
    assert groups(*pages) == {"b": "a", "c": "a"}


def test_pages_that_share_a_long_menu_or_footer_stay_apart():
    menu = "".join(f"<li><a href=/{n}>{prose(n, 2)}</a>" for n in range(300))
    pages = [
        parse_page(f"http://a.test/{n}", f"{menu}<p>{prose(-n, 8)}".encode(), {}) for n in (1, 2)
    ]
    assert not group_duplicates((page.url, fingerprint(page)) for page in pages)
    assert not groups(*(Page(f"{n}", "Site", [prose(0, 600), prose(n, 40)]) for n in range(1, 50)))


def test_titles_numbers_and_emptiness_do_not_make_copies():
    assert not groups(*(Page(f"{n}", f"Course {n}", [prose(0, 200)]) for n in range(3)))
    assert not groups(*(Page(f"{n}", "Item", [f"This is item {n}"]) for n in range(3)))
    tables = [[prose(0, 50), *map(str, range(start, start + 50))] for start in (100, 200)]
    assert not groups(Page("a", "Results", tables[0]), Page("b", "Results", tables[1]))
    assert not groups(Page("a"), Page("b"))


def test_a_copy_is_found_among_thousands_with_its_title():
    pages = [Page(f"{n}", "Site", [prose(n, 60)]) for n in range(2000)]
    assert groups(*pages, Page("copy", "Site", [prose(1500, 60), "Hits: 17"])) == {"copy": "1500"}


def test_a_fingerprint_of_another_version_is_ignored():
    assert group_duplicates([("a", b"old"), ("b", b"old")]) == {}


def test_the_manuals_have_few_copies_and_no_sql_command_is_one(manuals_run):
    with Run.open(manuals_run) as run:
        rows = run.db.execute("SELECT url, fingerprint FROM pages JOIN visits USING (id)")
        copies = group_duplicates(rows)
    assert len(copies) < 20
    assert not [url for url in copies if "/sql-" in url]
