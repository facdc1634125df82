"""Real Chromium against loopback sites."""

import json
import os
import signal
import subprocess
from itertools import pairwise

import pytest

from tests.support import processes
from tests.support.browser import CHROMIUM
from tests.support.crawls import recipe
from tests.support.sites import Reply, html, redirect

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
SHELL = '<html><body><div id="root"></div><script src="{}"></script></body></html>'.format


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def shows(markup):
    return f"document.getElementById('root').innerHTML = {json.dumps(markup)};"


@needs_chromium
def test_auto_renders_the_pages_that_need_it_and_no_others(serve, crawl):
    plain = recipe("plain", ["/app", "/moved"], head='<script src="/analytics.js"></script>')
    site = serve(
        {
            "/robots.txt": "User-agent: *\nCrawl-delay: 0.2",
            "/": plain.replace("</body>", "<p>Let the bread cool before you cut it. " * 20),
            "/app": SHELL("/app.js"),
            "/app.js": script(
                "fetch('/data').then(r => r.text()).then(t => root.innerHTML = t + ' Pão')"
            ),
            "/data": recipe("built", ["/behind"]),
            "/behind": html("Reached by a built link"),
            "/moved": "<script>location.replace('/' + 'target')</script>",
            "/target": html("Reached by a script's redirect"),
        }
    )
    crawl(site, render="auto")
    assert sorted(site.paths) == ["/", "/app", "/app.js", "/behind", "/data", "/moved", "/target"]
    assert min(later.time - earlier.time for earlier, later in pairwise(site.log)) >= 0.2
    texts = {row["url"]: row["text"] for row in crawl.results()}
    assert "Knead the bread" in texts[site.url("/app")]
    assert crawl.visits()[site.url("/moved")].location == site.url("/target")


@needs_chromium
def test_the_browser_obeys_robots_scope_proxy_and_the_address_guard(serve, crawl):
    inside = serve({"*": html("secret")})
    forbidden = ["/private/x", "http://denied.example/x", inside.url("/x"), "/hop"]
    code = "".join(f"fetch({json.dumps(url)}).catch(() => 0);" for url in forbidden)
    code += f"new WebSocket('ws://{inside.host}/'); new Image().src = '{inside.url('/i')}';"
    code += f"navigator.sendBeacon('{inside.url('/b')}'); window.open('{inside.url('/w')}');"
    proxy = serve(
        {
            "http://a.example/robots.txt": "User-agent: *\nDisallow: /private",
            "http://a.example/": SHELL("http://cdn.example/app.js") + "Plain words. " * 100,
            "http://cdn.example/app.js": script(shows(recipe("x")) + code),
            "http://a.example/hop": redirect(inside.url("/hopped")),
        }
    )
    env = {"http_proxy": proxy.url("")}
    ended = crawl("http://a.example/", render="always", deny="denied.example", env=env)
    assert "Scripts: not loaded from denied.example" in ended.stderr
    assert proxy.paths == ["http://a.example/", "http://cdn.example/app.js", "http://a.example/hop"]
    assert inside.log == []
    assert "Knead the bread" in crawl.results(everything=True)[0]["text"]


def app_with_routes(serve):
    views = {
        "": html("Our loaves.", ["#/rye", "#!/p\u00e3o", "#top", "#/"]),
        "#/rye": recipe("rye", ["#/rye/dark?size=2"]),
        "#/rye/dark?size=2": recipe("dark"),
        "#!/p%C3%A3o": recipe("wheat"),
        "#/unlinked": recipe("oat"),
    }
    shell = '<link rel="canonical" href="/app/">' + SHELL("/app.js")
    code = f"root.innerHTML = {json.dumps(views)}[location.hash];"
    return serve({"/app": redirect("/app/"), "/app/": shell, "/app.js": script(code)}), list(views)


