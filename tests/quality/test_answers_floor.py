from statistics import fmean

from benchmarks.answers import by_model, by_user, copy_of_modern, requests


def test_answers_teach_and_a_fallible_model_is_weighed(shared):
    cases = [case for family, case in requests(4) if family == "subject"]
    with copy_of_modern() as run:
        found = [by_user(run, case) for case in cases]
        weighed = [min(by_model(run, case).values()) for case in cases[:1]]
    scores = [fmean(each[f"F1, {n} answers"] for each in found) for n in ("no", 10, 30)]
    assert scores[0] <= scores[1] <= scores[2]
    assert scores[2] >= 0.92
    assert fmean(weighed) >= 0.8
    assert fmean(each["Audit: recall held"] for each in found) >= 0.7
