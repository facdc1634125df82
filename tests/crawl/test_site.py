"""`crawl site` against loopback sites."""

import json

import pytest

from genrecrawl.api import read_results
from genrecrawl.results.explain import explain
from genrecrawl.store.run import Run
from tests.support import processes
from tests.support.sites import Reply, Site, html, redirect


def page(name, links=(), **parts):
    words = " ".join(f"{name}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    return html(f"All about {name}. {words}", links, title=name, **parts)


def plain(body):
    return Reply(body, headers={"Content-Type": "text/plain"})


def sitemap(*urls, root="urlset", tag="url"):
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return Reply(f"<{root}>{entries}</{root}>", headers={"Content-Type": "application/xml"})


@pytest.fixture
def site():
    server = Site({})
    yield server
    server.close()


@pytest.fixture
def run(tmp_path):
    def command(*words, status=0):
        ended = processes.finish(processes.start(*words, cwd=tmp_path))
        assert ended.returncode == status, ended.stderr
        return ended.stdout + ended.stderr

    def crawl(spider="site", status=0, **arguments):
        words = processes.crawl_arguments(spider, {}, run=tmp_path / "run", **arguments)
        return command(*words, status=status)

    def kept():
        with Run.open(tmp_path / "run") as stored:
            return {"/" + row["url"].split("/", 3)[3] for row in read_results(stored.path)}

    command.crawl, command.kept = crawl, kept
    return command


def test_a_folder_is_taken_whole_exported_and_kept_fresh(site, run, tmp_path):
    links = ["a.html", "copy.html", "hidden.html", "empty.html", "gone.html", "/blog/", "?sort=new"]
    links += ["a.py", "b.py", "c.py", "d.py", "e.py", "f.py", "g.py"]
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    site.routes |= {
        "/robots.txt": plain(f"Sitemap: {site.url('/index.xml')}"),
        "/index.xml": sitemap(site.url("/pages.xml"), root="sitemapindex", tag="sitemap"),
        "/pages.xml": sitemap(site.url("/docs/mapped.html"), site.url("/blog/post")),
        "/feed.xml": Reply("<rss><item><link>/docs/fed.html</link></item></rss>"),
        "/llms.txt": page("catchall"),
        "/docs/llms.txt": plain("- [A](a.html.md): html\n- [Only here](listed.md)"),
        "/start": redirect("/docs/intro"),
        "/docs/intro": page("intro", ["./"]),
        "/docs/": page("home", links, head=feed),
        "/docs/copy.html": page("a"),
        "/docs/hidden.html": page("hidden", head='<meta name="robots" content="noindex">'),
        **{f"/docs/{name}.py": plain(f"print({name})") for name in "abcdefg"},
        "/docs/empty.html": html(),
        "/docs/listed.md": plain("# Listed\n\nOnly in llms.txt."),
        **{f"/docs/{name}.html": page(name) for name in ("a", "mapped", "fed")},
    }
    told = run.crawl(seeds=site.url("/start"))
    names = "", "intro", "a.html", "mapped.html", "fed.html", "listed.md"
    assert run.kept() == (first := {f"/docs/{name}" for name in names})
    assert not [path for path in site.paths if path.startswith("/blog") or "html.md" in path]
    for words in (
        *("1 merged as copies", "1 marked noindex", "1 without text", "HTTP 404 (1)"),
        *("of data or code", "a download ("),
        *("outside the seeds' folders (1)", "sort or filter (1)", "The site is complete"),
    ):
        assert words in told
    with Run.open(tmp_path / "run") as stored:
        assert explain(stored, site.url("/blog/"))["detail"] == "outside the seeds' folders"
        assert explain(stored, site.url("/docs/a.html.md"))["url"] == site.url("/docs/a.html")
        assert explain(stored, site.url("/docs/empty.html"))["reasons"] == ["A page without text."]
    run("export", "run", "-o", "pages/")
    assert len(list((tmp_path / "pages").rglob("*.md"))) == len(first)
    run("report", "run", "-o", "report.html")
    assert "The site is complete" in (tmp_path / "report.html").read_text()

    site.routes |= {
        "/docs/": page("home", [*links, "new.html", "/blog/new"], head=feed),
        "/docs/new.html": page("new", ["newer.html"]),
        "/docs/newer.html": page("newer"),
        "/docs/llms.txt": plain("- [New](new.html.md)"),
        "/docs/new.html.md": plain("# New"),
    }
    run.crawl("monitor")
    assert run.kept() == first | {"/docs/new.html", "/docs/newer.html"}
    assert "/blog/new" not in site.paths
    run("export", "run", "--changed-since", "2001-01-01", "-o", "new.jsonl")
    rows = map(json.loads, (tmp_path / "new.jsonl").read_text().splitlines())
    assert {row["change"] for row in rows} == {"added"}


def test_a_spent_budget_is_told_and_habitual_redirects_cost_little(site, run):
    names = [f"part{letter}" for letter in "abcdefghijklmnopqrst"]
    site.routes["/"] = page("home", [f"/{name}" for name in (*names, "odd")])
    site.routes["/odd"] = page("odd")
    for name in names:
        site.routes[f"/{name}"] = redirect(f"/{name}/", 301)
        site.routes[f"/{name}/"] = page(name)
    told = run.crawl(seeds=site.url(), max_pages=5)
    assert "The site is incomplete" in told and "crawl site -a run=" in told
    assert "The site is complete" in run.crawl(max_pages=100)
    assert run.kept() == {"/", "/odd", *(f"/{name}/" for name in names)}
    assert len(site.paths) <= 30


def test_seeds_without_a_topic_are_sent_to_crawl_site(site, run):
    assert "crawl site" in run.crawl("genre", seeds=site.url(), status=2)
    assert "-a seeds=" in run.crawl(status=2)
