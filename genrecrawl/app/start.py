"""The list of runs, the form that starts one, and renaming, copying and deleting."""

from dataclasses import replace

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from genrecrawl.app.launching import folder
from genrecrawl.app.launching.form import CrawlForm, uploads_in
from genrecrawl.app.pages import NOW_AND_THEN, render, to
from genrecrawl.app.workspace import NO_SUCH_RUN, workspace
from genrecrawl.errors import UserError
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topics.files import load_topic

routes = Blueprint("start", __name__)


@routes.get("/")
def opening() -> ResponseReturnValue:
    return redirect(to(workspace().reviewed, "review")) if workspace().reviewed else home()


@routes.get("/runs")
def home() -> ResponseReturnValue:
    space = workspace()
    runs = [
        (run, space.launcher.activity(run.path, has_pages=bool(run.pages)))
        for run in folder.list_runs(space.folder)
    ]
    return render("home", runs=runs, folder=space.folder, refresh=NOW_AND_THEN)


@routes.get("/new")
def new() -> ResponseReturnValue:
    """The form: empty, or filled from a sentence, the demo or a crawl that failed."""
    form, space = CrawlForm.from_fields(request.args), workspace()
    if "demo" in request.args:
        form = CrawlForm(search="none", max_pages="100").with_topic(load_topic("demo"))
    elif form.again:
        form = replace(space.launcher.form(space.path(form.again)) or form, again=form.again)
    return _read_and_show(form)


@routes.post("/new")
def start_crawl() -> ResponseReturnValue:
    form = CrawlForm.from_fields(request.form)
    if "reread" in request.form:
        return _read_and_show(form)
    space, files = workspace(), request.files.getlist("files")
    uploads = [(file.filename, file.read()) for file in files if file.filename]
    if form.again and not uploads:
        earlier = uploads_in(space.path(form.again))
        uploads = [(name, file.read_bytes()) for name, file in earlier.items()]
    try:
        return redirect(to(space.launcher.start(form, uploads).name), 303)
    except UserError as error:
        return _form_page(form, str(error)), 409


@routes.route("/runs/<name>/manage", methods=["GET", "POST"])
def manage(name: str) -> ResponseReturnValue:
    space = workspace()
    run = folder.summary(space.path(name)) or abort(404, NO_SUCH_RUN)
    if request.method != "POST":
        activity = space.launcher.activity(run.path, has_pages=bool(run.pages))
        stay = folder.users_files(run.path)
        return render("manage", name=name, run=run, activity=activity, stay=stay)
    match request.form.get("action"):
        case "rename":
            folder.rename(run.path, request.form["title"])
        case "copy":
            space.launcher.copy(run.path, f"{run.title} (copy)")
        case "delete":
            space.delete(name)
        case _:
            abort(400, "The action must be rename, copy or delete.")
    return redirect(f"{request.script_root}/runs", 303)


def _read_and_show(form: CrawlForm) -> str:
    try:
        return _form_page(form.understood())
    except UserError as error:
        return _form_page(form, str(error))


def _form_page(form: CrawlForm, problem: str = "") -> str:
    topic = None if problem else requested_topic(want=form.read)
    return render(
        "new",
        form=form,
        problem=problem,
        not_applied=topic.not_applied if topic else (),
        uploads=list(uploads_in(workspace().path(form.again))) if form.again else [],
    )
