"""Learn which nouns name a kind of page: `python -m training.kind_words`."""

import tomllib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.common import ROOT
from genrecrawl.page.kinds.names import WORDS_FILE
from genrecrawl.text.plurals import singular
from genrecrawl.text.vectors import embed


def main() -> None:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    nouns = {noun: name == "kinds" for name, text in listed.items() for noun in text.split()}
    forms = [singular(noun.lower(), "en") for noun in nouns]
    labels, model = list(nouns.values()), LogisticRegression(C=10)
    accuracy = cross_val_score(model, embed(list(nouns)), labels, cv=10).mean()
    model.fit(embed([*nouns, *forms]), labels * 2)
    weights = np.append(model.coef_, model.intercept_).astype(np.float32)
    np.save(ROOT / "genrecrawl/data/models" / WORDS_FILE, weights)
    print(f"Accuracy on nouns left out: {accuracy:.3f}")


if __name__ == "__main__":
    main()
