"""`refine`: write a topic with better terms, drawn from a run's pages."""

import argparse
import heapq
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from genrecrawl.command_line import OfflineCommand, add_topic_arguments, topic_options
from genrecrawl.errors import UserError, unknown_name
from genrecrawl.terminal import program, warn

if TYPE_CHECKING:
    from genrecrawl.page.record import Page
    from genrecrawl.store.run import Run
    from genrecrawl.want.topic import Topic

_FLAGS = {
    "auto": {"seeds"},
    "matrix": {"metric", "p", "m", "k", "seeds"},
    "pln": {"steps"},
}


class Command(OfflineCommand):
    summary = "Write a topic with refined terms, and show each change with its reason"
    usage = "RUN -o NEW.toml [options]"
    example = "refine runs/courses --topic databases.toml --strategy auto -o better.toml"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="a folder made by crawl or ingest")
        add("-o", "--output", metavar="NEW.toml", required=True, help="the topic file to write")
        add_topic_arguments(parser)
        add("--strategy", metavar="S", default="auto", help="auto (default), matrix or pln")
        add("--seeds", metavar="URLS|FILE", help="learn from these pages of the run alone")
        add = parser.add_argument_group("matrix").add_argument
        add("--metric", help="dice, jaccard or menor-distancia (default)")
        add("-p", "--p", type=int, help="seed pages to read (2)")
        add("-m", "--m", type=int, help="words to add for each term (1)")
        add("-k", "--k", type=int, help="the longest distance that menor-distancia tells apart (5)")
        add = parser.add_argument_group("pln").add_argument
        add("--steps", help="any of stopwords,stem,plural (default: all three)")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.files import replacing
        from genrecrawl.lab.inputs import check_output, chosen_topic, open_log
        from genrecrawl.lab.refine import refine
        from genrecrawl.want.topics.files import topic_to_toml

        strategy = opts.strategy.strip().lower()
        options = _options(strategy, opts)
        with open_log(opts.run) as run:
            original = chosen_topic(run, **topic_options(opts))
            check_output(opts.output, run, (opts.topic, opts.seeds))
            pages = _pages(run, original, strategy, opts)
            topic, changes, note = refine(original, pages, strategy, **options)

        lines = [str(change) for change in changes] or [note]
        if topic.analysis != original.analysis:
            lines.append(f"Terms and pages go through: {', '.join(topic.analysis)}.")
        comment = "\n".join([f"Refined by the {strategy} strategy.", *lines])
        with replacing(opts.output) as draft:
            draft.write_text(topic_to_toml(topic, comment), encoding="utf-8")
        found = {
            "strategy": strategy,
            "output": opts.output,
            "topic": topic.to_dict(),
            "changes": [change._asdict() for change in changes],
            "note": note,
        }
        trial = f"{program()} simulate {opts.run} --topic {opts.output}"
        self.show(opts, found, "\n".join([*lines, f"Wrote {opts.output}. Try it with: {trial}"]))


def _options(strategy: str, opts: argparse.Namespace) -> dict[str, Any]:
    if strategy not in _FLAGS:
        raise unknown_name("strategy", strategy, _FLAGS)
    given = {name for names in _FLAGS.values() for name in names if getattr(opts, name) is not None}
    for name in sorted(given - _FLAGS[strategy]):
        owner = "pln" if name in _FLAGS["pln"] else "matrix"
        raise UserError(f"The {strategy} strategy has no --{name}. Add --strategy {owner}.")
    options = {name: getattr(opts, name) for name in given - {"seeds"}}
    if "steps" in options:
        options["steps"] = options["steps"].split(",")
    return options


def _pages(run: "Run", topic: "Topic", strategy: str, opts: argparse.Namespace) -> Iterable["Page"]:
    """Nothing is read until the strategy asks, so a wrong option is refused at once."""
    from genrecrawl.lab.inputs import chosen_seeds
    from genrecrawl.published.genre.cosine import CosineScorer
    from genrecrawl.published.refinement.matrix import DEFAULT_P

    if strategy == "auto" and opts.seeds is None:
        yield from run.pages()
        return
    urls = chosen_seeds(run, opts.seeds)
    wanted = opts.p or DEFAULT_P
    if not urls:
        scorer = CosineScorer(topic)
        pages = run.pages(full=False)
        scores = {page.url: total for page in pages if (total := scorer.score(page).total)}
        urls = heapq.nlargest(wanted, scores, key=scores.__getitem__)
    if strategy == "matrix" and len(urls) < wanted:
        warn(f"p is {wanted}, but the number of seed pages is {len(urls)}.")
    yield from filter(None, map(run.page, urls))
