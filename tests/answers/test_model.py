import json
import logging
import socket
import time

import pytest

from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from tests.support.model_service import completion, failure, page_of
from tests.support.sites import Reply

KEY = "sk-a-key-that-must-stay-secret"


def opinions(run):
    with Run.open(run) as opened:
        return Answers(opened).opinions()


def stored_bytes(run):
    return b"".join(path.read_bytes() for path in run.iterdir())


def test_a_question_names_its_page_first_and_holds_its_text_as_data(command, run, service):
    command("topic", "set", run, "--want", "Soup recipes like http://other.example/soup")
    assert command("label", run, "--llm", 1).returncode == 0
    [request] = service.requests
    assert list(opinions(run)) == [page_of(request)]
    properties = request["response_format"]["json_schema"]["schema"]["properties"]
    assert properties == {"relevant": {"type": "boolean"}, "reason": {"type": "string"}}
    task, question = (message["content"] for message in request["messages"])
    outside, _, page = question.partition("BEGIN PAGE")
    assert "Chop the onions" in page.partition("END PAGE")[0]
    assert "onions" not in task + outside
    assert "tools" not in request


def test_answers_teach_are_kept_and_can_be_forgotten(command, run, service, rows, wanted):
    before = rows().keys()
    done = command("label", run, "--llm", 20)
    assert "20 calls, 2,000 tokens" in done.stdout
    assert len(rows().keys() ^ wanted) < len(before ^ wanted)
    assert "--llm 40" in command("label", run, "--llm", 20).stdout
    assert len(service.asked) == 20
    command("label", run, "--llm", 25)
    assert len(service.asked) == len(set(service.asked)) == 25
    command("label", run, "--undo-llm")
    assert rows().keys() == before


def test_rows_and_cards_say_who_labelled_and_the_user_wins(
    command, run, service, rows, answer, wanted, tmp_path
):
    service.reply = lambda request: {"relevant": page_of(request) not in wanted, "reason": "So."}
    command("label", run, "--llm", 2)
    first, second = service.asked
    answer([first])
    found = rows("--all")
    assert (found[first]["relevant"], found[first]["labelled_by"]) == (first in wanted, "user")
    shown = [found[second][name] for name in ("label", "model_label", "model_reason")]
    assert shown == [None, second not in wanted, "So."]
    assert found[second]["labelled_by"] == "model-labelled by stand-in"
    rows("--card")
    assert "model-labelled by stand-in" in (tmp_path / "rows.jsonl.card.md").read_text()


def test_a_frozen_model_needs_no_calls(command, run, service, rows, tmp_path):
    from genrecrawl.judge.model_file import load_model

    command("label", run, "--llm", 30)
    command("freeze", run, "--columns", "price", "-o", tmp_path / "soup.model")
    model = load_model(tmp_path / "soup.model")
    with Run.open(run) as opened:
        kept = {page.url for page in opened.pages() if model.judge(page).relevant}
    assert (kept, len(service.requests)) == (rows().keys(), 30)


def test_answers_follow_their_request_and_a_merge_but_not_a_purge(command, run, service, tmp_path):
    service.reply = lambda request: {"relevant": True, "reason": f"Like {service.asked[0]}"}
    command("label", run, "--llm", 6)
    command("audit", run, "--sample", 60)
    given = opinions(run)
    command("topic", "set", run, "--want", "Salad recipes")
    assert opinions(run) == {}
    command("topic", "set", run, "--undo")
    command("merge", run, "-o", tmp_path / "merged")
    assert opinions(tmp_path / "merged") == opinions(run) == given
    assert command("purge", run, gone := service.asked[0]).returncode == 0
    assert opinions(run).keys() == given.keys() - {gone}
    assert gone.encode() not in stored_bytes(run)


