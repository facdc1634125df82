"""`freeze`: what a run and its labels have taught, as a model file."""

import argparse
import shlex

from genrecrawl.command_line import OfflineCommand, add_topic_arguments, topic_options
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
        from genrecrawl.judge.model_file import save_model
        from genrecrawl.lab.inputs import check_output, chosen_topic, open_log
        from genrecrawl.results.judgement import frozen_model

        with open_log(opts.run) as run:
            topic = chosen_topic(run, **topic_options(opts))
            check_output(opts.output, run, [opts.topic])
            model, pages = frozen_model(run, topic, needs_match=True), run.page_count()
        save_model(model, opts.output)
        figures = {
            "file": opts.output,
            "topic": topic.name,
            "pages": pages,
            "labels": len(model.labels),
            "model_labels": len(model.opinions),
            "threshold": model.threshold,
        }
        by_model = f", with {len(model.opinions):,} model-labelled" * bool(model.opinions)
        text = (
            f"Wrote {opts.output}, learnt from {counted(pages, 'page')} and "
            f"{counted(len(model.labels), 'label')}{by_model}.\n"
            f"Next: {program()} sift ARCHIVES --model {shlex.quote(opts.output)} -o DIR"
        )
        self.show(opts, figures, text)
