"""What a person does to a run. A form is sent to the screen that shows it, and leads back there."""

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from genrecrawl.app.browsing.answers import HOST_WORDS, LABELS, WORDS, Answers
from genrecrawl.app.launching.form import CrawlForm, read_budget
from genrecrawl.app.pages import OUTCOME, to
from genrecrawl.app.workspace import workspace
from genrecrawl.store.run import Run

routes = Blueprint("actions", __name__)

Changes = dict[str, object]  # to the screen's query


@routes.post("/answer")
def answer_the_review() -> ResponseReturnValue:
    """For programs that drive `review`."""
    return act(workspace().reviewed or abort(404), "review")


@routes.post("/runs/<name>/<any(results, page, review, answers, overview):screen>")
def act(name: str, screen: str) -> ResponseReturnValue:
    with workspace().visit(name) as (opened, run):
        if "answer" not in request.form:
            changes = _control(run)
        elif request.form["answer"] == "undo":
            changes = _undo(run, opened.answers, screen)
        else:
            changes = _answer(run, opened.answers, screen)
    query = {**request.args, "undone": None, **changes}
    return redirect(to(name, screen, **query), 303)


def _control(run: Run) -> Changes:
    launcher, action = workspace().launcher, request.form.get("action")
    if action == "stop":
        launcher.stop(run.path)
    elif action == "go-on":
        launcher.go_on(run, read_budget(request.form["more"]), CrawlForm.from_fields(request.form))
    elif action == "group":
        launcher.group(run.path)
    else:
        abort(400, "The action must be stop, go-on or group.")
    return dict.fromkeys(OUTCOME)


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
