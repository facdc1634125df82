"""Passwords and tokens in a user's URLs reach their hosts, and no run or log."""

import json
from base64 import b64encode

from genrecrawl.crawl.loop.secrets import Secrets
from genrecrawl.store.run import Run
from tests.support import processes
from tests.support.crawls import recipe
from tests.support.sites import Reply, redirect

LOGIN = f"Basic {b64encode(b'me:s3cret').decode()}"


def behind_login(reply):
    return lambda request: reply if request.headers["Authorization"] == LOGIN else Reply(status=401)


def with_login(url):
    return url.replace("//", "//me:s3cret@")


def assert_kept_nowhere(crawl, ended):
    assert "s3cret" not in ended.stdout + ended.stderr
    assert not any(b"s3cret" in path.read_bytes() for path in crawl.path.iterdir())
    with Run.open(crawl.path) as run:  # bodies are compressed
        assert "s3cret" not in repr([*run.visits(bodies=True), *run.pages()])


def test_a_seeds_password_opens_its_host_alone_and_is_asked_for_on_resuming(serve, crawl):
    other = serve({"/": recipe("other")})
    site = serve({"/": behind_login(recipe("a", ["/b"])), "/b": behind_login(recipe("b"))})
    (seeds := crawl.folder / "seeds.txt").write_text(f"{with_login(site.url())}\n{other.url()}")
    ended = crawl(seeds=seeds, max_pages=2, settings={"LOG_LEVEL": "DEBUG"})
    assert_kept_nowhere(crawl, ended)
    assert f"{site.host} needs its password" in crawl(max_pages=9, status=2).stderr
    crawl(with_login(site.url()), max_pages=9)
    assert site.url("/b") in crawl.pages()
    assert not any("Authorization" in seen.headers for seen in other.log)


def test_examples_with_passwords_and_tokens_work(serve, crawl, scrapy):
    site = serve({"/a": behind_login(recipe("a")), "/b?token=s3cret": recipe("b")})
    examples = f"{with_login(site.url('/a'))},{site.url('/b?token=s3cret')}"
    given = {"examples": examples, "search": "none", "run": crawl.path, "method": "classic"}
    for _ in range(2):
        ended = scrapy(*processes.crawl_arguments("examples", **given))
        assert ended.returncode == 0, ended.stderr
        assert_kept_nowhere(crawl, ended)
    assert sorted(crawl.pages()) == [site.url("/a"), site.url("/b?token=REDACTED")]


def test_a_token_is_followed_through_redirects_and_links(serve, crawl):
    site = serve(
        {
            "/?sig=s3cret": redirect("/home?sig=s3cret"),
            "/?sig=s3cret2": recipe("second"),
            "/home?sig=s3cret": recipe("home", ["/next?sig=s3cret"]),
            "/next?sig=s3cret": recipe("next"),
        }
    )
    seeds = site.url("/?sig=s3cret"), site.url("/?sig=s3cret2")
    ended = crawl(*seeds, max_pages=3, settings={"LOG_LEVEL": "DEBUG"})
    assert_kept_nowhere(crawl, ended)
    assert "needs its token" in crawl(max_pages=9, status=2).stderr
    assert_kept_nowhere(crawl, crawl(*seeds, max_pages=9))
    assert len(crawl.pages()) == 3


def test_no_other_host_is_told_a_token():
    secrets = Secrets()
    public = secrets.hide("http://a.test/?page=2&token=s3cret")
    assert secrets.reveal(public) == "http://a.test/?page=2&token=s3cret"
    assert secrets.reveal("http://b.test/?token=REDACTED") == "http://b.test/?token=REDACTED"


def test_resuming_asks_for_the_search_password(serve, crawl):
    site = serve({"/": recipe("a")})
    service = serve({"*": behind_login(json.dumps({"results": [{"url": site.url()}]}))})
    search = f"searxng:me:s3cret@{service.host}"
    assert_kept_nowhere(crawl, crawl(search=search, max_pages=1))
    assert "Give -a search= again" in crawl(search="", status=2).stderr
    crawl(search="none")
    assert crawl.pages() == [site.url()]


def test_secrets_in_scrapys_settings_go_to_the_users_hosts_alone(serve, crawl):
    other = serve({"/": recipe("other")})
    site = serve({"/": recipe("a", [other.url()])})
    headers = json.dumps({"X-Api-Key": "s3cret", "From": "me@a.test"})
    crawl(site, settings={"DEFAULT_REQUEST_HEADERS": headers, "GENRECRAWL_PRIVATE_HOSTS": "*"})
    assert {seen.headers["X-Api-Key"] for seen in site.log} == {"s3cret"}
    assert {(s.headers.get("X-Api-Key"), s.headers["From"]) for s in other.log} == {
        (None, "me@a.test")
    }
