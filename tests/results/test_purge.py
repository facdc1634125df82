import json

import pytest

from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.scope import PURGED_URL
from genrecrawl.store import schema
from genrecrawl.store.history import History
from genrecrawl.store.packing import compress, decompress
from genrecrawl.store.run import Run
from genrecrawl.store.searches import SearchCache
from tests.support import processes
from tests.support.crawls import recipe
from tests.support.sites import html, redirect

SECRET = "zanzibar"
A, B = "http://a.example", "http://b.example"


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


def all_values(folder):
    """What `all_bytes` cannot see, being compressed."""
    with Run.open(folder) as run:
        tables = run.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = (row for (table,) in tables for row in run.db.execute(f"SELECT * FROM {table}"))
        blobs = [value for row in rows for value in row if isinstance(value, bytes)]
    return b"".join(decompress(blob) for blob in blobs if blob.startswith(compress(b"")[:4]))


def urls(path):
    with Run.open(path) as run:
        return set(run.page_urls())


def test_a_site_leaves_no_byte_and_never_returns(serve, crawl, command, scrapy):
    gone = serve({"/": recipe(SECRET, ["/two"]), "/two": recipe(f"{SECRET}2")})
    later = recipe("later", [gone.url("/new"), gone.url("/two")])
    kept = serve({"/": recipe("rye", [gone.url("/two")]), "/later": later})
    crawl(gone, kept)
    bodies = [compress(gone.routes["/"].encode())]
    gone.routes["/"] = recipe(f"{SECRET}changed")
    bodies.append(compress(gone.routes["/"].encode()))
    monitor = processes.crawl_arguments("monitor", run=crawl.path, due=0)
    assert scrapy(*monitor).returncode == 0
    assert command("cluster", crawl.path, "-k", 2).returncode == 0
    with Run.open(crawl.path) as reader:  # while it is open, closing does not clear the log
        hits = [Hit(gone.url(), SECRET, f"{SECRET} snippet"), Hit(kept.url(), "Rye", "")]
        SearchCache(reader).put("service", Query("bread"), hits)
        SearchCache(reader).put("service", Query(f"bread {SECRET}"), hits[1:])
        reader.set_labels({gone.url(): True})
        assert len(History(reader).changes()) == 1
        traces = [SECRET.encode(), *(body[20:60].lower() for body in bodies)]
        assert all(trace in all_bytes(crawl.path) for trace in traces)
        done = command("purge", crawl.path, gone.host, "--json")
        assert json.loads(done.stdout)["pages"] == 2
        assert not any(trace in all_bytes(crawl.path) for trace in traces)
        assert gone.host.encode() not in all_bytes(crawl.path) + all_values(crawl.path)
        assert SearchCache(reader).answers() == {Query("bread"): hits[1:]}
        assert (History(reader).changes(), reader.labels()) == ([], {})
    gone.log.clear()
    crawl(gone, kept.url("/later"))
    assert scrapy(*monitor).returncode == 0
    assert gone.log == []
    assert {row["url"] for row in crawl.results(True)} == {kept.url(), kept.url("/later")}
    assert command("report", crawl.path, "-o", crawl.folder / "r.html").returncode == 0


def test_no_url_of_a_page_stays_and_it_is_not_fetched_again(serve, crawl, command):
    site = serve({f"/{SECRET}": recipe("rye"), f"/{SECRET}-1": redirect(f"/{SECRET}-2")})
    gone = site.url(f"/{SECRET}")
    mentions = f'<link rel=canonical href="{gone}"><p>See ({gone}). <script>"{gone}"</script>'
    site.routes |= {
        f"/{SECRET}-2": redirect(gone),
        "/": recipe("wheat", [SECRET, f"/{SECRET}-1", "/spelt"]) + mentions,
        "/spelt": recipe("spelt", [f"{gone}#top"]),
        "/later": recipe("later", [gone, f"/{SECRET}-1"]),
    }
    crawl(site, gone)
    (crawl.path / "crawl.log").write_text(f"Crawled <GET {gone}> (referer: {site.url()})\n")
    (crawl.path / "seeds.txt").write_text(f"{site.host}/{SECRET}\n{site.url()}")
    (crawl.path / "notes.md").write_text("mine")
    assert "notes.md" in command("purge", crawl.path, gone).stdout
    assert SECRET.encode() not in all_bytes(crawl.path) + all_values(crawl.path)
    assert site.url() in (crawl.path / "crawl.log").read_text()
    with Run.open(crawl.path) as run:
        assert [link.url for link in run.page(site.url()).links] == [site.url("/spelt")]
    site.log.clear()
    crawl(site.url("/later"))
    assert [seen.path for seen in site.log if "." not in seen.path] == ["/later"]


