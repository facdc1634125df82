"""Learn what the words of a request do, and its kind: `python -m training.word_roles`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.common import ROOT
from genrecrawl.page.kinds.names import kind_synonyms, listed_names
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import DIMENSIONS, embed
from genrecrawl.want.sentences import roles
from genrecrawl.want.sentences.draft import Draft
from genrecrawl.want.sentences.tagging import Tagged
from genrecrawl.want.sentences.understanding import sentence_language, without_limits

FOLDS = KFold(5, shuffle=True, random_state=0)


class Request(NamedTuple):
    sentence: str
    roles: dict[str, int]  # by word
    kind: str = ""
    wording: str = ""  # the kind's name and description


def marked_requests() -> Iterator[Request]:
    for section in Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n# ")[1:]:
        kind, *lines = section.splitlines()
        for line in lines:
            names, described = re.findall(r"\[(.*?)]", line), re.findall("{(.*?)}", line)
            marks = dict.fromkeys(words(line), roles.OTHER)
            marks |= dict.fromkeys(words(" ".join(described)), roles.DESCRIBES)
            marks |= dict.fromkeys(words(" ".join(names)), roles.NAMES)
            yield Request(re.sub(r"[][{}]", "", line), marks, kind, " ".join(names + described))


def pinned_requests() -> Iterator[Request]:
    """Those of the tests, which have the subjects, exclusions and columns that must stay."""
    for line in (ROOT / "tests/want/requests.txt").read_text("utf-8").splitlines()[1:]:
        sentence, _, reading = line.partition(" => ")
        parts = dict(part.split(": ", 1) for part in reading.split("; "))
        marks = dict.fromkeys(words(parts.get("left", "")), roles.DESCRIBES)
        if not marks and "where" in parts:  # it may spell a condition in other words
            marks = dict.fromkeys(words(sentence)[2:], roles.OTHER)
        for kind in parts.get("kind", "").split(", "):
            if len(kind.split()) <= 3:
                marks |= dict.fromkeys(words(" ".join([kind, *kind_synonyms(kind)])), roles.NAMES)
        for name in "about", "not", "columns", "where":
            marks |= dict.fromkeys(words(parts.get(name, "")), roles.OTHER)
        yield Request(sentence, marks)


def labelled(request: Request) -> tuple[Tagged, np.ndarray]:
    """Its tokens, and the role of each; -1 where it has none."""
    draft = Draft(request.sentence, sentence_language(request.sentence), date(2025, 6, 18))
    tagged = without_limits(draft)
    labels = np.full(len(tagged.tags), -1)
    for at, _ in tagged.find(roles.CONTENT):
        labels[at] = request.roles.get(words(tagged.typed(at, at + 1))[-1], -1)
    return tagged, labels


def fit_roles(marked: list[Request]) -> np.ndarray:
    sentences = {request.sentence for request in marked}
    requests = marked + [each for each in pinned_requests() if each.sentence not in sentences]
    found = list(map(labelled, requests))
    features = [csr_matrix(roles.word_features(tagged)) for tagged, _ in found]

    def fit(numbers: Sequence[int]) -> LogisticRegression:
        rows = vstack([features[n] for n in numbers], format="csr")
        labels = np.concatenate([found[n][1] for n in numbers])
        model = LogisticRegression(C=20, max_iter=600, fit_intercept=False)
        return model.fit(rows[labels >= 0], labels[labels >= 0])

    results = defaultdict(list)
    for known, unseen in FOLDS.split(requests):
        model = fit(known)
        for n in unseen[unseen < len(marked)]:
            (tagged, labels), shares = found[n], model.predict_proba(features[n])
            results["Words in their role"] += [*(shares.argmax(axis=1) == labels)[labels >= 0]]
            is_taken = np.zeros(len(labels), bool)
            for start, end in roles.descriptions(tagged, shares):
                is_taken[start:end] = True
            if len(taken := is_taken[labels == roles.DESCRIBES]):
                results["Requests whose whole description is found"].append(taken.all())
            if len(taken := is_taken[labels == roles.OTHER]):
                results["Requests that keep their whole subject"].append(not taken.any())
    for name, are_right in results.items():
        print(f"{name}, left out of training: {np.mean(are_right):.3f} of {len(are_right)}")
    return fit(range(len(requests))).coef_.T.astype(np.float16)


def fit_kinds(marked: list[Request]) -> dict[str, np.ndarray]:
    pairs = [(each.wording, each.kind) for each in marked if each.kind != "none"]
    pairs += [(name, kind) for kind in listed_names() for name in kind_synonyms(kind, "en")]
    wordings, kinds = zip(*pairs, strict=True)
    rows, model = embed(wordings, DIMENSIONS), LogisticRegression(C=100, max_iter=300)
    guesses = cross_val_predict(model, rows, kinds, cv=FOLDS)
    print(f"Kinds of wordings left out: {np.mean(guesses == kinds):.3f} right")
    model.fit(rows, kinds)
    weights = np.vstack([model.coef_.T, model.intercept_]).astype(np.float16)
    return {"kinds": weights, "names": model.classes_}


def main() -> None:
    marked = list(marked_requests())
    path = ROOT / "genrecrawl/data/sentences" / roles.MODEL_FILE
    np.savez_compressed(path, roles=fit_roles(marked), **fit_kinds(marked))


if __name__ == "__main__":
    main()
