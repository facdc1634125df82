import itertools
import socket
import ssl
import traceback

import pytest
import trustme

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import DoubtfulEmpty, SearchError
from genrecrawl.steering.search.services.registry import open_service


def service(argument, notes=None):
    notify = [].append if notes is None else notes.append
    return open_service(argument, language="pt", user_agent="tester", notify=notify)


def results(*urls, **more):
    rows = [{"url": url, "title": "Title", "content": "Text"} for url in urls]
    return 200, {}, {"results": rows, **more}


def failure(api):
    with pytest.raises(SearchError) as raised:
        service(f"searxng:{api.url}").search(Query("tea"))
    return raised.value


@pytest.fixture
def dead_address():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.mark.parametrize("suffix", ["", "/", "/search", "/search/", "/search?q=x"])
def test_asks_as_documented(api, suffix):
    api.answer = lambda _: results("http://a.example/")
    hits = service(f"SearXNG:{api.url}{suffix}").search(Query("chá & café", 2))
    assert hits == [Hit("http://a.example/", "Title", "Text")]
    [request] = api.requests
    assert request.path == "/search"
    assert request.parameters == {
        "q": "chá & café",
        "format": "json",
        "pageno": "2",
        "language": "pt",
    }
    assert request.headers["User-Agent"] == "tester"


def test_odd_rows_are_skipped(api):
    rows = [None, {"title": "no url"}, {"url": 3}, {"url": "http://a.example/", "title": None}]
    api.answer = lambda _: (200, {}, {"results": rows})
    assert service(f"searxng:{api.url}").search(Query("tea")) == [Hit("http://a.example/")]


def test_an_empty_answer_is_believed_only_if_every_engine_answered(api):
    api.answer = lambda _: results(unresponsive_engines=[])
    notes = []
    searxng = service(f"searxng:{api.url}", notes)
    assert searxng.search(Query("tea")) == searxng.search(Query("coffee")) == []
    [note] = notes
    assert "found nothing for 'tea'" in note
    api.answer = lambda _: results(unresponsive_engines=[["qwant", "CAPTCHA"]])
    for page in 1, 2:
        with pytest.raises(DoubtfulEmpty, match="qwant: CAPTCHA"):
            searxng.search(Query("tea", page))


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("css -webkit --force +x", "css webkit force x"),
        ("!important !!g w! :fr <3 !-x", "important g w fr 3 x"),
        ("site:x filetype:pdf std::map a:-b", "site x filetype pdf std map a b"),
        ("a|b tea* 1..9 (-c)", "a b tea 1 9 c"),
        ('"-moz box" OR "a !b"', '" moz box" OR "a b"'),
        ("C++ C# .NET e-mail node.js pão", "C++ C# .NET e-mail node.js pão"),
    ],
)
def test_operators_stay_text(api, text, sent):
    api.answer = lambda _: results()
    service(f"searxng:{api.url}").search(Query(text))
    assert api.requests[0].parameters["q"] == sent


def test_a_repeated_page_ends_the_results(api):
    api.answer = lambda _: results("http://a.example/", "http://b.example/")
    notes = []
    searxng = service(f"searxng:{api.url}", notes)
    queries = [Query("tea"), Query("tea"), Query("coffee"), Query("tea", 2), Query("tea", 3)]
    assert [len(searxng.search(query)) for query in queries] == [2, 2, 2, 0, 0]
    [note] = notes
    assert "repeated its results as page 2" in note


@pytest.mark.parametrize(
    ("answer", "words", "wait"),
    [
        ((403, {}, b"Forbidden"), "search.formats", None),
        ((401, {}, b""), "wants a login", None),
        ((404, {}, b""), "status 404", None),
        ((429, {"Retry-After": "7"}, b""), "limiter: false", 7),
        ((429, {"Retry-After": "Thu, 01 Jan 2015 00:00:00 GMT"}, b""), "429", 0),
        ((429, {"Retry-After": "nan"}, b""), "429", 5),
        ((503, {}, b""), "status 503", 5),
        ((301, {"Location": "/moved/search?q=tea"}, b""), "redirects to '/moved/search'", None),
        ((200, {}, b"<html>Are you a robot?"), "JSON", None),
        ((200, {}, b"[" * 100_000), "JSON", None),
        ((200, {}, {"results": "none"}), "JSON", None),
        ((200, {"Content-Length": "99"}, b"{"), "IncompleteRead", 1),
        ((200, {}, itertools.repeat(b" " * 65536)), "more than 4 MB", None),
    ],
)
def test_each_failure_names_its_cause(api, answer, words, wait):
    api.answer = lambda _: answer
    error = failure(api)
    assert words in str(error)
    assert error.retry_after == wait
    assert len(api.requests) == 1


@pytest.mark.parametrize("drip", [b"", b" "])
def test_a_silent_or_dripping_service_times_out(api, drip):
    def body():
        while not api.closing.wait(0.01):
            yield drip

    api.answer = lambda _: (200, {}, body())
    searxng = service(f"searxng:{api.url}")
    searxng.endpoint.timeout = 0.1
    with pytest.raises(SearchError, match="timed out"):
        searxng.search(Query("tea"))


def test_an_unreachable_service_is_named_without_its_password(api, dead_address):
    searxng = service(f"searxng:http://me:hunter2@{dead_address}")
    with pytest.raises(
        SearchError, match=f"Cannot reach SearXNG at http://{dead_address}"
    ) as raised:
        searxng.search(Query("tea"))
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_login_in_the_address_is_sent_as_basic_authentication(api):
    api.answer = lambda _: results()
    service(f"searxng:{api.url.replace('//', '//me:a%40b@')}").search(Query("tea"))
    assert api.requests[0].headers["Authorization"] == "Basic bWU6YUBi"


def test_http_proxy_is_used_unless_no_proxy_names_the_host(api, dead_address, monkeypatch):
    api.answer = lambda _: results("http://a.example/")
    monkeypatch.setenv("http_proxy", api.url)
    assert service(f"searxng:{dead_address}").search(Query("tea"))
    assert api.requests[0].target.startswith(f"http://{dead_address}/search?")

    monkeypatch.setenv("http_proxy", f"http://{dead_address}")
    assert "no_proxy" in str(failure(api))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert service(f"searxng:{api.url}").search(Query("tea"))


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("searxgn:http://127.0.0.1", "Did you mean 'searxng'"),
        ("searxng", "needs the address"),
        ("http://127.0.0.1:1", "name before its address"),
        ("searxng:ftp://127.0.0.1", "no http or https URL"),
        ("searxng:http://[x", "no http or https URL"),
        ("searxng:http://127.0.0.1:port", "no http or https URL"),
    ],
)
def test_a_bad_argument_is_refused(argument, words):
    with pytest.raises(UserError, match=words):
        service(argument)


def test_none_is_no_service():
    assert service("none") is None


def test_a_token_in_the_address_is_sent(api):
    api.answer = lambda _: results("http://a.example/")
    service(f"searxng:{api.url}/?token=T").search(Query("tea"))
    assert api.requests[0].parameters["token"] == "T"


def test_the_certificate_is_checked(serve, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = serve({"*": '{"results": [{"url": "http://a.example/"}]}'}, tls=context)
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(SearchError, match="SSL_CERT_FILE"):
        service(f"searxng:{site.url()}").search(Query("tea"))
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert service(f"searxng:{site.url()}").search(Query("tea"))