def test_an_allow_list_that_loses_its_host_allows_no_more(make_run, command):
    path = make_run(PAGES)
    with Run.open(path) as run:
        run.put("arguments", {"allow": "a.example", "deny": "a.example/x,b.example"})
    command("purge", path, "a.example")
    with Run.open(path) as run:
        stored = run.get("arguments")
    assert stored == {"allow": PURGED_URL, "deny": f"{PURGED_URL},b.example"}
    assert b"a.example" not in all_bytes(path)


def test_a_home_page_does_not_stand_for_its_host(make_run, command):
    below = f'<base href="{A}/">' + recipe("rye", ["y"])
    path, rules = make_run({f"{A}/": recipe("oat"), f"{A}/x/z": below}), {"deny": f"{A}/"}
    with Run.open(path) as run:
        run.put("arguments", rules)
        run.set_dropped("a.example", True)
    command("purge", path, f"{A}/")
    with Run.open(path) as run:
        assert (run.get("arguments"), run.dropped_hosts()) == (rules, {"a.example"})
        assert run.visit(f"{A}/x/z").body == below.encode()


PAGES = {
    url: recipe(f"name{letter}")
    for url, letter in zip(
        [f"{A}/", f"{A}/x", f"{A}/x/y", f"{A}/xy", "http://www.a.example/", f"{B}/x"],
        "abcdef",
        strict=True,
    )
}


@pytest.mark.parametrize(
    ("target", "count"),
    [
        ("A.example", 5),
        ("https://a.example", 5),
        ("*.a.example", 5),
        ("www.a.example", 1),
        ("http://a.example/", 1),
        ("https://a.example/x#top", 1),
        (" a.example/x ", 1),
        ("a.example/x/*", 2),
        ("other.example", 0),
    ],
)
def test_a_target_is_a_host_a_page_or_a_prefix(make_run, command, target, count):
    run = make_run(PAGES)
    done = command("purge", run, target)
    assert len(urls(run)) == len(PAGES) - count
    assert ("held no page" in done.stdout) == (count == 0)


@pytest.mark.parametrize("target", ["example", "*", "", "ftp://a.example/", "a.example,b.example"])
def test_an_unclear_target_removes_nothing(make_run, command, target):
    run = make_run(PAGES)
    done = command("purge", run, "b.example", target)
    assert (done.returncode, urls(run)) == (2, set(PAGES))


def test_copies_on_the_same_site_go_too_and_others_are_named(make_run, command):
    run = make_run(PAGES | dict.fromkeys([f"{A}/copy", f"{B}/copy"], PAGES[f"{A}/x"]))
    assert f"{B}/copy" in command("purge", run, f"{A}/x").stdout
    assert urls(run) == {*PAGES, f"{B}/copy"} - {f"{A}/x"}


def test_merging_does_not_bring_pages_back(make_run, command, tmp_path):
    pages = {f"{A}/": html("text", title=SECRET), f"{B}/": html("other")}
    one, other = make_run(pages, name="one"), make_run(pages, name="other")
    command("purge", one, "a.example")
    assert command("merge", one, other, "-o", tmp_path / "both").returncode == 0
    assert urls(tmp_path / "both") == {f"{B}/"}
    assert SECRET.encode() not in all_bytes(tmp_path / "both")


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_an_example_page_goes_from_the_topic_too(serve, scrapy, command, tmp_path, method):
    example = serve({"/": recipe("rye").replace("<p>", f"<p>Once in {SECRET} we met. ")})
    site = serve({"/": recipe("rye") + "wheat"})
    words = processes.crawl_arguments(
        "examples", run="run", examples=example.url(), seeds=site.url(), method=method
    )
    assert scrapy(*words).returncode == 0
    assert command("purge", tmp_path / "run", example.host).returncode == 0
    assert f"once in {SECRET}".encode() not in all_bytes(tmp_path / "run")
    assert command("export", tmp_path / "run", "--all", "-o", tmp_path / "a.csv").returncode == 0


def test_a_crawl_or_a_reader_in_the_way_is_named(make_run, command, monkeypatch):
    run = make_run(PAGES)
    with Run.lock(run):
        assert "Another process is crawling" in command("purge", run, "a.example").stderr
    monkeypatch.setattr(schema, "BUSY_SECONDS", 0.01)
    with Run.open(run) as reader, reader.transaction(write=False):
        reader.page_count()
        assert "purge again" in command("purge", run, "a.example").stderr
    assert command("purge", run, "a.example").returncode == 0
