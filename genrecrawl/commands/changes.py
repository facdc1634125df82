import argparse
import math

from genrecrawl.command_line import OfflineCommand
from genrecrawl.commands._changelogs import add_source, load_source, plot_folder
from genrecrawl.errors import UserError


class Command(OfflineCommand):
    summary = "Measure how pages change: concentration, rates, Poisson test and power law"
    usage = "RUN|CSV [options]"
    example = "changes runs/courses -o plots"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_source(parser)
        parser.add_argument(
            "--rate",
            type=float,
            help="changes a day of the pages in the Poisson test (default 0.1)",
        )
        parser.add_argument("-o", "--output", metavar="DIR", help="write the plots to this folder")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.lab.plots import changes as change_plots
        from genrecrawl.published.revisit.figures import study_figures, study_text
        from genrecrawl.published.revisit.rates import require_rates
        from genrecrawl.published.revisit.study import Concentration, fit_power_law, poisson_test

        if opts.rate is not None and not 0 < opts.rate < math.inf:
            raise UserError("--rate must be a number of changes a day above 0, such as 0.1.")
        folder = plot_folder(opts.output)
        log = load_source(opts)
        rates = require_rates(log)
        test, law = poisson_test(log, rates, opts.rate), fit_power_law(rates)
        if folder:
            change_plots.plot_concentration(
                Concentration(log.servers), folder / "concentration.png"
            )
            if (rates > 0).any():
                change_plots.plot_rates(rates, law, folder / "rates.png")
            if test:
                change_plots.plot_intervals(test, folder / "intervals.png")
        figures = study_figures(log, rates, test, law)
        self.show(opts, figures, study_text(figures))
