import json
from pathlib import Path

import pytest

from genrecrawl.errors import UserError
from genrecrawl.judge.model import Model
from genrecrawl.judge.model_file import load_model, save_model
from genrecrawl.want.topic import Topic
from tests.support.pages import read_page
from tests.support.recipes import recipe

# Frozen by that commit from `tests.support.recipes.dishes(0, 4)`, with two labels.
RELEASED = Path(__file__).parent / "formats" / "model-f0d0362.json"


def is_kept(model, name, dish):
    return model.judge(read_page(f"http://a.example/{name}", recipe(dish).encode())).relevant


def changed(tmp_path, data, **changes):
    (tmp_path / "m").write_text(json.dumps(data | changes))
    return load_model(tmp_path / "m")


def test_a_released_model_keeps_its_topic_and_labels_and_judges_alike(tmp_path):
    model = load_model(RELEASED)
    assert (model.topic.kind, model.topic.content) == (("recipe",), ("soup", "broth"))
    assert [is_kept(model, "new", dish) for dish in ("soup", "risotto")] == [True, False]
    assert (is_kept(model, "1", "soup"), is_kept(model, "other-0", "risotto")) == (False, True)
    save_model(model, tmp_path / "m")
    assert load_model(tmp_path / "m").to_dict() == model.to_dict()


def test_it_also_keeps_its_threshold_and_a_kind_that_it_had_inferred(tmp_path):
    data = json.loads(RELEASED.read_text())
    model = changed(tmp_path, data, threshold=0.7, topic=data["topic"] | {"kind": []})
    assert (model.threshold, model.topic.kind) == (0.7, ("recipe",))


def test_it_keeps_its_languages(tmp_path):
    data = json.loads(RELEASED.read_text())
    learnt = data["parameters"] | {"kinds": [], "languages": ["de"]}
    model = changed(tmp_path, data, parameters=learnt, topic=data["topic"] | {"kind": []})
    assert model.topic.result_languages == ("de",)


def test_what_its_answers_taught_still_moves_other_pages(tmp_path):
    data = json.loads(RELEASED.read_text())
    untaught = changed(tmp_path, data, parameters=data["parameters"] | {"correction": None})
    page = read_page("http://a.example/other-1", recipe("risotto").encode())
    assert load_model(RELEASED).score(page).total > untaught.score(page).total + 0.001


@pytest.mark.parametrize(
    "change", [{"feedback": {"subject": {}}}, {"topic": {}}, {"cut": "x"}, {"version": 1}]
)
def test_a_damaged_model_is_refused(tmp_path, change):
    with pytest.raises(UserError, match="damaged"):
        changed(tmp_path, Model.from_topic(Topic("t", subject=("soup",))).to_dict(), **change)
