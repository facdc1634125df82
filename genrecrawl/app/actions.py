"""What a person does to a run. A form is sent to the screen that shows it, and leads back there."""

from dataclasses import replace

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from genrecrawl.app.browsing.answers import HOST_WORDS, LABELS, WORDS, Answers
from genrecrawl.app.browsing.open_run import OpenRun
from genrecrawl.app.checking import AUDIT_PAGES, MODEL_QUESTIONS
from genrecrawl.app.launching.form import CrawlForm, read_budget
from genrecrawl.app.pages import OUTCOME, SCREEN, to
from genrecrawl.app.workspace import workspace
from genrecrawl.dataset.table import Table
from genrecrawl.errors import UserError
from genrecrawl.results.audit import draw_sample, last_sample, pending
from genrecrawl.store.answers import Answers as StoredAnswers
from genrecrawl.store.run import Run
from genrecrawl.want.spec import WHOLE_SITE
from genrecrawl.want.topics.files import split_terms

routes = Blueprint("actions", __name__)

Changes = dict[str, object]  # to the screen's query


@routes.post("/answer")
def answer_the_review() -> ResponseReturnValue:
    """For programs that drive `review`."""
    return act(workspace().reviewed or abort(404), "review")


@routes.post(f"/runs/<name>/{SCREEN}")
def act(name: str, screen: str) -> ResponseReturnValue:
    with workspace().visit(name) as (opened, run):
        if request.form.get("action") == "sample":
            waiting = pending(run)
            if opened.answers.skipped().issuperset(waiting):
                draw_sample(run, len(waiting) + AUDIT_PAGES)
            return redirect(to(name, "review", audit=1, after=0), 303)
        if "answer" not in request.form:
            changes = _control(run, opened)
        elif request.form["answer"] == "undo":
            changes = _undo(run, opened.answers, screen)
        else:
            changes = _answer(run, opened.answers, screen)
    query = {**request.args, "undone": None, **changes}
    return redirect(to(name, screen, **query), 303)


def _control(run: Run, opened: OpenRun) -> Changes:
    launcher, form = workspace().launcher, request.form
    changes: Changes = dict.fromkeys(OUTCOME)
    match form.get("action"):
        case "stop":
            launcher.stop(run.path)
        case "go-on":
            launcher.go_on(run, read_budget(form["more"]), CrawlForm.from_fields(form))
        case "group":
            launcher.begin(run.path, "cluster")
        case "monitor":
            launcher.begin(run.path, "monitor")
        case "request":
            typed = CrawlForm.from_fields(form).understood()
            topic, own = typed.topic(run.topic), run.spec
            if not (topic.asks_for_something or (own and own.method == WHOLE_SITE)):
                raise UserError("Say what to look for: give a kind of page, or a subject.")
            Table.of(topic)  # refuses too many columns
            launcher.change(run, topic, typed.search_choice(), keep_labels="keep" in form)
            changes |= {"edit": None, "page": None}
        case "add-column" | "remove-column" if run.spec:
            topic, named = run.spec.topic, split_terms(form["column"])
            columns = [name for name in topic.columns if name.lower() not in map(str.lower, named)]
            columns += named * (form["action"] == "add-column")
            topic = replace(topic, columns=Table(columns).columns)  # which refuses too many
            launcher.change(run, topic, "", keep_labels=True)
            changes |= {f"is:{name}": None for name in named}
        case "model-label":
            listing = opened.listing(run)
            opened.before_model = {item.url for item in listing.results} if listing else None
            total = StoredAnswers(run).questions() + MODEL_QUESTIONS
            launcher.begin(run.path, "label", "--llm", str(total))
        case "model-audit":
            judged = last_sample(run).keys() - pending(run, for_model=True)
            launcher.begin(run.path, "audit", "--llm", str(len(judged) + AUDIT_PAGES))
        case _:
            abort(400, "This run has no such action.")
    return changes


def _answer(run: Run, answers: Answers, screen: str) -> Changes:
    word = request.form["answer"]
    if word in WORDS:
        subjects = request.form.getlist("host" if word in HOST_WORDS else "url") or abort(400)
    else:
        abort(400, "The answer must be yes, no, skip or undo.")
    last = answers.standing() if request.path == "/answer" else None
    if last and (last.word, last.subjects) == (word, subjects):  # sent twice
        return {}
    given = answers.give(run, word, subjects, request.args.get("after", 0, int))
    moves_on = screen == "review" and "aside" not in request.form
    return {"after": given.number, **({"url": None} if moves_on else {})}


def _undo(run: Run, answers: Answers, screen: str) -> Changes:
    number = request.form.get("number", None, int)
    last = None if request.path == "/answer" else request.args.get("after", 0, int)
    answer = answers.standing(last) if number is None else answers.get(number)
    if answer is None:
        return {}
    answers.undo(run, answer)
    changes: Changes = {"after": answer.previous, "undone": answer.number}
    if screen == "review" and answer.word in (*LABELS, "skip"):
        changes["url"] = answer.subjects[0]
    return changes
