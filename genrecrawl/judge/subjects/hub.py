"""Finding the embedding model of the `semantic` extra: in a folder, the hub's cache or the hub."""

import os
from functools import cache
from pathlib import Path

from genrecrawl.errors import UserError, import_extra
from genrecrawl.judge.subjects.embedding import FILES, Encoder
from genrecrawl.terminal import tell

SETTING = "GENRECRAWL_SEMANTIC_MODEL"  # also read from the environment
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_HUB_SECONDS = 8


@cache
def _open(name: str) -> Encoder:
    for module in "tokenizers", "safetensors", "huggingface_hub":
        import_extra(module, "semantic", "Finding words by their meaning")
    folder = Path(name).expanduser()
    try:
        return Encoder(folder if folder.is_dir() else download(name))
    except Exception as error:  # the hub's client and the files' readers share no other class
        cause = str(error).strip().partition("\n")[0][:120] or type(error).__name__
        raise UserError(
            f"The model {name} cannot be loaded ({cause}). Set {SETTING} to a model's name on "
            "Hugging Face, to its folder, or to none."
        ) from error


def open_encoder(name: str | None = None) -> Encoder | None:
    """None, with a note, if the default model is not to be had. A named one must load."""
    name = (name or os.environ.get(SETTING, "")).strip()
    try:
        if name.lower() not in ("none", "off"):
            return _open(name or DEFAULT_MODEL)
        cause = f"{SETTING} is {name}."
    except UserError as error:
        if name:
            raise
        cause = str(error)
    tell(f"The subject is found by the sentence's own words. {cause}")
    return None


def cached_folder(name: str = DEFAULT_MODEL) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file) for file in FILES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def download(name: str = DEFAULT_MODEL) -> Path:
    """The model's folder. The hub is not asked about a model that is in its cache."""
    from huggingface_hub import model_info, snapshot_download

    if folder := cached_folder(name):
        return folder
    model_info(name, timeout=_HUB_SECONDS)  # the download would wait for ever on a silent hub
    tell(f"Downloading {name}, once. To do without it, set {SETTING}=none.")
    return Path(str(snapshot_download(name, allow_patterns=list(FILES))))
