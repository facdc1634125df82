"""The commands that would make an export again. Cards get published, so they hold no secrets."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from genrecrawl.dataset.rows import iso_time
from genrecrawl.page.visit import Source
from genrecrawl.results.request import Request
from genrecrawl.store.run import Run
from genrecrawl.text.urls import without_secrets
from genrecrawl.want.spec import WHOLE_SITE
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import topic_to_toml

MOST_SEEDS = 100
_PUBLIC_ARGUMENTS = (
    "max_pages",
    "max_searches",
    "max_depth",
    "allow",
    "deny",
    "render",
    "sitemaps",
)


def export_flags(output: str, request: Request) -> list[str]:
    wanted, since = request.wanted, request.changed_since
    valued = {
        "-o": output,
        "--kind": ",".join(wanted.kinds),
        "--language": ",".join(wanted.languages),
        "--since": wanted.since,
        "--until": wanted.until,
        "--chunks": request.chunk_words,
        "--columns": ",".join(request.columns),
        "--changed-since": since and iso_time(since),
    }
    words = [word for flag, value in valued.items() if value for word in (flag, str(value))]
    words += [word for condition in wanted.where for word in ("--where", condition)]
    switches = {"--all": request.everything, "--evidence": request.evidence}
    switches["--skip-opt-out"] = wanted.skip_opt_out
    return words + [flag for flag, is_on in switches.items() if is_on]


def method(run: Run, topic: Topic | None, export: Sequence[str]) -> list[tuple[str, str]]:
    """Sentences, each with its code. `topic` is the export's own, and `export` its options."""
    steps = []
    if run.spec and run.spec.method != WHOLE_SITE:
        seeds = [
            visit.url
            for visit in run.visits()
            if visit.source is Source.SEED and not visit.found_on
        ]
        crawled = replace(run.spec.topic, seeds=tuple(seeds[:MOST_SEEDS]))
        some = f", which has {MOST_SEEDS} of {len(seeds):,} seeds" if seeds[MOST_SEEDS:] else ""
        steps.append((f"Save this topic as `topic.toml`{some}:", topic_to_toml(crawled)))
    if topic:
        chosen = topic_to_toml(replace(topic, seeds=()))
        steps.append(("Save the topic that chose the pages as `export.toml`:", chosen))
        export = [*export, "--topic", "export.toml"]
    commands = _crawl(run) if run.spec else ["ingest", "ARCHIVE.warc.gz", "--run", "run"]
    lines = [shlex.join(["genrecrawl", *words]) for words in (commands, ["export", "run", *export])]
    order = "Then run these commands." if steps else "Run these commands."
    steps.append((f"{order} {_caveats(run, topic)}".strip(), "\n".join(lines)))
    return [(sentence, without_secrets(code)) for sentence, code in steps]


def _crawl(run: Run) -> list[str]:
    assert run.spec
    given: Mapping[str, str] = run.get("arguments", {})
    if run.spec.method == WHOLE_SITE:
        arguments: Mapping[str, object] = {
            "seeds": ",".join(run.spec.topic.seeds[:MOST_SEEDS]),
            "run": "run",
            "where": "; ".join(run.spec.topic.where) or None,
            "columns": ",".join(run.spec.topic.columns) or None,
            **{name: given.get(name) for name in _PUBLIC_ARGUMENTS},
        }
        return _command("site", arguments)
    service, has_address, _ = given.get("search", "none").partition(":")
    arguments = {
        "topic": "topic.toml",
        "run": "run",
        "method": run.spec.method,
        "threshold": run.spec.threshold,
        **run.spec.options.to_dict("policy", "heuristic"),
        "search": f"{service}:YOUR_URL" if has_address else service,
        **{name: given.get(name) for name in _PUBLIC_ARGUMENTS},
    }
    return _command("genre", arguments)


def _command(spider: str, arguments: Mapping[str, object]) -> list[str]:
    pairs = (f"{name}={value}" for name, value in arguments.items() if value is not None)
    return ["crawl", spider, *(word for pair in pairs for word in ("-a", pair))]


def _caveats(run: Run, topic: Topic | None) -> str:
    caveats = ["The web changes, so the pages will differ."] if run.spec else []
    if run.spec and run.spec.examples:
        caveats.append("The first crawl also learnt from example pages, which are not given here.")
    if not topic and (labels := run.labels()):
        caveats.append(f"Labels on {len(labels):,} pages also shaped the results.")
    if run.purged():
        caveats.append("Some pages were purged from the run.")
    return " ".join(caveats)
