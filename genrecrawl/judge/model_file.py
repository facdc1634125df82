"""A frozen model as a JSON file. It holds no code, so it is safe to load a stranger's."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.judge.model import FORMAT, VERSION, Model
from genrecrawl.want.text import read_text
from genrecrawl.want.topic import ANY_LANGUAGE, Topic


def save_model(model: Model, path: str | Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(model.to_dict(), indent=1) + "\n", encoding="ascii")


def load_model(path: str | Path) -> Model:
    if Path(path).is_dir():
        raise UserError(f"{path} is a folder. If it holds a run, make a model of it with `freeze`.")
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is no model, or is damaged. Make one with `freeze`.") from error
    try:
        return _model_of(data)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _model_of(data: Any) -> Model:
    if not isinstance(data, Mapping) or data.get("format") != FORMAT:
        raise UserError("This is no model. Make one with `freeze`.")
    if data.get("version") == 1:
        data = _from_version_1(data)
    if data.get("version") != VERSION:
        raise UserError(
            f"The model has version {data.get('version')}, and this genrecrawl reads versions 1 "
            f"and {VERSION}. Freeze its run again, or upgrade genrecrawl."
        )
    return Model.from_dict(data)


def _from_version_1(data: Mapping[str, Any]) -> dict[str, Any]:
    """The kind and the languages that it had inferred become its topic's.

    Its other constants tuned a judge of terms. On today's they bring the verdicts no closer to
    those that it gave, so only what answers taught it is applied.
    """
    try:
        topic, learnt = Topic.from_dict(data["topic"]), data["parameters"]
        topic = replace(topic, kind=topic.kind or tuple(learnt["kinds"]))
        if (languages := tuple(learnt["languages"])) != topic.result_languages:
            topic = replace(topic, languages=languages or (ANY_LANGUAGE,))
        kept = {"threshold": data["threshold"], "labels": data["labels"]}
        if taught := learnt["correction"] and learnt["correction"]["hashed"]:
            kept["inherited"] = {"dense": [taught["bias"]], "hashed": taught["weights"]}
        return Model.from_topic(topic).to_dict() | kept
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UserError("The model is damaged. Freeze its run again.") from error
