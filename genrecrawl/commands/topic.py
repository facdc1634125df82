import argparse
import shlex
from pathlib import Path

from genrecrawl.command_line import OfflineCommand
from genrecrawl.errors import UserError, unknown_name
from genrecrawl.terminal import program


class Command(OfflineCommand):
    summary = "Start a topic file from a sentence or a genre, list the bundled ones, or check one"
    usage = "new (--want SENTENCE | GENRE [--about TERMS]) [-o FILE] | list | check FILE"
    example = 'topic new --want "Recipes with chocolate" -o chocolate.toml'

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("action", metavar="ACTION", help="new, list or check")
        parser.add_argument(
            "name", metavar="GENRE|FILE", nargs="?", help="a genre to start from, a topic to check"
        )
        parser.add_argument("--want", metavar="SENTENCE", help="what you want, in place of GENRE")
        parser.add_argument("--about", metavar="TERMS", help="the subject's terms, with commas")
        parser.add_argument(
            "--language", help="default: the sentence's, or that of the genre's name"
        )
        parser.add_argument(
            "-o", "--output", metavar="FILE", type=Path, help="the new file (default: print it)"
        )
        parser.add_argument("--force", action="store_true", help="overwrite FILE if it exists")

    def execute(self, opts: argparse.Namespace) -> None:
        actions = {"new": self._new, "list": self._list, "check": self._check}
        if opts.action not in actions:
            raise unknown_name("action", opts.action, actions)
        if opts.action != "new" and (opts.want or opts.about or opts.language or opts.output):
            raise UserError("--want, --about, --language and -o go only with `topic new`.")
        actions[opts.action](opts)

    def _new(self, opts: argparse.Namespace) -> None:
        from genrecrawl.files import replacing
        from genrecrawl.want.request import understood
        from genrecrawl.want.sentences.understanding import understand
        from genrecrawl.want.topics.advice import advise
        from genrecrawl.want.topics.genres import find_genre
        from genrecrawl.want.topics.templates import commented_toml, new_topic

        if opts.want is not None:
            if opts.name or opts.about:
                raise UserError("Give either --want, or a genre and --about, not both.")
            topic = understand(opts.want, language=opts.language or "")
        elif opts.name:
            topic = new_topic(find_genre(opts.name, opts.language), opts.about or "")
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
        lines = [
            f"Wrote {opts.output}, with {len(topic.terms)} terms. Edit it as you like.",
            *([understood(topic)] if topic.want else (f"- {advice}" for advice in advise(topic))),
            f"Next: {program()} crawl genre -a topic={shlex.quote(str(opts.output))}",
        ]
        self.show(opts, topic.to_dict(), "\n".join(lines))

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
        from genrecrawl.want.topics.advice import advise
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
