"""`replay`: crawl a run again offline, and see how soon a link policy finds what is wanted."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from genrecrawl.command_line import OfflineCommand, add_topic_arguments, count, topic_options
from genrecrawl.errors import unknown_name

if TYPE_CHECKING:
    from genrecrawl.store.run import Run
    from genrecrawl.want.spec import Spec


class Command(OfflineCommand):
    summary = "Crawl a run again offline under any link policy, leaving the run unchanged"
    usage = "RUN [options]"
    example = "replay runs/web --topic t.toml --seeds seeds.txt --policy sibling --gold gold.txt"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="a folder made by crawl or ingest")
        add_topic_arguments(parser)
        add("--seeds", metavar="URLS|FILE", help="where to start (default: as the run did)")
        add(
            "--policy",
            metavar="P",
            help="breadth-first, sibling, link-context, parent-link or adaptive "
            "(default: the run's, or else adaptive)",
        )
        add("--replace-boost", action="store_true", help="a sibling boost may lower a priority")
        add("--method", metavar="M", help="the scorer: adaptive or classic (default: the policy's)")
        add("--threshold", metavar="X", help="a number from 0 to 1, or an automatic strategy")
        add("--max-pages", metavar="N", type=count, help="stop after N visited pages")
        add("--gold", metavar="FILE", help="the relevant URLs (default: the scorer's opinion)")
        add("--order", metavar="OUT.txt", help="write the visited pages in order, one a line")
        add("--plot", metavar="OUT.png", help="draw the harvest curves (.png, .svg or .pdf)")

    def execute(self, opts: argparse.Namespace) -> None:
        from tqdm import tqdm

        from genrecrawl.files import replacing
        from genrecrawl.lab.inputs import check_output, open_log
        from genrecrawl.lab.plots.harvest import plot_harvest
        from genrecrawl.lab.plots.style import check_plot_path
        from genrecrawl.lab.replay import Harvest
        from genrecrawl.lab.replay_setup import replay_run
        from genrecrawl.results.gold import load_gold, load_seeds

        with open_log(opts.run) as run:
            spec, policy = _choices(run, opts)
            gold = None if opts.gold is None else load_gold(opts.gold, run)
            seeds = None if opts.seeds is None else load_seeds(opts.seeds, run)
            for output in opts.order, opts.plot:
                if output is not None:
                    check_output(output, run, (opts.topic, opts.gold, opts.seeds))
            if opts.plot is not None:
                check_plot_path(opts.plot)
            most = min(run.page_count(), opts.max_pages or run.page_count())
            visits = islice(replay_run(run, spec, policy, seeds), most)
            arrivals = list(tqdm(visits, unit=" pages", leave=False, disable=None))
            harvest = Harvest(arrivals, gold, run.body_size)
        if opts.order is not None:
            with replacing(opts.order) as draft:
                draft.write_text("".join(f"{page.url}\n" for page in arrivals), encoding="utf-8")
        wanted = "relevant" if gold is None else "gold"
        if opts.plot is not None:
            plot_harvest(opts.plot, harvest, f"{spec.topic.name}, {policy}", wanted)
        found = {"topic": spec.topic.name, "method": spec.method, "policy": policy}
        found |= harvest.to_dict()
        self.show(opts, found, "\n".join(_lines(found, wanted)))


def _choices(run: "Run", opts: argparse.Namespace) -> tuple["Spec", str]:
    """The flags first; then the run's own settings, where they go with the flags."""
    from genrecrawl.lab.inputs import chosen_topic
    from genrecrawl.methods import POLICIES, default_policy
    from genrecrawl.published.thresholds import parse_threshold
    from genrecrawl.want.spec import Spec

    spec = Spec(chosen_topic(run, **topic_options(opts)))
    own = run.spec if run.spec and run.spec.topic == spec.topic else None
    policy = None if opts.policy is None else opts.policy.strip().lower()
    if policy is not None and policy not in POLICIES:
        raise unknown_name("policy", policy, POLICIES)
    if opts.method is not None:
        method = opts.method.strip().lower()
    elif own and policy in (None, default_policy(own)):
        method = own.method
    else:
        method = "adaptive" if policy in (None, "adaptive") else "classic"
    spec = replace(spec, method=method, examples=own.examples if own else None)
    if own and own.method == method:
        spec = own
    if opts.threshold is not None:
        spec = replace(spec, threshold=parse_threshold(opts.threshold))
    if opts.replace_boost:
        spec = replace(spec, options=replace(spec.options, replace_boost=True))
    return spec, policy or default_policy(spec)


def _lines(found: dict[str, Any], wanted: str) -> Iterator[str]:
    of_gold = "" if found["gold"] is None else f" of the run's {found['gold']:,}"
    yield (
        "{topic}, {policy} policy, {method} scorer: {visits:,} pages visited, ".format(**found)
        + f"{found['found']:,}{of_gold} {wanted} pages reached."
    )
    if not found["found"]:
        return
    yield "\n  visits  requests    found  harvest rate  recall        MB  MB found  mean score"
    row = "{visits:8,} {requests:9,} {found:8,} {harvest_rate:13.3f} {recall:7.3f}"
    row += " {megabytes:9,.2f} {wanted_megabytes:9,.2f} {mean_score:11.3f}"
    yield from (row.format(**mark) for mark in found["curve"])
    shares = (f"{share}%: {visits:,}" for share, visits in found["visits_to_per_cent"].items())
    yield f"\nVisits to a share of the {wanted} pages reached. {'; '.join(shares)}."
    yield "Recall is of the pages reached. Requests also count redirects and dead links."
