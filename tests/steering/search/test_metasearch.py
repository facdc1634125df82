"""The real ddgs library runs here, with its engines' requests sent to a loopback server."""

from html import escape
from urllib.parse import quote, urlsplit

import pytest
from ddgs.exceptions import DDGSException, TimeoutException
from ddgs.http_client import HttpClient

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import DoubtfulEmpty, SearchError
from genrecrawl.steering.search.services.registry import open_service

ROWS = {
    "mojeek": '<ul class="results"><li><h2><a href="{}">Chá</a></h2><p class="s">Text</li></ul>',
    "duckduckgo": '<div class="body"><h2>Chá</h2><a href="{}">Text</a></div>',
    "yahoo": '<div class="relsrch"><div class="Title"><h3><a href="{}">Chá</a></h3></div>'
    '<div class="Text">Text</div></div>',
}


@pytest.fixture(autouse=True)
def engines(api, monkeypatch):
    """The URLs that each engine lists. Any other engine answers 429."""
    listed, request = {}, HttpClient.request

    def to_loopback(client, method, url, **options):
        engine = urlsplit(url).hostname.split(".")[-2]
        return request(client, method, f"{api.url}/{engine}", **options)

    def answer(request):
        if (engine := request.path[1:]) not in listed:
            return 429, {}, b"<p>Too many requests"
        rows = "".join(ROWS[engine].format(escape(url)) for url in listed[engine])
        return 200, {"Content-Type": "text/html; charset=utf-8"}, f"<body>{rows}</body>".encode()

    api.answer = answer
    monkeypatch.setattr(HttpClient, "request", to_loopback)
    # So that an engine with another HTTP client cannot reach the web either.
    monkeypatch.setenv("DDGS_PROXY", api.url)
    return listed


def search(argument="ddgs", page=1):
    service = open_service(argument, language="pt", user_agent="tester", notify=print)
    return service.search(Query("tea", page))


@pytest.mark.parametrize("engine", ROWS)
def test_urls_arrive_as_the_engine_gave_them(engines, engine):
    paths = "Plano%20de%20Ensino.pdf", "C%23", "a+b?q=x%26y&z=100%25", "a%2Fb"
    urls = engines[engine] = [f"http://a.example/{path}" for path in paths]
    if engine == "yahoo":
        engines[engine] = [f"http://r.example/RU={quote(url, safe='')}/RK=2" for url in urls]
    assert search(f"ddgs:{engine}") == [Hit(url, "Chá", "Text") for url in urls]


def test_every_hit_is_kept_though_some_engines_refuse(engines, api):
    engines.update({name: [f"http://{name}.example/{n}" for n in range(15)] for name in ROWS})
    hits = search()
    assert len({hit.url for hit in hits}) == 45
    assert all(hit.url.endswith("/0") for hit in hits[:3])
    assert "/wikipedia" not in {request.path for request in api.requests}


def test_duckduckgo_is_asked_for_first_pages_only(engines, api):
    engines["mojeek"] = ["http://a.example/"]
    assert search("ddgs:duckduckgo,mojeek", page=2)
    assert search("ddgs:duckduckgo", page=2) == []
    assert [request.path for request in api.requests] == ["/mojeek"]


def test_no_results_may_be_a_refusal():
    with pytest.raises(DoubtfulEmpty, match="refused"):
        search()


def test_the_https_proxy_is_used(api, monkeypatch):
    monkeypatch.delenv("DDGS_PROXY")
    monkeypatch.setenv("https_proxy", api.url)
    with pytest.raises(DoubtfulEmpty):
        search("ddgs:mojeek")
    assert api.requests[0].target.startswith(api.url)


def test_a_misspelt_back_end_is_named():
    with pytest.raises(UserError, match="Did you mean 'mojeek'"):
        search("ddgs:mojek")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (TimeoutException("operation timed out"), "timed out"),
        (DDGSException("ConnectError: http://me:hunter2@127.0.0.1:1"), "cannot reach"),
    ],
)
def test_each_failure_names_its_cause(monkeypatch, error, words):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(HttpClient, "request", fail)
    with pytest.raises(SearchError, match=words) as raised:
        search("ddgs:mojeek")
    assert raised.value.retry_after > 0
    assert "hunter2" not in str(raised.value)
