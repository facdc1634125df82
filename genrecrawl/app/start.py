"""The first page, and the form that starts a crawl."""

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from genrecrawl.app.launching.folder import list_runs
from genrecrawl.app.launching.form import CrawlForm
from genrecrawl.app.pages import NOW_AND_THEN, render, to
from genrecrawl.app.workspace import workspace
from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.text.language import LANGUAGES
from genrecrawl.want.topics.files import load_topic

routes = Blueprint("start", __name__)


@routes.get("/")
def opening() -> ResponseReturnValue:
    return redirect(to(workspace().reviewed, "review")) if workspace().reviewed else home()


@routes.get("/runs")
def home() -> ResponseReturnValue:
    space = workspace()
    runs = [(run, space.launcher.activity(run.path)) for run in list_runs(space.folder)]
    starting = space.launcher.starting()
    return render("home", runs=runs, starting=starting, folder=space.folder, refresh=NOW_AND_THEN)


@routes.get("/new")
def new() -> ResponseReturnValue:
    """The form: empty, or filled from a sentence, the demo or a crawl that failed."""
    form, space = CrawlForm.from_fields(request.args), workspace()
    if "demo" in request.args:
        form = CrawlForm(search="none", max_pages="100").with_topic(load_topic("demo"))
    elif name := request.args.get("again"):
        failure = space.launcher.failure(space.path(name))
        form = failure.form if failure else form
    elif form.want:
        try:
            form = form.understood()
        except UserError as error:
            return _form_page(form, str(error))
    return _form_page(form)


@routes.post("/new")
def start_crawl() -> ResponseReturnValue:
    form = CrawlForm.from_fields({name: ", ".join(each) for name, each in request.form.lists()})
    files = request.files.getlist("files")
    uploads = [(file.filename, file.read()) for file in files if file.filename]
    try:
        return redirect(to(workspace().launcher.start(form, uploads).name), 303)
    except UserError as error:
        return _form_page(form, str(error)), 409


def _form_page(form: CrawlForm, problem: str = "") -> str:
    languages = [
        (code, LANGUAGES[code].title()) for code in sorted(LANGUAGES, key=LANGUAGES.__getitem__)
    ]
    return render("new", form=form, problem=problem, kinds=KINDS, languages=languages)
