import json
from itertools import pairwise

from tests.support.crawls import recipe
from tests.support.sites import Reply, html, redirect

TDMREP = "/.well-known/tdmrep.json"
RULES = json.dumps([{"location": "/p0", "tdm-reservation": 1}])
ROBOTS = "User-agent: *\nContent-Signal: /p1 ai-train=no\n\nUser-agent: GPTBot\nDisallow: /p2"


def asked(site):
    return [seen.path for seen in site.log].count(TDMREP)


def exported(command, run, *flags):
    output = run.parent / "out.jsonl"
    done = command("export", run, "-o", output, *flags)
    assert done.returncode == 0, done.stderr
    return {row["url"]: row["opt_out"] for row in map(json.loads, output.read_text().splitlines())}


def test_what_a_site_reserves_stays_with_its_pages(serve, crawl, command):
    pages = {f"/p{n}": recipe(name) for n, name in enumerate(["rye", "spelt", "oat"])}
    site = serve({"/": recipe("home", pages), "/robots.txt": ROBOTS, TDMREP: RULES, **pages})
    crawl(site, max_pages=4, settings={"DOWNLOAD_DELAY": 0.2})
    assert min(later.time - earlier.time for earlier, later in pairwise(site.log)) >= 0.2
    crawl(site)
    assert (len(site.paths), asked(site)) == (4, 1)
    expected = {
        site.url("/"): [],
        site.url("/p0"): ["tdm-reservation"],
        site.url("/p1"): ["content-signal:ai-train=no"],
        site.url("/p2"): ["robots.txt:GPTBot"],
    }
    assert exported(command, crawl.path, "--all") == expected
    assert exported(command, crawl.path, "--all", "--skip-opt-out") == {site.url("/"): []}
    archive, ingested, merged = (crawl.folder / name for name in ("a.warc.gz", "in", "merged"))
    command("export", crawl.path, "--all", "-o", archive)
    command("ingest", archive, "--run", ingested)
    command("merge", crawl.path, "-o", merged)
    assert exported(command, ingested, "--all") == exported(command, merged, "--all") == expected


def test_only_sites_with_a_result_are_asked_and_only_if_they_allow_it(serve, crawl):
    barren = serve({"/": html("Football scores.")})
    closed = serve({"/": recipe("rye"), "/robots.txt": "User-agent: *\nDisallow: /.well-known/"})
    sloppy = serve({"/": recipe("oat"), TDMREP: redirect("/")})
    moved = serve(
        {"/": recipe("spelt"), TDMREP: redirect("/t.json"), "/t.json": RULES.replace("p0", "")}
    )
    busy = serve({"/": recipe("corn"), TDMREP: Reply(status=503, headers={"Retry-After": 3600})})
    sites = barren, closed, sloppy, moved, busy
    crawl(*sites)
    crawl(*sites)
    assert [asked(site) for site in sites] == [0, 0, 1, 1, 1]
    assert sloppy.paths == ["/"]
    reserved = {row["url"]: row["opt_out"] for row in crawl.results() if row["opt_out"]}
    assert reserved == {closed.url(): ["tdmrep.json:barred"], moved.url(): ["tdm-reservation"]}


def test_a_crawl_that_is_cut_short_has_read_what_its_sites_reserve(serve, crawl):
    pages = {f"/p{n}": recipe(f"name{n}") for n in range(9)}
    site = serve({"/": recipe("home", pages), TDMREP: RULES.replace("p0", ""), **pages})
    crawl(site, settings={"CLOSESPIDER_PAGECOUNT": 5, "CONCURRENT_REQUESTS": 1})
    assert {tuple(row["opt_out"]) for row in crawl.results()} == {("tdm-reservation",)}
