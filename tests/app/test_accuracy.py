"""Rounds of questions, audits, and a language model's answers."""

import pytest
from parsel import Selector

from genrecrawl.api import read_results
from genrecrawl.results.audit import audit
from genrecrawl.store.run import Run
from tests.support import kitchen
from tests.support.app import Client
from tests.support.courses import labels
from tests.support.model_service import ModelService
from tests.support.processes import eventually

ACCURACY = "runs/dinners/accuracy"


@pytest.fixture
def client(tmp_path, dinners, open_app):  # which sets the environment for commands
    return Client(tmp_path)


def result_urls(path):
    return {row["url"] for row in read_results(path)}


def answer_all(client, address, say):
    """Gives the pages of the questions, and the page after them."""
    pages = []
    while True:
        response = client.http.get(address, follow_redirects=True)
        pages.append(page := Selector(response.text))
        if not (url := page.css("#question [name=url]::attr(value)").get()):
            return pages[:-1], page
        screen = response.request.full_path.removeprefix(client.root)
        address = client.post(screen, url=url, answer="yes" if say(url) else "no").location


def test_a_round_ends_after_ten_answers_and_says_what_it_changed(client, dinners):
    address = client.page(ACCURACY).css("#teach a::attr(href)").get()
    asked, end = answer_all(client, address, lambda url: "boats" in url)
    assert len(asked) == len(labels(dinners)) == 10
    assert f"There are {len(result_urls(dinners))} now" in end.css("#round::text").get()


def test_an_audit_hides_the_verdicts_and_gives_the_figures_of_the_command(client, dinners):
    address = client.post(ACCURACY, action="sample").location
    asked, _ = answer_all(client, address, lambda url: url[7] in "ac")
    assert len(asked) == 40
    assert not any(page.css("#verdict, #why, .found") for page in asked)
    with Run.open(dinners) as run:
        found = audit(run)
    assert 0.6 < found.precision.estimate < 1
    shown = client.page(ACCURACY).css("#audit dd::text").getall()
    assert shown == [f"{found.precision.estimate:.0%}", f"{found.recall.estimate:.0%}"]
    assert f"Precision: {shown[0]}" in client.get("runs/dinners/download", format="html").text


def test_a_model_is_asked_only_on_request_and_can_be_overruled(client, dinners, monkeypatch):
    monkeypatch.delenv("GENRECRAWL_LLM_URL", raising=False)
    assert "nothing is sent" in client.text(ACCURACY, "#model")
    with ModelService(wanted=()) as service:
        for name, value in service.environment.items():
            monkeypatch.setenv(name, value)
        assert service.environment["GENRECRAWL_LLM_URL"] in client.text(ACCURACY, "#sent")
        assert not service.requests
        client.post(ACCURACY, action="model-label")
        eventually(lambda: client.page(ACCURACY).css("#effect"))
    assert len(service.asked) == 20
    assert client.text(ACCURACY, "#opinions").count("It is listed. Model-labelled by") == 20
    url = next(url for url in service.asked if url != kitchen.BOATS)
    assert url in client.listed(band="out")
    client.post(ACCURACY, url=url, answer="yes")
    assert "overruled" in client.text(ACCURACY, f'[data-row="{url}"]')
    assert url in client.listed()
