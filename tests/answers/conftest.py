import json
import random
import shutil

import pytest

from genrecrawl.store.run import Run
from genrecrawl.want.request import requested_topic
from genrecrawl.want.spec import Spec
from tests.support.model_service import ModelService
from tests.support.pages import read_visit
from tests.support.recipes import recipe

# The user wants soups, and counts chowders among them.
DISHES = ["soup"] * 14 + ["chowder"] * 10 + ["risotto", "omelette", "brownies", "salad"] * 9


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    path, chance = tmp_path_factory.mktemp("answers") / "run", random.Random(0)
    spec = Spec(requested_topic(want="Soup recipes"))
    with Run.create(path, spec) as run, run.transaction():
        for number, dish in enumerate(DISHES):
            filler = " ".join("".join(chance.choices("aeioubdklmn", k=6)) for _ in range(60))
            note = f"<p>Keep the lid on until the needle stands at {100 + number} °C. {filler}."
            markup = recipe(dish).replace("</main>", f"{note}</main>")
            markup = markup.replace(" recipe</title>", f" recipe {number}</title>")
            url, headers = f"http://site{number}.example/{dish}", {"content-type": "text/html"}
            run.add_visit(*read_visit(url, 200, headers, markup.encode(), 1e9))
    return path


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


@pytest.fixture(scope="session")
def wanted(original):
    with Run.open(original) as run:
        return {url for url in run.page_urls() if url.endswith(("soup", "chowder"))}


@pytest.fixture
def answer(command, run, tmp_path, wanted):
    """answer(urls) labels them rightly."""

    def label(urls, *flags):
        rows = (f"{url},{'yes' if url in wanted else 'no'}" for url in urls)
        (tmp_path / "answers.csv").write_text("\n".join(["url,relevant", *rows]))
        return command("label", run, tmp_path / "answers.csv", *flags)

    return label


@pytest.fixture
def service(monkeypatch, wanted):
    with ModelService(wanted) as started:
        for name, value in started.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("GENRECRAWL_LLM_KEY", raising=False)
        yield started


@pytest.fixture
def rows(command, run, tmp_path):
    """rows(*flags) exports, and gives the rows by URL."""

    def export(*flags, source=run):
        done = command("export", source, "-o", tmp_path / "rows.jsonl", "--workers", 1, *flags)
        assert done.returncode == 0, done.stderr
        lines = (tmp_path / "rows.jsonl").read_text().splitlines()
        return {row["url"]: row for row in map(json.loads, lines)}

    return export
