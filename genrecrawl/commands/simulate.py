"""`simulate`: judge a run's pages again under any topic and method."""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from genrecrawl.command_line import OfflineCommand, add_topic_arguments, topic_options
from genrecrawl.errors import UserError

if TYPE_CHECKING:
    from genrecrawl.judge.contract import Judgement
    from genrecrawl.store.run import Run
    from genrecrawl.want.spec import Spec


class Command(OfflineCommand):
    summary = "Score a run's pages again under any topic, leaving the run unchanged"
    usage = "RUN [options]"
    example = "simulate runs/courses --topic databases.toml --gold gold.txt"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="a folder made by crawl or ingest")
        add_topic_arguments(parser)
        add("--method", metavar="M", default="adaptive", help="adaptive (default) or classic")
        add(
            "--threshold",
            metavar="X",
            help="a number from 0 to 1, auto, mean, weighted-mean, kmeans, birch or silhouette",
        )
        add("--gold", metavar="FILE", help="the relevant URLs, for precision, recall and F1")
        add("--scores", metavar="OUT.csv", help="write url,score,relevant for every page")
        add("--seeds", metavar="URLS|FILE", help="the pages that count as seeds")
        add("--genre-weight", metavar="W", type=float, help="classic: genre against content (0.5)")
        add("--url-weight", metavar="W", type=float, help="classic: URL against text (0.3)")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.judge.closest import closest
        from genrecrawl.lab.inputs import check_output, chosen_seeds, open_log
        from genrecrawl.lab.rescore import rescore
        from genrecrawl.lab.simulation import figures
        from genrecrawl.methods import build_scorer
        from genrecrawl.results.gold import load_gold
        from genrecrawl.results.stored_features import scored_pages

        with open_log(opts.run) as run:
            spec = _spec(run, opts)
            scorer = build_scorer(spec)
            gold = None if opts.gold is None else load_gold(opts.gold, run)
            seeds = chosen_seeds(run, opts.seeds)
            if opts.scores is not None:
                check_output(opts.scores, run, (opts.topic, opts.gold, opts.seeds))
            # A label answers the run's own question, and says nothing about another topic.
            labels = run.labels() if run.spec and run.spec.topic == spec.topic else {}
            if spec.method == "classic":
                judgement = rescore(run, scorer, labels, seeds)
            else:
                judgement = scorer.judge(scored_pages(run, scorer), labels)
        if opts.scores is not None:
            _write_scores(judgement, opts.scores)
        found = {
            "topic": spec.topic.name,
            "method": spec.method,
            "threshold_rule": "fixed" if isinstance(spec.threshold, float) else "automatic",
            "seeds": len(seeds),
            "labels": len(labels),
            **figures(judgement, gold),
        }
        if judgement.why_nothing:
            found["why_nothing"] = judgement.why_nothing
        self.show(opts, found, "\n".join(_lines(found, closest(judgement))))


def _spec(run: "Run", opts: argparse.Namespace) -> "Spec":
    """The run's own settings where topic and method are its own, and the flags above those."""
    from genrecrawl.lab.inputs import chosen_topic
    from genrecrawl.published.thresholds import parse_threshold
    from genrecrawl.want.spec import Spec

    spec = Spec(chosen_topic(run, **topic_options(opts)), opts.method.strip().lower())
    if run.spec and run.spec.topic == spec.topic:
        same_method = run.spec.method == spec.method
        spec = run.spec if same_method else replace(spec, examples=run.spec.examples)
    if opts.threshold is not None:
        spec = replace(spec, threshold=parse_threshold(opts.threshold))
    for name in "genre_weight", "url_weight":
        if (weight := getattr(opts, name)) is not None:
            if spec.method != "classic":
                raise UserError("Only the classic method has weights. Add --method classic.")
            spec = replace(spec, options=replace(spec.options, **{name: weight}))
    return spec


def _write_scores(judgement: "Judgement", path: str) -> None:
    from genrecrawl.files import replacing

    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("url", "score", "relevant"))
        table.writerows((page.url, page.score, int(page.relevant)) for page in judgement.verdicts)


def _lines(found: dict[str, Any], closest: list[str]) -> Iterator[str]:
    from genrecrawl.published.genre.cosine import STAND_IN_SEEDS

    rule = found["threshold_rule"]
    yield (
        "{topic}, {method}: {kept:,} of {pages:,} pages kept ({sure:,} sure) and {dropped:,} "
        "dropped, at the {threshold_rule} threshold {threshold:.3f}.".format(**found)
    )
    if found["method"] == "classic" and rule == "automatic" and not found["seeds"]:
        yield (
            f"The run has no seeds, so its top {STAND_IN_SEEDS} pages set the threshold, which "
            "is therefore high. Use --seeds or --threshold."
        )
    if found["labels"]:
        yield f"Your {found['labels']:,} labels were used."
    yield from closest
    if "oracle" in found:
        yield f"\n{'':<10} threshold     kept  precision  recall     F1"
        for name, cut in (rule, found), ("oracle", found["oracle"]):
            row = "{threshold:9.3f} {kept:8,} {precision:10.3f} {recall:7.3f} {f1:6.3f}"
            yield f"{name:<10} {row.format(**cut)}"
        yield "\nThe oracle threshold is chosen with the gold list; no crawl has it."
        return
    for sample in "best_kept", "weakest_kept", "best_dropped":
        if found[sample] and not closest:
            yield f"\n{sample.replace('_', ' ').capitalize()}:"
            yield from (f"  {page['score']:.3f}  {page['url']}" for page in found[sample])
