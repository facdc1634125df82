"""The study of changes and the comparison of policies, as JSON data and as text."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from genrecrawl.published.revisit.changelog import ChangeLog, Floats, date_of
from genrecrawl.published.revisit.rates import MIN_VISITS
from genrecrawl.published.revisit.scenarios import Scenario, TraceScenario
from genrecrawl.published.revisit.simulator import Freshness
from genrecrawl.published.revisit.study import MIN_INTERVALS, Concentration, PoissonTest, PowerLaw

_SERVER_PERCENTS = (1, 5, 10, 20, 50)
_SERVER_SIZES = (1, 10, 100, 1000, 10_000)
_FASTEST_SHOWN = 10


def study_figures(
    log: ChangeLog, rates: Floats, test: PoissonTest | None, law: PowerLaw | None
) -> dict[str, Any]:
    spread = Concentration(log.servers)
    known = ~np.isnan(rates)
    return {
        "pages": len(log.urls),
        "servers": len(spread.sizes),
        "first_day": date_of(log.start),
        "last_day": date_of(log.end - 1),
        "changes": len(log.changes.page),
        "pages_with_a_rate": int(known.sum()),
        "never_changed": int((rates == 0).sum()),
        "always_changed": int((known & (log.change_counts == log.visits)).sum()),
        "always_failed": log.always_failed,
        "median_rate": float(np.median(rates[known])),
        "mean_rate": float(rates[known].mean()),
        "concentration": {
            "on_largest_percent_of_servers": {p: spread.on_largest(p) for p in _SERVER_PERCENTS},
            "on_servers_of_at_most": {n: spread.on_servers_up_to(n) for n in _SERVER_SIZES},
        },
        "poisson_test": test
        and test._asdict() | {"intervals": len(test.intervals), "rejected": test.rejected},
        "power_law": law and law._asdict(),
        "rates": [
            {
                "url": log.urls[page],
                "rate": float(rates[page]) if known[page] else None,
                "visits": int(log.visits[page]),
                "changes": int(log.change_counts[page]),
            }
            for page in np.argsort(-rates, kind="stable")
        ],
    }


def study_text(figures: Mapping[str, Any]) -> str:
    largest, up_to = figures["concentration"].values()
    lines = [
        "{pages:,} pages on {servers:,} servers, {first_day} to {last_day}: "
        "{changes:,} visits found a change.".format_map(figures),
        "",
        "Share of pages",
        "  on the largest servers:  "
        + "   ".join(f"top {percent}%: {share:.0%}" for percent, share in largest.items()),
        "  on servers of at most:   "
        + "   ".join(f"{size:,}: {share:.0%}" for size, share in up_to.items()),
        "",
        "Changes a day: median {median_rate:.3g}, mean {mean_rate:.3g}. {never_changed:,} pages "
        "never changed; {always_changed:,} had changed at every visit.".format_map(figures),
    ]
    if (failed := figures["always_failed"]) is not None:
        lines.append(f"{failed:,} pages ({failed / figures['pages']:.0%}) failed at every visit.")
    if unrated := figures["pages"] - figures["pages_with_a_rate"]:
        lines.append(
            f"{unrated:,} pages have too few observations for a rate (under {MIN_VISITS})."
        )
    fastest = [row for row in figures["rates"][:_FASTEST_SHOWN] if row["rate"]]
    lines += ["  {rate:8.4f}  {changes:>5}/{visits:<5} {url}".format_map(row) for row in fastest]
    return "\n".join(
        [*lines, "", _test_text(figures["poisson_test"]), _law_text(figures["power_law"])]
    )


def comparison_figures(
    scenario: Scenario, budget: int, least_gap: float, results: Mapping[str, Freshness]
) -> dict[str, Any]:
    trace = isinstance(scenario, TraceScenario)
    return {
        "model": "trace" if trace else "poisson",
        "pages": len(scenario.servers),
        "days": len(scenario.days),
        "learn_until": date_of(scenario.days.start) if trace else None,
        "budget": budget,
        "least_gap": least_gap,
        "policies": {
            name: {
                "freshness": float(scenario.daily(result).mean()),
                "after_visits": float(result.after_visits.mean()),
                "over_the_day": float(result.over_the_day.mean()),
                "requests": result.requests,
            }
            for name, result in results.items()
        },
    }


def comparison_text(figures: Mapping[str, Any]) -> str:
    setting = "{pages:,} pages, {days:,} days, {budget:,} requests a day. ".format_map(figures)
    if figures["learn_until"]:
        setting += f"Recorded changes from {figures['learn_until']} on; measured after the visits."
    else:
        setting += "Poisson changes; measured over the whole day."
    rows = [
        f"{name:<14}{result['freshness']:>9.3f}{result['requests']:>12,}"
        for name, result in figures["policies"].items()
    ]
    return "\n".join([setting, "", f"{'Policy':<14}{'Freshness':>9}{'Requests':>12}", *rows])


def _test_text(test: Mapping[str, Any] | None) -> str:
    if test is None:
        return (
            f"Poisson test: too few observations; it needs {MIN_INTERVALS} intervals at one rate."
        )
    return (
        "Poisson test near {rate:g} a day ({pages:,} pages, {intervals:,} intervals): "
        "distance {statistic:.3f}, p = {p_value:.2g}: ".format_map(test)
    ) + ("rejected." if test["rejected"] else "not rejected.")


def _law_text(law: Mapping[str, Any] | None) -> str:
    if law is None:
        return "Power law: too few pages with different rates for a fit."
    return (
        "Power law from {least_rate:.3g} a day ({pages:,} pages): "
        "exponent {exponent:.2f}, distance {distance:.3f}.".format_map(law)
    )
