"""The kind model's training and the language detector, on sites left out of training."""

import numpy as np

from benchmarks.cases import read_pages
from benchmarks.held_out import fold_of, held_out, labelled_pages, labels
from benchmarks.kinds import CONTENT, Answer, accuracy, calibration_error, f1
from genrecrawl.page.kinds import pages
from genrecrawl.page.kinds.model import shipped_model
from genrecrawl.page.kinds.names import JUNK, OTHER, likeliest_kind
from training import kind_genres


def test_kinds_and_languages_of_unseen_sites(shared):
    answers, languages, rows = [], [], labels()
    for page in read_pages("modern", rows):
        row = rows[page.url]
        answers.append(Answer(row["kind"], page.kinds))
        if row["language_sure"]:
            languages.append(page.language == row["language"])
    with held_out():
        assert pages.model_for(page.url) is not shipped_model()
    assert pages.model_for(page.url) is shipped_model()
    assert len(answers) > 1700
    assert accuracy(answers) >= 0.91
    assert calibration_error(answers) <= 0.04
    floors = {
        "recipe": 0.97,
        "product": 0.91,
        "forum": 0.9,
        "documentation": 0.8,
        "collection": 0.73,
    }
    assert {kind for kind, floor in floors.items() if f1(answers, kind) < floor} == set()
    assert sum(languages) / len(languages) >= 0.98


def test_a_site_s_hosts_share_a_fold():
    assert len({fold_of(f"http://{host}.example.org/{host}") for host in "abcdefgh"}) == 1


def test_junk_seldom_passes_for_content(shared):
    with held_out():
        told = [
            likeliest_kind(pages.kind_probabilities(page))
            for page, row in labelled_pages("wild")
            if row["kind"] in (*JUNK, OTHER)
        ]
    assert len(told) > 400
    assert sum(kind in CONTENT for kind in told) / len(told) <= 0.03


def test_genres_of_unseen_texts(shared):
    examples = kind_genres.read_examples()
    model = kind_genres.train([example for example in examples if fold_of(example.url)])
    unseen = [example for example in examples if not fold_of(example.url)]
    answers = np.array([example.genres for example in unseen])
    told = np.array([model.log_odds(example.wording, "en") > -1.1 for example in unseen])
    right, wanted = (told & (answers == 1)).sum(axis=0), (answers == 1).sum(axis=0)
    scores = 2 * right / ((told & (answers >= 0)).sum(axis=0) + wanted).clip(1)
    assert scores[np.argsort(-wanted)[:15]].mean() >= 0.56
