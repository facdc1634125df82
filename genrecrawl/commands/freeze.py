"""`freeze`: what a run and its labels have taught, as a model file."""

import argparse
import shlex

from genrecrawl.command_line import OfflineCommand, add_topic_arguments
from genrecrawl.errors import UserError
from genrecrawl.terminal import counted, program


class Command(OfflineCommand):
    summary = "Save what a run and its labels have taught, as a model for sift"
    usage = "RUN -o FILE [options]"
    example = "freeze runs/soup -o soup.model"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="a folder made by crawl or ingest")
        parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the model")
        add_topic_arguments(parser)

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.judge.adaptive.model_file import save_model
        from genrecrawl.lab.inputs import check_output, chosen_topic, open_log
        from genrecrawl.results.judgement import frozen_model

        with open_log(opts.run) as run:
            topic = chosen_topic(run, opts.topic, opts.kind, opts.content, opts.language, opts.want)
            check_output(opts.output, run, [opts.topic])
            model, pages = frozen_model(run, topic), run.page_count()
        if not model.parameters.has_match and model.fixed_threshold is None:
            raise UserError(
                f"No page in {opts.run} matches the topic, so its model would keep nothing. "
                "Crawl further, label a page as relevant, or give sift the topic itself."
            )
        save_model(model, opts.output)
        figures = {
            "file": opts.output,
            "topic": topic.name,
            "pages": pages,
            "labels": len(model.labels),
            "threshold": model.threshold,
        }
        text = (
            f"Wrote {opts.output}, learnt from {counted(pages, 'page')} and "
            f"{counted(len(model.labels), 'label')}.\n"
            f"Next: {program()} sift ARCHIVES --model {shlex.quote(opts.output)} -o DIR"
        )
        self.show(opts, figures, text)
