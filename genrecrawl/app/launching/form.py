"""A crawl as a person describes it in a form. Nothing in it is taken for a file's name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

import tomli_w

from genrecrawl.crawl.loop.arguments import Arguments
from genrecrawl.errors import UserError, unknown_name
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.search.services.registry import SERVICES
from genrecrawl.want.sentences.topic import topic_from_sentence
from genrecrawl.want.tables import user_url
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import parse_topic, split_terms, topic_to_toml

TOPIC_FILE = "topic.toml"

Upload = tuple[str, bytes]  # an example file's name and content

_BETWEEN_URLS = re.compile(r"[,;]?\s+|[,;](?=https?://)")


@dataclass(frozen=True)
class CrawlForm:
    """Each field as it was typed."""

    spider: str = "genre"
    want: str = ""
    name: str = ""
    kind: str = ""
    language: str = "en"
    languages: str = ""
    content: str = ""
    genre: str = ""
    since: str = ""
    until: str = ""
    examples: str = ""
    seeds: str = ""
    search: str = ""  # a service's name, "none", or nothing for the crawl's own default
    searxng: str = ""
    allow: str = ""
    render: str = "never"
    max_pages: str = "500"

    @classmethod
    def from_fields(cls, given: Mapping[str, str]) -> Self:
        names = (field.name for field in fields(cls))
        return cls(
            **{name: given[name].replace("\0", "").strip() for name in names if name in given}
        )

    def understood(self) -> Self:
        """Filled in from its sentence."""
        return self.with_topic(topic_from_sentence(self.want))

    def with_topic(self, topic: Topic) -> Self:
        return replace(
            self,
            want=topic.want,
            name=topic.name,
            kind=", ".join(topic.kind),
            language=topic.language,
            languages=", ".join(topic.languages),
            content=", ".join(topic.content),
            genre=", ".join(topic.genre),
            since=topic.since,
            until=topic.until,
            seeds="\n".join(topic.seeds) or self.seeds,
        )

    def topic(self) -> Topic:
        lists = {name: split_terms(getattr(self, name)) for name in ("genre", "content")}
        if not (self.kind or any(lists.values())):
            raise UserError("Say what to look for: choose a kind of page, or give some words.")
        name = self.name or " ".join([*lists["content"][:1], self.kind or "pages"])
        keys = "want", "kind", "language", "languages", "since", "until"
        texts = {key: getattr(self, key) for key in keys}
        return parse_topic(tomli_w.dumps({"name": name, **texts, **lists}), "The topic")

    def title(self) -> str:
        return self.name or ("like these" if self.spider == "examples" else self.topic().name)

    def write(self, folder: Path, uploads: Sequence[Upload] = ()) -> dict[str, str]:
        """Put the crawl's input files into its folder, and give the spider's arguments."""
        arguments = {"max_pages": self._budget(), "search": self._search(), "allow": self.allow}
        Scope(Arguments({"allow": self.allow}, ["allow"]).words("allow"))  # refuses a bad rule
        arguments["render"] = self.render
        if seeds := _urls(self.seeds):
            arguments["seeds"] = _write(folder / "seeds.txt", "\n".join(seeds))
        if self.spider == "examples":
            arguments["examples"] = str(self._write_examples(folder / "examples", uploads))
        elif self.spider == "genre":
            if not seeds and self.search == "none":
                raise UserError("There is nowhere to start. Give some seeds, or choose a search.")
            arguments["topic"] = _write(folder / TOPIC_FILE, topic_to_toml(self.topic()))
        else:
            raise unknown_name("spider", self.spider, ["genre", "examples"])
        return {name: value for name, value in arguments.items() if value}

    def _budget(self) -> str:
        return str(read_budget(self.max_pages))

    def _search(self) -> str:
        if self.search not in ("", "none", *SERVICES):
            raise unknown_name("search service", self.search, [*SERVICES, "none"])
        if self.search != "searxng":
            return self.search
        if not self.searxng:
            raise UserError("Give the address of your SearXNG, such as http://localhost:8080.")
        return f"searxng:{self.searxng}"

    def _write_examples(self, folder: Path, uploads: Sequence[Upload]) -> Path:
        urls = _urls(self.examples)
        if not (urls or uploads):
            raise UserError("Give at least one example: its address, or a file.")
        folder.mkdir()
        if urls:
            _write(folder / "addresses.txt", "\n".join(urls))
        for number, (name, content) in enumerate(uploads, 1):
            plain = re.sub(r"[^\w.-]+", "-", name)[-60:]
            (folder / f"{number}-{plain}").write_bytes(content)
        return folder


def read_budget(text: str) -> int:
    try:
        if count := Arguments({"budget": text}, ["budget"]).count("budget"):
            return count
    except UserError:
        pass
    raise UserError(f"{shorten(text)!r} is no budget. Give a number of requests, such as 500.")


def _urls(text: str) -> list[str]:
    urls = []
    for typed in filter(None, _BETWEEN_URLS.split(text)):
        if not (url := user_url(typed)):
            raise UserError(f"{shorten(typed)!r} is no web address. Give one address a line.")
        urls.append(url)
    return urls


def _write(path: Path, text: str) -> str:
    path.write_text(text + "\n", encoding="utf-8")
    return str(path)
