"""The real ddgs library runs here, with its engines' requests sent to a loopback server."""

from html import escape
from urllib.parse import quote, urlsplit

import pytest
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException, TimeoutException
from ddgs.http_client import HttpClient

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import DoubtfulEmpty, SearchError
from genrecrawl.steering.search.services.registry import open_service

# A result as each engine's page has it, with its way of wrapping the link.
ROWS = {
    "duckduckgo": '<div class="result results_links web-result">'
    '<div class="links_main links_deep result__body"><h2 class="result__title">'
    '<a class="result__a" href="{0}">Chá</a></h2>'
    '<a class="result__snippet" href="{0}">Text</a></div></div>',
    "startpage": '<div class="result css-o7i03b"><a class="result-title result-link" href="{0}">'
    '<h2>Chá</h2></a><p class="description">Text</p></div>',
    "yahoo": '<div class="dd algo relsrch"><div class="compTitle"><a href="{0}"><h3>Chá</h3></a>'
    '</div><div class="compText">Text</div></div>',
}
LINKS = {
    "duckduckgo": "//duckduckgo.com/l/?uddg={encoded}&rut=5f0c",
    "startpage": "{url}",
    "yahoo": "https://r.search.yahoo.com/_ylt=Awr/RV=2/RE=1/RO=10/RU={encoded}/RK=2/RS=x-",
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
        links = (LINKS[engine].format(url=u, encoded=quote(u, safe="")) for u in listed[engine])
        rows = "".join(ROWS[engine].format(escape(link)) for link in links)
        return 200, {"Content-Type": "text/html; charset=utf-8"}, f"<body>{rows}</body>".encode()

    api.answer = answer
    monkeypatch.setattr(HttpClient, "request", to_loopback)
    # So that an engine with another HTTP client cannot reach the web either.
    monkeypatch.setenv("DDGS_PROXY", api.url)
    return listed


def search(argument="ddgs", page=1, language="pt"):
    service = open_service(argument, language=language, user_agent="tester", notify=print)
    return service.search(Query("tea", page))


@pytest.mark.parametrize("engine", ROWS)
def test_each_engines_links_give_the_pages(engines, engine):
    urls = engines[engine] = ["http://a.example/tea?sort=new", "https://a.example/c"]
    assert search(f"ddgs:{engine}") == [Hit(url, "Chá", "Text") for url in urls]
    urls = engines[engine] = ["http://a.example/Plano%20de%20Ensino.pdf"]
    assert urls[0] in [hit.url for hit in search(f"ddgs:{engine}")]


def test_duckduckgos_other_redirects_are_unwrapped_and_its_adverts_dropped(engines, monkeypatch):
    monkeypatch.setitem(LINKS, "duckduckgo", "/l/?kh=-1&uddg={encoded}&rut=5f0c")
    engines["duckduckgo"] = ["https://duckduckgo.com/y.js?ad=1", "http://a.example/?b=1&c=2"]
    assert [hit.url for hit in search("ddgs:duckduckgo")] == ["http://a.example/?b=1&c=2"]


def test_every_hit_is_kept(engines, api):
    engines.update({name: [f"http://{name}.example/{n}" for n in range(15)] for name in ROWS})
    hits = search()
    assert len({hit.url for hit in hits}) == 45
    assert all(hit.url.endswith("/0") for hit in hits[:3])
    assert {request.path[1:] for request in api.requests} == set(ROWS)


def test_an_engine_that_refuses_is_named_though_others_answer(engines, capsys):
    engines.update(duckduckgo=["http://a.example/"], startpage=["http://b.example/"])
    assert len(search()) == 2
    assert "yahoo gave no hits" in capsys.readouterr().out


def test_an_engine_that_is_switched_off_is_passed_over(engines, api, capsys, monkeypatch):
    monkeypatch.delitem(ENGINES["text"], "mojeek", raising=False)
    engines["yahoo"] = ["http://a.example/"]
    assert search("ddgs:mojeek,yahoo")
    assert "switched off mojeek" in capsys.readouterr().out
    with pytest.raises(UserError, match="switched off mojeek"):
        search("ddgs:mojeek")
    assert [request.path for request in api.requests] == ["/yahoo"]


def test_the_language_chooses_the_region(engines, api):
    engines["duckduckgo"] = ["http://a.example/"]
    search("ddgs:duckduckgo", language="pl")
    assert api.requests[0].parameters["l"] == "pl-pl"


def test_duckduckgo_is_asked_for_first_pages_only(engines, api):
    engines["yahoo"] = ["http://a.example/"]
    assert search("ddgs:duckduckgo,yahoo", page=2)
    assert search("ddgs:duckduckgo", page=2) == []
    assert [request.path for request in api.requests] == ["/yahoo"]


def test_no_results_may_be_a_refusal():
    with pytest.raises(DoubtfulEmpty, match="refused"):
        search()


def test_the_https_proxy_is_used(api, monkeypatch):
    monkeypatch.delenv("DDGS_PROXY")
    monkeypatch.setenv("https_proxy", api.url)
    with pytest.raises(DoubtfulEmpty):
        search("ddgs:yahoo")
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
        search("ddgs:yahoo")
    assert raised.value.retry_after > 0
    assert "hunter2" not in str(raised.value)
