"""Fit the weights that tell subjects from general words: python -m training.topical"""

import re
import tomllib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from genrecrawl.text.terms import content_words
from genrecrawl.text.topical import word_inputs

HERE = Path(__file__).parent


def main() -> None:
    general = set(re.sub("#.*", "", (HERE / "general_words.txt").read_text("utf-8")).split())
    rows = (HERE / "subjects.tsv").read_text("utf-8").splitlines()[1:]
    wordings = [re.sub(r"\b\w\w:", "", row.split("\t")[2]) for row in rows]
    lists = tomllib.loads((HERE / "term_lists.toml").read_text("utf-8")).values()
    terms = [
        " ".join(entry["content"]) for entry in lists if "kind" in entry and "content" in entry
    ]
    subjects = set(content_words(" ".join([*wordings, *terms]), "en")) - general
    inputs = word_inputs([*sorted(subjects), *sorted(general)])
    targets = np.arange(len(inputs)) < len(subjects)
    model = LogisticRegression(C=10, fit_intercept=False)
    print(f"Right on words left out: {cross_val_score(model, inputs, targets).mean():.3f}")
    weights = model.fit(inputs, targets).coef_[0].astype(np.float32)
    np.save(HERE.parent / "genrecrawl/data/models/topical.npy", weights)


if __name__ == "__main__":
    main()
