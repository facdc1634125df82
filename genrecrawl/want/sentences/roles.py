"""What each word of a request does: it names the kind, describes the kind, or says anything else.

A linear model tells, by the word's meaning and its place. `training/word_roles.py` fits it.
"""

import re
from functools import cache
from importlib.resources import files
from zlib import crc32

import numpy as np

from genrecrawl.page.kinds.names import kind_likeness
from genrecrawl.text.topical import topicality
from genrecrawl.text.vectors import Vectors, embed, pieces, table
from genrecrawl.want.sentences.tagging import Range, Tagged

OTHER, NAMES, DESCRIBES = range(3)
MODEL_FILE = "roles.npz"
CONTENT = "[WKgt]"

_SLOTS = 4096  # for the hashed cues
_PART = "[.,:_axrwfemb]*[^.,:_axrwfemb]*"  # from one joint of the sentence to the next
_SURE = 0.5
_DOUBT = 3  # the odds at which a description begins: a subject is not given up lightly


def word_roles(tagged: Tagged) -> Vectors:
    """For each token, the probability of each role."""
    odds = np.exp(word_features(tagged) @ _model()["roles"])
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def word_features(tagged: Tagged) -> Vectors:
    """A row for each token; that of a function word is empty."""
    tags, language = tagged.tags, tagged.draft.language
    said = [tagged.draft.text[token.start : token.end] for token in tagged.tokens]
    places = [at for at, _ in tagged.find(CONTENT)]
    vectors = embed([*said, ""])
    rows = np.zeros((len(tags), _SLOTS + 3 * vectors.shape[1] + 15), np.float32)
    likeness = np.zeros(len(tags) + 1)
    likeness[places] = [kind_likeness(said[at], language) for at in places]
    # The word that most likely names the kind.
    head = next((at for at in places if tags[at] in "Kg" or likeness[at] > _SURE), -1)
    rest = embed([" ".join(said[at] for at in places if at > head)])[0]
    topical = topicality(said) / 4 * [tag == "W" for tag in tags]
    said += ["", ""]
    for start, end in tagged.find(_PART):
        inside = [at for at in places if start <= at < end]
        part = embed([" ".join(said[start:end])])[0]
        for at in inside:
            side = "none" if head < 0 else str(np.sign(at - head))
            joints = re.sub("[WKsuvgtd]", "", tags[max(head, 0) : at])
            before, after = tags[at - 1 : at], tags[at + 1 : at + 2]
            link = len(tags[:at].rstrip("WK")) - 1
            cues = [
                *(f"side {side}", f"tag {side} {tags[at]}", f"around {side} {before}-{after}"),
                *(f"word {said[at]}", f"ending {said[at][-3:]}", f"last {side} {said[at][-1]}"),
                *(f"before {said[at - 1]}", f"after {said[at + 1]}", f"link {side} {said[link]}"),
                *(f"first joint {side} {joints[:1]}", f"last joints {side} {joints[-2:]}"),
                *(f"past {tag}" for tag in {*joints}),
                *(f"with {word}" for word in said[start:end] if side == "1"),
                f"kind {side} {tagged.tokens[head].kind or tags[head]} {joints[:1]}",
                f"about {side} {'a' in tags[:at]} {'a' in tags[at:]}",
                f"opening {side} {re.sub('[suvd]', '', tags[head + 1 :])[:1]} {bool(joints[1:])}",
                f"length {side} {min(len(tags) // 4, 4)}",
                f"part {side} {min(end - start, 7)}",
                f"other subject {side} {'W' in tags[: max(head, 0)]}",
                f"name {at > 0 and tagged.typed(at, at + 1)[0].isupper() and language != 'de'}",
                f"next to {said[at]} {tagged.tokens[head].kind}" if side == "-1" else "",
            ]
            rows[at, [crc32(cue.encode()) % _SLOTS for cue in cues]] = 0.3
            is_after = at > head >= 0
            numbers = [
                *(likeness[at], likeness[at] * is_after, likeness[at + 1], likeness[head]),
                *(vectors[at] @ vectors[head] * (at != head) * 3, part @ vectors[head] * is_after),
                table().weights[pieces(said[at])].max(initial=0),  # how rare it is
                *(len(pieces(said[at])) > 1, min(at, 20) / 10, 1, topical[at]),
                *(is_after * topical[inside].max(), is_after * topical[inside].mean()),
                *(is_after * topical[places].mean(), is_after * len(places) ** 0.5 / 2),
            ]
            meanings = vectors[at], part * is_after, rest * is_after * 0.7
            rows[at, _SLOTS:] = np.hstack([*meanings, 3 * np.array(numbers)])
    return rows


def descriptions(tagged: Tagged, roles: Vectors) -> list[Range]:
    """The stretches after a kind's name that only describe it. Each part is judged whole."""
    names = [at for at, _ in tagged.find(CONTENT) if roles[at].argmax() == NAMES]
    found: list[Range] = []
    for start, end in tagged.find(_PART, names[0]) if names else ():
        if start == names[0]:
            start = max(at + 1 for at in names if at < end)
        places = [at for at, _ in tagged.find(CONTENT, start, end)]
        are_fields = all({*tagged.fields(at, at + 1)} - {"yields"} for at in places)  # "no replies"
        if are_fields or (not found and tagged.text(start, start + 1) in ("about", "on")):
            continue
        if (
            not found and "x" in tagged.tags[start:end]
        ):  # an exclusion, unless a description led to it
            continue
        other, named, describes = roles[places].mean(axis=0)
        if describes > max(named, other * (1 if found else _DOUBT)):
            if found and not re.search("[WK._]", tagged.tags[found[-1][1] : start]):
                start = found.pop()[0]
            found.append((end - len(tagged.tags[start:end].lstrip(".,:_&")), end))
    return found


def meant_kind(wording: str) -> tuple[str, float]:
    """The learnt kind that a name with its description most likely means, and how likely."""
    model = _model()
    odds = np.exp(np.append(embed([wording], 192)[0], 1) @ model["kinds"])
    return str(model["names"][odds.argmax()]), float(odds.max() / odds.sum())


@cache
def _model() -> dict[str, Vectors]:
    with files("genrecrawl").joinpath("data", "sentences", MODEL_FILE).open("rb") as file:
        return dict(np.load(file))
