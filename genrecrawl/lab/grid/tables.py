"""The grid's results as rows, as the publication's tables, and in short."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import Any

from genrecrawl.lab.grid.cases import JACCARD, MENOR_DISTANCIA, PLN, Result
from genrecrawl.want.topic import Topic

Grids = Mapping[str, Sequence[Result]]  # by the topic's name; case 0 comes first

TITLES = {JACCARD: "Jaccard", MENOR_DISTANCIA: "MenorDistância", PLN: "PLN"}
LISTED_PERCENT = 85  # the publication's tables list the cases that keep this much of case 0's F1

_PARAMETERS = {JACCARD: ("p", "m"), MENOR_DISTANCIA: ("p", "m", "k"), PLN: ("steps",)}
_FIGURES = {
    "oracle_threshold": "Oracle threshold",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "percent_of_case_0": "% of case 0",
    "automatic_f1": "F1, automatic threshold",
}


def case_rows(grids: Grids) -> Iterator[dict[str, Any]]:
    for name, results in grids.items():
        yield from ({"topic": name, **_row(result)} for result in results)


def summary(name: str, results: Sequence[Result]) -> dict[str, Any]:
    baseline, *cases = results
    strategies = {}
    for strategy in TITLES:
        own = [result for result in cases if result.case.strategy == strategy]
        strategies[strategy] = {
            "cases": len(own),
            "better": sum(result.f1 > baseline.f1 for result in own),
            "worse": sum(result.f1 < baseline.f1 for result in own),
            "best_f1": max(result.f1 for result in own),
            "median_f1": median(result.f1 for result in own),
            "worst_f1": min(result.f1 for result in own),
            "best_case": str(_best(own).case).removeprefix(f"{strategy} "),
        }
    return {"topic": name, "case_0": _row(baseline), "strategies": strategies}


def summary_text(found: Mapping[str, Any]) -> str:
    row = "{cases:5} {better:7} {worse:6} {worst_f1:9.3f} {median_f1:7.3f} {best_f1:6.3f}"
    lines = [
        f"{found['topic']}: unrefined F1 {found['case_0']['f1']:.3f}, at the oracle threshold",
        f"  {'':<15} cases  better  worse  worst F1  median   best",
        *(
            f"  {TITLES[key]:<15} {row.format(**own)}  {own['best_case']}"
            for key, own in found["strategies"].items()
        ),
    ]
    return "\n".join(lines) + "\n"


def tables(grids: Grids) -> str:
    """Markdown."""
    parts = [
        "# Refinement experiment",
        "Case 0 is the unrefined topic. Figures are at the oracle threshold, which is chosen with "
        f"the answers, unless named automatic. Cases under {LISTED_PERCENT}% of case 0's F1 are "
        "only in cases.csv.",
    ]
    for name, results in grids.items():
        baseline, best = results[0], _best(results)
        parts += [f"## {_escaped(name)}", "### Terms", _terms(baseline.topic)]
        for strategy, title in TITLES.items():
            listed = [
                _row(result)
                for result in results
                if result.case.strategy == strategy
                and 100 * result.f1 >= LISTED_PERCENT * baseline.f1
            ]
            columns = {"case": "Case", **{key: key for key in _PARAMETERS[strategy]}, **_FIGURES}
            cells = [[row[key] for key in columns] for row in (_row(baseline), *listed)]
            parts += [f"### {title}", _table(list(columns.values()), cells)]
        if best is baseline:
            parts += ["### Best case", "No refinement beats case 0."]
        else:
            parts += [f"### Best case: {best.number} ({best.case})", _terms(best.topic)]
    return "\n\n".join(parts) + "\n"


def _best(results: Iterable[Result]) -> Result:
    return max(results, key=lambda result: result.f1)


def _row(result: Result) -> dict[str, Any]:
    case, best, automatic = result.case, result.oracle, result.automatic
    return {
        "case": result.number,
        "strategy": case.strategy,
        "p": case.p or None,
        "m": case.m or None,
        "k": case.k or None,
        "steps": "+".join(case.steps) or None,
        "oracle_threshold": best.threshold,
        "precision": best.confusion.precision,
        "recall": best.confusion.recall,
        "f1": best.confusion.f1,
        "percent_of_case_0": result.percent,
        "automatic_threshold": automatic.threshold,
        "automatic_precision": automatic.confusion.precision,
        "automatic_recall": automatic.confusion.recall,
        "automatic_f1": automatic.confusion.f1,
        "genre_terms": len(result.topic.genre),
        "content_terms": len(result.topic.content),
    }


def _terms(topic: Topic) -> str:
    return _table(["Genre", "Content"], [[", ".join(topic.genre), ", ".join(topic.content)]])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "–" if value is None else _escaped(str(value))


def _escaped(text: str) -> str:
    """A user's words stay text: no table break, link or HTML."""
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", text)
