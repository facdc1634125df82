"""The bundled model learnt from these pages, so this guards the code around it. The figures for
unseen sites come from benchmarks/main_text.py."""

from statistics import fmean

from benchmarks.held_out import labelled_pages
from benchmarks.main_text import word_f1
from training.block_labels import known_text


def test_the_exported_text_keeps_its_word_f1(shared):
    scores = [
        (row["kind"], word_f1(page.main_text, truth))
        for number, (page, row) in enumerate(labelled_pages())
        if (truth := known_text(row)) and (number % 4 == 0 or row["kind"] == "forum")
    ]
    assert fmean(score for kind, score in scores if kind == "forum") >= 0.88
    assert fmean(score for kind, score in scores if kind != "forum") >= 0.91