@needs_chromium
def test_routes_are_pages(serve, crawl, scrapy, command):
    site, routes = app_with_routes(serve)
    crawl(site.url("/app/"), site.url("/app#/unlinked"), render="auto")
    urls = [site.url(f"/app/{route}") for route in routes]
    assert sorted(crawl.pages()) == sorted(urls)
    assert {row["url"] for row in crawl.results()} == set(urls[1:])
    assert set(site.paths) == {"/app", "/app/", "/app.js"}
    assert json.loads(command("explain", crawl.path, urls[1], "--json").stdout)["url"] == urls[1]
    said = scrapy(*processes.crawl_arguments("monitor", run=crawl.path, due=0, discover=0)).stderr
    assert "5 unchanged" in said


def test_without_rendering_a_route_is_its_page(serve, crawl, command):
    site = serve({"/": recipe("rye", ["#/a", "/other#/b"]), "/other": html("More")})
    crawl(site.url("/#/start"))
    assert sorted(crawl.pages()) == [site.url("/"), site.url("/other")]
    explained = command("explain", crawl.path, site.url("/other#/b"), "--json")
    assert json.loads(explained.stdout)["url"] == site.url("/other")


def browsers_under(pid):
    listing = subprocess.check_output(["ps", "-eo", "pid=,ppid=,comm="], text=True)
    rows = [line.split(None, 2) for line in listing.splitlines()]
    family = {str(pid)}
    for _ in range(5):
        family |= {child for child, parent, _ in rows if parent in family}
    return [int(child) for child, _, name in rows if child in family and "chrom" in name]


@needs_chromium
def test_a_crash_or_an_endless_script_loses_no_page(serve, crawl):
    def crash_once(request):
        if site.paths.count("/app.js") == 1:
            os.kill(min(browsers_under(process.pid)), signal.SIGKILL)
        return script(shows(recipe("x", ["/endless"])))

    endless = "<div id=root>Plain text</div><script>for (;;) document.title = 1</script>"
    site = serve({"/": SHELL("/app.js"), "/app.js": crash_once, "/endless": endless})
    process = crawl.start(site, render="always", settings={"DOWNLOAD_TIMEOUT": 15})
    ended = processes.finish(process)
    assert ended.returncode == 0, ended.stderr
    texts = {row["url"]: row["text"] for row in crawl.results(everything=True)}
    assert "Knead the bread" in texts[site.url()]
    assert "Plain text" in texts[site.url("/endless")]


def test_a_missing_browser_gets_the_install_command(serve, crawl):
    site = serve({})
    ended = crawl(site, render="auto", settings={"GENRECRAWL_BROWSER": "/no/such"}, status=2)
    assert "playwright install chromium" in ended.stderr
    assert (site.log, crawl.path.exists()) == ([], False)


@needs_chromium
@pytest.mark.parametrize("threaded", [0, 1], ids=["one loop", "Windows' two loops"])
def test_rendering_lends_no_credentials_and_passes_no_bot_check(serve, crawl, threaded):
    own = serve({"/": SHELL("/app.js"), "/app.js": script(shows(recipe("built")))})
    other = serve({"/": SHELL("/app.js"), "/app.js": script(f"fetch('{own.url('/asked')}')")})
    walled = serve({"/": SHELL("/solve.js") + "<script>_cf_chl_opt={}</script>"})
    credentials = json.dumps({own.host: {"X-Key": "s3cret"}})
    settings = {"GENRECRAWL_CREDENTIALS": credentials, "_PLAYWRIGHT_THREADED_LOOP": threaded}
    ended = crawl(own, other, walled, render="auto", settings=settings)
    assert [row["url"] for row in crawl.results()] == [own.url()]
    sent = {seen.path: "X-Key" in seen.headers for seen in own.log}
    assert sent.pop("/asked") is False
    assert sent == dict.fromkeys(["/robots.txt", "/", "/app.js", "/.well-known/tdmrep.json"], True)
    assert "s3cret" not in str(other.log)
    assert walled.paths == ["/"]
    assert "Traceback" not in ended.stderr
