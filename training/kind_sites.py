"""The labels that `kind_sites.toml` gives to the pages of `webs/sites` and `webs/manuals`."""

import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_KINDS = {label: kind for kind, labels in LISTED["kinds"].items() for label in labels.split()}


def label_of(url: str) -> str:
    """Empty for a page that no pattern matches."""
    address, sites = urlsplit(url), LISTED["sites"]
    own = sites.get(address.netloc.removesuffix(".example"))
    patterns = [*sites["any"].items(), *own.items()] if own else sites["manuals"].items()
    return next((label for label, paths in patterns if re.fullmatch(paths, address.path[1:])), "")


def kind_of(url: str) -> str:
    return _KINDS.get(label_of(url), "")
