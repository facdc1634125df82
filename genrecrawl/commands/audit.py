"""`audit`: the precision and recall of a run's results, from a random sample."""

import argparse
import shlex

from genrecrawl.command_line import OfflineCommand, count
from genrecrawl.errors import UserError
from genrecrawl.terminal import counted, program, tell


class Command(OfflineCommand):
    summary = "Measure the precision and recall of a run's results, on a random sample"
    usage = "RUN [--sample N | --llm N | --discard]"
    example = "audit runs/soup --sample 80"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the run folder; a crawl may be using it")
        add = parser.add_mutually_exclusive_group().add_argument
        add("--sample", metavar="N", type=count, help="print N URLs to judge; answer with `label`")
        add("--llm", metavar="N", type=count, help="let a language model judge N pages, in all")
        add("--discard", action="store_true", help="end the audit, so that its answers teach")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.llm.service import Service
        from genrecrawl.results import audit
        from genrecrawl.results.asking import Interview
        from genrecrawl.store.run import Run

        folder = shlex.quote(opts.run)
        with Run.open(opts.run) as run:
            if opts.llm:
                with Interview(run, Service.from_environment()) as interview:
                    interview.measure(opts.llm)
                tell(str(interview))
            if opts.discard:
                size = audit.discard_sample(run)
                text = f"Discarded a sample of {counted(size, 'page')}. Its answers now teach."
                self.show(opts, {"discarded": size}, text)
            elif opts.sample:
                urls = audit.draw_sample(run, opts.sample)
                if opts.json or urls:
                    self.show(opts, {"sample": urls}, "\n".join(urls))
                tell(
                    f"Save url,yes or url,no for each, then: {program()} label {folder} FILE.csv"
                    if urls
                    else "This run has no page left to judge."
                )
            elif found := audit.audit(run):
                self.show(opts, found.to_dict(), "\n".join(audit.audit_lines(found)))
            else:
                raise UserError(
                    f"An audit needs {audit.FEWEST_ANSWERS} answers about a sample drawn for the "
                    f"present request. Judge the pages of: {program()} audit {folder} --sample 80"
                )
