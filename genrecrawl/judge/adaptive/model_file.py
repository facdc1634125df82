"""A frozen model as a JSON file. It holds no code, so it is safe to load a stranger's."""

import json
from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.want.text import read_text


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
        return Model.from_dict(data)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
