"""The adaptive method against its targets, with the baselines beside it and what each idea adds.

python -m benchmarks.quality [live] [simulate] [replay] [refine] [ideas]
"""

from collections.abc import Callable
from statistics import fmean

from benchmarks import live, refining, replay, scoring
from benchmarks.cases import own_cases
from benchmarks.common import chosen_sections, ingested, print_table, topic_names
from genrecrawl.lab.rescore import rescore
from genrecrawl.lab.simulation import figures
from genrecrawl.published.genre.cosine import CosineScorer
from genrecrawl.store.run import Run

HEADER = ("Measure", "Target", "Adaptive", "Classic", "Top 100 hits")
Row = list[object]


def live_rows() -> list[Row]:
    outcomes = live.compare_methods().values()
    measures = (
        ("Live, 1,000 requests: share of gold fetched", "≥ 0.85", "fetched"),
        ("The same: F1 of `export`", "≥ 0.70", "f1"),
        ("The same after 50 labels", "≥ 0.80", "labelled_f1"),
    )
    return [
        [name, target, *(live.mean(each, field) for each in outcomes)]
        for name, target, field in measures
    ]


def simulate_rows() -> list[Row]:
    rows: list[Row] = []
    for web, target in ("webkb", "≥ 0.66"), ("manuals", "≥ 0.75"):
        cases = own_cases(web)
        with Run.open(ingested(web)) as run:
            classic = [figures(rescore(run, CosineScorer(case.topic)), case.gold) for case in cases]
        automatic = fmean(found["f1"] for found in classic)
        oracle = fmean(found["oracle"]["f1"] for found in classic)
        both = f"{automatic:.3f} (oracle {oracle:.3f})"
        rows.append([f"`simulate`, {web}: F1", target, scoring.mean_f1(cases), both, ""])
    return rows


def replay_rows() -> list[Row]:
    adaptive, classic, plain = (
        replay.mean_speed("webkb", topic_names("webkb"), policy)
        for policy in ("adaptive", "sibling", "breadth-first")
    )
    return [
        [
            f"`replay` by links: visits to 90% (breadth-first {plain.visits_to_90:,})",
            *("≤ 2,700", f"{adaptive.visits_to_90:,}", f"{classic.visits_to_90:,}", ""),
        ],
        [
            "The same: recall after 1,000 visits",
            *(f"> {plain.early_recall:.3f}", adaptive.early_recall, classic.early_recall, ""),
        ],
    ]


def refine_rows() -> list[Row]:
    changes = [after - before for before, after in refining.refinement_gains().values()]
    name = "`refine --strategy auto`, cut topics"
    return [
        [f"{name}: mean change in F1", "≥ +0.03", f"{fmean(changes):+.3f}", "", ""],
        ["The same: the worst change", "≥ -0.02", f"{min(changes):+.3f}", "", ""],
    ]


def show_ideas() -> None:
    replay.show_search_ideas()
    replay.show_link_ideas()


MEASURES: dict[str, Callable[[], list[Row]]] = {
    "live": live_rows,
    "simulate": simulate_rows,
    "replay": replay_rows,
    "refine": refine_rows,
}


def main() -> None:
    sections = chosen_sections([*MEASURES, "ideas"], __doc__)
    if rows := [row for name, work in MEASURES.items() if name in sections for row in work()]:
        print_table(HEADER, rows)
        print()
    if "ideas" in sections:
        show_ideas()


if __name__ == "__main__":
    main()
