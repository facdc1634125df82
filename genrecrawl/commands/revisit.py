import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import OfflineCommand
from genrecrawl.commands._changelogs import add_source, day_option, load_source, plot_folder
from genrecrawl.errors import UserError, unknown_name

if TYPE_CHECKING:
    from genrecrawl.published.revisit.scenarios import Scenario

POISSON_DAYS = 365
BUDGET_FACTORS = (0.2, 0.5, 1, 2, 5)


class Command(OfflineCommand):
    summary = "Simulate revisit policies and compare how fresh they keep a collection"
    usage = "RUN|CSV --budget N [options]"
    example = "revisit changes.csv --budget 15 --learn-until 2024-01-01"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_source(parser)
        add = parser.add_argument
        add("--budget", type=int, required=True, metavar="N", help="requests a day")
        add(
            "--model",
            choices=("trace", "poisson"),
            help="replay the recorded changes (default for a table), or draw changes at the "
            "estimated rates (default for a run)",
        )
        add(
            "--learn-until",
            metavar="DATE",
            help="a trace's first simulated day; policies learn on the days before it "
            "(default: a third of the log)",
        )
        add("--days", type=int, help=f"days of Poisson changes (default {POISSON_DAYS})")
        add(
            "--least-gap",
            type=float,
            default=0,
            metavar="SECONDS",
            help="least time between two requests to a server (default 0)",
        )
        add("--policy", action="append", help="simulate only this policy; may be repeated")
        add("--seed", type=int, default=0, help="seed of the random draws (default 0)")
        add("-o", "--output", metavar="DIR", help="write the plots to this folder")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.lab.plots.changes import plot_budgets, plot_freshness
        from genrecrawl.published.revisit.figures import comparison_figures, comparison_text
        from genrecrawl.published.revisit.policies import POLICIES

        names = [name.lower() for name in opts.policy or POLICIES]
        for name in set(names) - set(POLICIES):
            raise unknown_name("policy", name, POLICIES)
        _check_numbers(opts)
        folder = plot_folder(opts.output)
        scenario = _scenario(opts)
        results = {name: scenario.run(name, opts.budget, opts.least_gap) for name in names}
        if folder:
            daily = {name: scenario.daily(result) for name, result in results.items()}
            plot_freshness(daily, opts.budget, folder / "freshness.png")
            budgets = sorted({max(round(opts.budget * factor), 1) for factor in BUDGET_FACTORS})
            means = {
                name: [scenario.mean_freshness(name, budget, opts.least_gap) for budget in budgets]
                for name in names
            }
            plot_budgets(budgets, means, folder / "budget.png")
        figures = comparison_figures(scenario, opts.budget, opts.least_gap, results)
        self.show(opts, figures, comparison_text(figures))


def _check_numbers(opts: argparse.Namespace) -> None:
    from genrecrawl.published.revisit.changelog import DAY, MAX_DAYS

    for flag, value, low, high in (
        ("--budget", opts.budget, 1, 10**9),
        ("--days", opts.days, 1, MAX_DAYS),
        ("--least-gap", opts.least_gap, 0, DAY),
        ("--seed", opts.seed, 0, 2**32),
    ):
        if value is not None and not low <= value <= high:
            raise UserError(f"{flag} {value} is out of range. Give from {low} to {high:,}.")


def _scenario(opts: argparse.Namespace) -> "Scenario":
    import numpy as np

    from genrecrawl.published.revisit.rates import planning_rates
    from genrecrawl.published.revisit.scenarios import PoissonScenario, TraceScenario

    learn_until = day_option("--learn-until", opts.learn_until)
    drawn = opts.days is not None or (learn_until is None and Path(opts.source).is_dir())
    if (opts.model or ("poisson" if drawn else "trace")) == "trace":
        if opts.days is not None:
            raise UserError("--days is for Poisson changes. To shorten a trace, use --until.")
        return TraceScenario(load_source(opts), learn_until)
    if learn_until is not None:
        raise UserError(
            "--learn-until is for a trace. To estimate on early days only, use --until."
        )
    log = load_source(opts)
    rates = planning_rates(log, np.random.default_rng(opts.seed))
    return PoissonScenario(log.servers, rates, opts.days or POISSON_DAYS, opts.seed)
