import json
import time

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.judge.audit import Tally, allocate, estimate, stratum
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from tests.support.pages import read_visit
from tests.support.recipes import recipe


def figures(command, run, *flags):
    done = command("audit", run, "--json", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def sample(command, run, count):
    return command("audit", run, "--sample", count).stdout.split()


def test_a_sample_is_stored_with_its_design_and_repeats_until_it_is_answered(command, run, answer):
    first = sample(command, run, 25)
    assert len(set(first)) == 25
    assert sample(command, run, 25) == first
    answer(first[:10])
    second = sample(command, run, 25)
    assert second[:15] == first[10:]
    assert set(second[15:]).isdisjoint(first)
    with Run.open(run) as opened:
        design = [Answers(opened).sample()[url] for url in first]
    assert all(0 < page.chance <= 1 and page.pages == 60 for page in design)
    assert set(command("label", run, "--suggest", 60).stdout.split()).isdisjoint(first + second)


def test_its_answers_decide_their_pages_and_teach_only_once_it_is_discarded(
    command, run, answer, rows, wanted
):
    def scores():
        return {url: row["score"] for url, row in rows("--all").items()}

    before, drawn = scores(), sample(command, run, 40)
    assert "teach nothing" in answer(drawn).stdout
    assert scores() == before
    assert rows().keys() & drawn == wanted & set(drawn)
    command("audit", run, "--discard")
    assert scores() != before
    assert command("audit", run).returncode == 2


def test_with_every_page_judged_the_figures_are_exact(command, run, answer):
    answer(sample(command, run, 99))
    found = figures(command, run)
    assert found["precision"] == found["recall"] == {"estimate": 1, "low": 1, "high": 1}


def test_too_few_answers_give_no_figures_and_a_part_of_the_sample_does(command, run, answer):
    drawn = sample(command, run, 40)
    answer(drawn[:5])
    done = command("audit", run)
    assert (done.returncode, "--sample" in done.stderr) == (2, True)
    answer(drawn[:30])
    assert "30 judged by you, 10 not judged" in command("audit", run).stdout


def test_the_export_and_its_card_carry_the_figures_until_they_no_longer_apply(
    command, run, answer, tmp_path
):
    def told(*flags):
        done = command("export", run, "-o", tmp_path / "a.csv", "--card", "--workers", 1, *flags)
        return done.stdout, (tmp_path / "a.csv.card.md").read_text()

    answer(sample(command, run, 30))
    assert all("among those fetched" in text and "Out of date" not in text for text in told())
    for flags in ["--all"], ["--where", "words > 10"], ["--want", "Salad recipes"]:
        assert not any("Precision" in text for text in told(*flags))
    with Run.lock(run) as opened:
        body, headers = recipe("gazpacho").encode(), {"content-type": "text/html"}
        opened.add_visit(*read_visit("http://new.example/", 200, headers, body, time.time()))
    assert all("Out of date: 1 page" in text for text in told())
    answer(sample(command, run, 10))
    assert not figures(command, run)["out_of_date"]


def test_a_sample_holds_for_its_own_request_only(command, run, answer):
    answer(sample(command, run, 30))
    before = figures(command, run)
    command("topic", "set", run, "--want", "Salad recipes")
    assert command("audit", run).returncode == 2
    command("topic", "set", run, "--undo")
    assert figures(command, run) == before


def test_a_model_measures_once_and_changes_no_result(command, run, service, rows, answer):
    before = rows().keys()
    found = figures(command, run, "--llm", 30)
    assert (found["by_model"], found["models"], rows().keys()) == (30, ["stand-in"], before)
    assert "30 model-labelled by stand-in" in command("audit", run, "--llm", 30).stdout
    assert len(service.requests) == 30
    answer(sample(command, run, 10))  # the user checks the model
    found = figures(command, run)
    assert (found["by_user"], found["by_model"]) == (10, 20)


def simulated(random, scores, chances, count, error=0.0):
    """A run whose pages are wanted by these chances: its true figures, and an audit's."""
    wanted, results = random.random(len(scores)) < chances, scores >= 0.4
    strata = np.array([stratum(score, 0.4, score >= 0.4) for score in scores])
    tally = Tally()
    tally.results = results.sum()
    for key, size in enumerate(allocate(strata, count)):
        pages = random.permutation(np.flatnonzero(strata == key))
        answers = wanted[pages[:size]] ^ (random.random(size) < error)
        (tally.by_model if error else tally.by_user)[key] = size - answers.sum(), answers.sum()
        tally.unanswered[key] = len(pages) - size
        if not error:
            results[pages[:size]] = answers
    if not error:
        tally.found, tally.results = tally.by_user[:, 1].sum(), results.sum()
    right = (wanted & results).sum()
    return (right / results.sum(), right / wanted.sum()), estimate(tally)


def test_intervals_hold_the_truth_whether_the_judge_is_too_bold_or_too_shy():
    random, held = np.random.default_rng(1), []
    for shift, error in [(-2, 0), (0, 0), (1, 0), (0, 0.05)] * 10:
        odds = np.r_[random.normal(0, 2.5, 300), random.normal(-8, 1, 300)]
        scores, chances = 1 / (1 + np.exp(-odds)), 1 / (1 + np.exp(-odds - shift))
        truths, intervals = simulated(random, scores, chances, 80, error)
        held += [i.low <= truth <= i.high for truth, i in zip(truths, intervals, strict=True)]
    assert np.mean(held) >= 0.85


def test_enough_answers_overrule_what_is_usual():
    random = np.random.default_rng(2)
    scores = random.random(4000) ** 4
    truths, intervals = simulated(random, scores, np.full(4000, 0.5), 2000)  # scores mean nothing
    for truth, interval in zip(truths, intervals, strict=True):
        assert abs(interval.estimate - truth) < 0.06


@settings(max_examples=30)
@given(st.lists(st.integers(0, 12), max_size=200), st.integers(1, 100))
def test_the_sample_has_the_size_asked_for_and_leaves_out_no_stratum(strata, count):
    drawn, sizes = allocate(strata, count), np.bincount(strata, minlength=13)
    assert drawn.sum() == min(count, len(strata))
    assert (drawn <= sizes).all()
    assert count < 13 or (drawn[sizes > 0] > 0).all()


def test_a_huge_sample_is_still_drawn_from_every_stratum():
    drawn = allocate([0] * 15_000 + [11] * 15_000, 20_000)
    assert drawn.sum() == 20_000
    assert min(drawn[0], drawn[11]) >= 5_000
