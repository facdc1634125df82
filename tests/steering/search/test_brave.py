import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import SearchError
from genrecrawl.steering.search.services.brave import shortened
from genrecrawl.steering.search.services.registry import open_service

KEY = "made-up-key-123"


def service(api):
    return open_service(f"brave:{api.url}", language="pt", user_agent="tester", notify=[].append)


@pytest.fixture
def brave(api, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", f"{KEY}\n")
    return service(api)


def page(more):
    row = {"url": "http://a.example/", "title": "Tea &amp; cake", "description": "Text"}
    return 200, {}, {"query": {"more_results_available": more}, "web": {"results": [row]}}


def limits(limit, remaining):
    return {
        "X-RateLimit-Limit": limit,
        "X-RateLimit-Remaining": remaining,
        "X-RateLimit-Reset": "1, 1400000",
    }


def test_asks_as_documented(api, brave):
    api.answer = lambda _: page(more=True)
    assert brave.search(Query("chá", 3)) == [Hit("http://a.example/", "Tea & cake", "Text")]
    [request] = api.requests
    assert request.path == "/res/v1/web/search"
    assert request.headers["X-Subscription-Token"] == KEY
    assert KEY not in request.target
    expected = {"q": "chá", "count": "20", "offset": "2", "search_lang": "pt-br"}
    assert expected.items() <= request.parameters.items()


def test_no_call_is_spent_past_the_last_page(api, brave):
    api.answer = lambda _: page(more=False)
    assert brave.search(Query("tea"))
    assert brave.search(Query("tea", 2)) == brave.search(Query("coffee", 11)) == []
    assert len(api.requests) == 1


def test_an_answer_without_web_results_is_empty(api, brave):
    api.answer = lambda _: (200, {}, {"type": "search", "query": {"original": "tea"}})
    assert brave.search(Query("tea")) == []


@pytest.mark.parametrize(
    ("answer", "words", "wait"),
    [
        ((422, {}, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": KEY}}), "key", None),
        ((403, {}, KEY.encode()), "refused the key", None),
        ((402, {}, b""), "quota", None),
        ((429, limits("1, 2000", "0, 900"), b""), "too many requests", 1),
        ((429, limits("50, 0", "0, 0"), b""), "too many requests", 1),
        ((429, limits("1, 2000", "1, 0"), b""), "quota", None),
        ((429, {}, b""), "too many requests", 5),
        ((302, {"Location": "/elsewhere"}, b""), "redirects", None),
        ((200, {}, {"other": "service"}), "JSON", None),
    ],
)
def test_each_failure_names_its_cause_and_never_the_key(api, brave, answer, words, wait, caplog):
    caplog.set_level("DEBUG")
    api.answer = lambda _: answer
    with pytest.raises(SearchError, match=words) as raised:
        brave.search(Query("tea"))
    assert raised.value.retry_after == wait
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text
    assert len(api.requests) == 1


@pytest.mark.parametrize("key", ["", "two\nlines"])
def test_a_missing_or_garbled_key_is_refused_at_once(api, monkeypatch, key):
    monkeypatch.setenv("BRAVE_API_KEY", key)
    with pytest.raises(UserError, match="BRAVE_API_KEY") as raised:
        service(api)
    assert "lines" not in str(raised.value)


@given(st.lists(st.sampled_from(["a", "tea" * 9, '"green tea"']), min_size=1, max_size=80))
def test_a_long_query_is_cut_between_terms(terms):
    query = " OR ".join(terms)
    short = shortened(query)
    assert len(short) <= 400
    assert len(short.split()) <= 50
    assert query.startswith(short)
    assert set(short.split(" OR ")) <= set(terms)


@pytest.mark.parametrize(("language", "sent"), [("pl", "pl"), ("ja", "jp"), ("cy", None)])
def test_the_language_is_sent_by_braves_name_for_it(api, brave, language, sent):
    api.answer, brave.language = lambda _: page(more=True), language
    brave.search(Query("tea"))
    assert api.requests[0].parameters.get("search_lang") == sent
