import argparse
import shlex
from pathlib import Path

from genrecrawl.command_line import OfflineCommand, add_topic_arguments, topic_options
from genrecrawl.errors import UserError, unknown_name
from genrecrawl.terminal import counted, program

_OWNERS = {"about": ("new",), "output": ("new",), "keep_labels": ("set",), "undo": ("set",)}


class Command(OfflineCommand):
    summary = "Write a topic file, check one, list the bundled ones, or give a run another topic"
    usage = "new (--want SENTENCE | GENRE) [-o FILE] | check FILE | list | set RUN --want SENTENCE"
    example = 'topic new --want "Recipes with chocolate" -o chocolate.toml'

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("action", metavar="ACTION", help="new, check, list or set")
        add("name", metavar="GENRE|FILE|RUN", nargs="?", help="what to start from, check or change")
        add_topic_arguments(parser)
        add("--about", metavar="TERMS", help="new: with GENRE, the subject's terms, with commas")
        add("-o", "--output", metavar="FILE", type=Path, help="new: the file (default: print it)")
        add("--force", action="store_true", help="new: overwrite FILE if it exists")
        add("--keep-labels", action="store_true", help="set: the labels hold for the new topic too")
        add("--undo", action="store_true", help="set: go back to the last topic, and its labels")

    def execute(self, opts: argparse.Namespace) -> None:
        actions = {"new": self._new, "list": self._list, "check": self._check, "set": self._set}
        if opts.action not in actions:
            raise unknown_name("action", opts.action, actions)
        shared = dict.fromkeys(topic_options(opts), ("new", "set"))
        for name, owners in {**_OWNERS, **shared}.items():
            if getattr(opts, name) and opts.action not in owners:
                places = " and ".join(f"`topic {owner}`" for owner in owners)
                raise UserError(f"--{name.replace('_', '-')} goes only with {places}.")
        actions[opts.action](opts)

    def _new(self, opts: argparse.Namespace) -> None:
        from genrecrawl.files import replacing
        from genrecrawl.published.genre.advice import advise
        from genrecrawl.want.request import overruled, requested_topic, understood
        from genrecrawl.want.topics.genres import find_genre
        from genrecrawl.want.topics.templates import commented_toml, new_topic

        if (opts.name or opts.about) and (opts.want or opts.topic or opts.kind or opts.content):
            raise UserError("Give either a genre and --about, or --want and the like, not both.")
        if opts.name:
            started = new_topic(find_genre(opts.name, opts.language), opts.about or "")
            topic = overruled(started, opts.exclude, opts.where, opts.columns)
        elif requested := requested_topic(**topic_options(opts)):
            topic = requested
        else:
            raise UserError(
                f"Name a genre to start from (`{program()} topic list` shows them), or give --want."
            )
        if opts.output is None:
            self.show(opts, topic.to_dict(), commented_toml(topic).rstrip())
            return
        if opts.output.is_file() and not opts.force:
            raise UserError(f"{opts.output} exists. Name another file, or add --force.")
        with replacing(opts.output) as path:
            path.write_text(commented_toml(topic), encoding="utf-8")
        account = [f"- {advice}" for advice in advise(topic)]
        lines = [
            f"Wrote {opts.output}. Edit it as you like.",
            *(["Understood:", understood(topic)] if topic.want else account),
            f"Next: {program()} crawl genre -a topic={shlex.quote(str(opts.output))}",
        ]
        self.show(opts, topic.to_dict(), "\n".join(lines))

    def _set(self, opts: argparse.Namespace) -> None:
        from genrecrawl.results.retopic import restore_topic, set_topic
        from genrecrawl.store.run import Run
        from genrecrawl.want.request import requested_topic, understood

        if not opts.name or opts.undo == any(topic_options(opts).values()):
            raise UserError(
                f'Name a run, and its new topic or --undo: {program()} topic set RUN --want "..."'
            )
        with Run.lock(opts.name) as run:
            if opts.undo:
                labels = restore_topic(run)
            elif topic := requested_topic(run.topic, **topic_options(opts)):
                labels = set_topic(run, topic, keep_labels=opts.keep_labels)
            else:
                raise UserError(f"{run.path} has no topic to narrow. Give --want or --topic too.")
            assert run.spec
            topic, pages, folder = run.spec.topic, run.page_count(), shlex.quote(str(run.path))
            lines = ["Understood:", understood(topic), f"{folder} keeps {counted(pages, 'page')}."]
            if labels.set_aside:
                lines.append(
                    f"Set aside: {counted(labels.set_aside, 'label')} for the last topic. "
                    f"To have them back: {program()} topic set {folder} --undo"
                )
            lines.append(f"Next: {program()} export {folder} -o results.csv")
            if spider := run.get("spider"):
                lines.append(
                    f"To crawl on: {program()} crawl {spider} -a run={folder} -a max_pages=N"
                )
        figures = {"topic": topic.to_dict(), "pages": pages, "labels": labels._asdict()}
        self.show(opts, figures, "\n".join(lines))

    def _list(self, opts: argparse.Namespace) -> None:
        from genrecrawl.want.topics.files import bundled_topics, load_topic
        from genrecrawl.want.topics.genres import bundled_genres

        genres = sorted(bundled_genres(), key=lambda genre: genre.language)
        topics = [load_topic(name) for name in bundled_topics()]
        fields = ("name", "language", "description")
        listing = {
            kind: [{field: getattr(entry, field) for field in fields} for entry in entries]
            for kind, entries in (("genres", genres), ("topics", topics))
        }
        row = "  {name:22}{language:4}{description}".format_map
        lines = [
            f'Genres, for `{program()} topic new GENRE --about "..."`:',
            *map(row, listing["genres"]),
            f"\nTopics, for `{program()} crawl genre -a topic=NAME`:",
            *map(row, listing["topics"]),
        ]
        self.show(opts, listing, "\n".join(lines))

    def _check(self, opts: argparse.Namespace) -> None:
        from genrecrawl.published.genre.advice import advise
        from genrecrawl.want.topics.files import load_topic

        if not opts.name:
            raise UserError(f"Name the topic to check, as in `{program()} topic check my.toml`.")
        topic = load_topic(opts.name)
        advice = advise(topic)
        kind = f"kind {' or '.join(topic.kind)}, " if topic.kind else ""
        lines = [
            f"{topic.name} is valid: {kind}language {topic.language}, "
            f"{len(topic.genre)} genre and {len(topic.content)} content terms.",
            *(f"- {finding}" for finding in advice),
        ]
        self.show(opts, {**topic.to_dict(), "advice": advice}, "\n".join(lines))