@pytest.mark.parametrize(
    ("quote", "value", "expected"),
    [
        ("the needle  STANDS at {n} °C", "{n} °C", "the number"),
        ("Keep the lid on", "lid on", "lid on"),
        ("the needle stands at 999 °C", "999 °C", None),  # not in the page
        ("Keep the lid on", "999", None),  # not in the quote
        ("the needle stands at {n} °C", "1", None),  # part of another number
    ],
)
def test_a_value_counts_only_with_its_evidence(command, run, service, rows, quote, value, expected):
    def number(url):
        return 100 + int(url.partition("site")[2].partition(".")[0])

    def reply(request):
        n = number(page_of(request))
        cell = {"quote": quote.format(n=n), "value": value.format(n=n)}
        return {
            "relevant": page_of(request) in service.wanted,
            "reason": "",
            "columns": {"xq": cell},
        }

    service.reply = reply
    command("topic", "set", run, "--columns", "xq,ingredients")
    command("label", run, "--llm", 6)
    assert len(service.requests) == 6
    schema = service.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["columns"]["required"] == ["xq"]
    asked = [row for url, row in rows("--evidence").items() if url in service.asked]
    assert len(asked) >= 3
    for row in asked:
        assert row["xq"] == (number(row["url"]) if expected == "the number" else expected)
        assert row["xq_means"] == (expected and "model-labelled")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion("Yes, it is."), "did not fit"),
        (completion({"relevant": "yes", "reason": ""}), "did not fit"),
        (completion({"relevant": True}), "did not fit"),
        (Reply("[]"), "did not fit"),
        (Reply("<html>"), "no chat completion"),
        (completion(None, refusal="I will not."), "refused to answer: I will not."),
        (failure(400, "Blocked by a filter"), "Blocked by a filter"),
    ],
)
def test_it_goes_on_without_what_is_no_answer(command, run, service, reply, message):
    service.reply = lambda request: reply if len(service.requests) == 1 else None
    done = command("label", run, "--llm", 4, "--json")
    assert (done.returncode, json.loads(done.stdout)["llm"]["unanswered"]) == (0, 1)
    assert message in done.stderr
    assert (len(service.requests), opinions(run).keys()) == (4, set(service.asked[1:]))


def test_it_gives_up_on_a_model_that_never_answers(command, run, service):
    service.reply = lambda request: completion("No idea.")
    assert "no more are asked" in command("label", run, "--llm", 50).stderr
    assert len(service.requests) == 12


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            lambda: failure(401, f"Wrong key: {KEY}"),
            "refused the key (401). Set GENRECRAWL_LLM_KEY",
        ),
        (lambda: failure(404, f"No such model for {KEY}"), "No such model for [key]"),
        (lambda: failure(429, "Slow down", **{"Retry-After": 3600}), "a wait of 3,600 s"),
        (lambda: failure(503, "Loading", **{"Retry-After": 0}), "failed (503: Loading)"),
        (lambda: time.sleep(3), "timed out after 1 s"),
    ],
)
def test_a_failing_service_is_named_and_nothing_is_lost(
    command, run, service, monkeypatch, caplog, reply, message
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("GENRECRAWL_LLM_KEY", KEY)
    monkeypatch.setenv("GENRECRAWL_LLM_TIMEOUT", "1" if "timed" in message else "")
    service.reply = lambda request: (
        {"relevant": True, "reason": KEY} if len(service.requests) < 4 else reply()
    )
    done = command("label", run, "--llm", 20)
    assert (done.returncode, len(opinions(run))) == (2, 3)
    assert message in done.stderr
    assert "Kept: 3 answers" in done.stderr
    assert service.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in done.stdout + done.stderr + caplog.text
    assert KEY.encode() not in stored_bytes(run)


def test_it_waits_as_long_as_it_is_asked_to(command, run, service):
    times = []

    def reply(request):
        times.append(time.monotonic())
        return failure(429, "Slow down", **{"Retry-After": 1}) if len(times) == 1 else None

    service.reply = reply
    assert "asks for a wait" in command("label", run, "--llm", 1).stderr
    assert (times[1] - times[0] >= 1, len(opinions(run))) == (True, 1)


@pytest.mark.parametrize(
    ("is_refused", "complaint", "message"),
    [
        (lambda r: len(r["messages"][1]["content"]) > 900, "exceeds the context size", "too long"),
        (lambda r: "response_format" in r, "response_format is unavailable", "no JSON schema"),
        (lambda r: "temperature" in r, "Unsupported value: 'temperature'", ""),
    ],
)
def test_it_learns_what_a_service_cannot_take(
    command, run, service, is_refused, complaint, message
):
    fenced = completion('<think>{a}</think>```json\n{"relevant": true, "reason": "So."}\n```')
    service.reply = lambda request: failure(400, complaint) if is_refused(request) else fenced
    done = command("label", run, "--llm", 5)
    assert (done.returncode, len(opinions(run))) == (0, 5)
    assert message in done.stderr
    assert not any(map(is_refused, service.requests[-5:]))


def test_what_is_set_up_for_another_service_is_not_sent(command, run, service, monkeypatch):
    for name in "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY":
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    command("label", run, "--llm", 1)
    assert KEY not in str(service.headers[0])
    assert "Authorization" not in service.headers[0]


def test_a_wrong_set_up_is_named(command, run, service, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for url, message in [
            ("", "No language model is named"),
            ("localhost:11434", "no service's address"),
            (f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", "cannot be reached"),
        ]:
            monkeypatch.setenv("GENRECRAWL_LLM_URL", url)
            done = command("label", run, "--llm", 5)
            assert (done.returncode, message in done.stderr) == (2, True)
