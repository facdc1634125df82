"""The kind model's training and the language detector, on sites left out of training."""

from benchmarks.cases import read_pages
from benchmarks.held_out import fold_of, held_out, labels
from benchmarks.kinds import Answer, accuracy, calibration_error, f1
from genrecrawl.page.kinds import pages
from genrecrawl.page.kinds.model import shipped_model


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
