"""A crawl as a person describes it in a form. Nothing in it is taken for a file's name."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Self

import tomli_w

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.search.services.registry import SERVICES
from genrecrawl.text.urls import host_of, without_secrets
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.conditions import read_conditions
from genrecrawl.want.request import requested_topic, understood_parts
from genrecrawl.want.tables import user_url
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from genrecrawl.want.topics.files import parse_topic, plain_words, split_terms, topic_to_toml

TOPIC_FILE = "topic.toml"
SEEDS_FILE = "seeds.txt"
FORM_FILE = "form.json"  # kept until the crawl has a page
EXAMPLES = "examples"

Upload = tuple[str, bytes]  # an example file's name and content

_LISTS = ("kind", "subject", "exclude", "columns", "content", "genre")
_TOPIC_FIELDS = (*_LISTS, "where", "languages", "language", "name")
_BETWEEN_URLS = re.compile(r"[,;]?\s+|[,;](?=https?://)")


@dataclass(frozen=True)
class CrawlForm:
    """Each field as it was typed."""

    spider: str = "genre"
    want: str = ""
    read: str = ""  # the sentence from which the topic's fields were filled
    name: str = ""
    kind: str = ""
    subject: str = ""
    exclude: str = ""
    where: str = ""
    languages: str = ""
    columns: str = ""
    language: str = "en"
    content: str = ""
    genre: str = ""
    examples: str = ""
    seeds: str = ""
    search: str = ""  # a service's name, "none", or nothing for the crawl's own default
    searxng: str = ""
    allow: str = ""
    render: str = "never"
    max_pages: str = "500"
    again: str = ""  # a crawl that failed, whose example files are to be used

    @classmethod
    def from_fields(cls, given: Mapping[str, str]) -> Self:
        names = (field.name for field in fields(cls))
        typed = {name: given[name].replace("\0", "").strip() for name in names if name in given}
        return cls(**typed | {"want": " ".join(typed.get("want", "").split())})

    @classmethod
    def saved_in(cls, folder: Path) -> Self | None:
        try:
            return cls.from_fields(json.loads((folder / FORM_FILE).read_bytes()))
        except (OSError, ValueError):
            return None

    def understood(self) -> Self:
        """After a change of its sentence. What the change does not touch stays as it was typed."""
        if self.want == self.read or not (topic := requested_topic(want=self.want)):
            return replace(self, read=self.want)
        old, new = type(self)(), self.with_topic(topic)
        if earlier := requested_topic(want=self.read):
            old = old.with_topic(earlier)
        kept = [name for name in _TOPIC_FIELDS if getattr(old, name) == getattr(new, name)]
        kept += ["name"] if self.name not in ("", old.name) else []
        return replace(new, want=self.want, read=self.want, **{n: getattr(self, n) for n in kept})

    def with_topic(self, topic: Topic) -> Self:
        lists = {name: ", ".join(getattr(topic, name)) for name in _LISTS}
        if topic.content == plain_words(topic.subject, topic.language):
            lists["content"] = ""  # so that they follow the subject
        parts = understood_parts(topic)
        return replace(
            self,
            **lists,
            want=topic.want,
            read=topic.want,
            name=topic.name,
            where=parts.get("where", ""),
            languages=parts["language"].replace(" or ", ", "),
            language=topic.language,
            seeds="\n".join(topic.seeds) or self.seeds,
        )

    def with_search(self, choice: str) -> Self:
        search, _, address = choice.partition(":")
        return replace(self, search=search, searxng=address)

    def topic(self, own: Topic | None = None) -> Topic:
        """The sentence's, or the run's `own`, with each field that was edited in its place."""
        is_own = own and self.want in ("", own.want)
        base = (own if is_own else requested_topic(want=self.want)) or Topic("")
        lists = {name: split_terms(getattr(self, name)) for name in _LISTS}
        texts = {"where": self.where, "language": self.language}
        data = lists | texts | {"languages": self.languages or ANY_LANGUAGE}
        typed, shown = parse_topic(tomli_w.dumps(data), "The request"), self.with_topic(base)
        edited = {name for name in data if getattr(self, name) != getattr(shown, name)}
        if not self.languages and not base.name:  # the default of a topic file
            edited.discard("languages")
        edited |= {"content"} if edited & {"subject", "language"} else set()
        edited |= {"since", "until"} if "where" in edited else set()
        topic = replace(base, want=self.want, **{name: getattr(typed, name) for name in edited})
        if topic.result_languages != base.result_languages and self.languages:
            topic = replace(topic, languages=typed.languages)
        if edited & {"kind", "subject"}:
            topic = replace(topic, description="", queries=())
        selectors = (own or base).selectors
        named = " ".join([*(topic.subject or topic.content)[:1], self.kind or "pages"])
        name = own.name if own else self.name or named
        return replace(topic, name=name, selectors=selectors)

    def title(self) -> str:
        if self.spider == "site":
            return self.name or next(map(host_of, _urls(self.seeds)), "site")
        return self.name or ("like these" if self.spider == "examples" else self.topic().name)

    def write(self, folder: Path, uploads: Sequence[Upload] = ()) -> dict[str, str]:
        """Put the crawl's input files into its folder, and give the spider's arguments."""
        budget = str(read_budget(self.max_pages))
        arguments = {"max_pages": budget, "search": self.search_choice(), "allow": self.allow}
        Scope(Arguments({"allow": self.allow}, ["allow"]).words("allow"))  # refuses a bad rule
        arguments["render"] = self.render
        if seeds := _urls(self.seeds):
            arguments["seeds"] = _url_list(folder / SEEDS_FILE, seeds)
        if self.spider == "examples":
            arguments["examples"] = self._write_examples(folder / EXAMPLES, uploads)
        elif self.spider == "site":
            if not seeds:
                raise UserError("Give the address of the site, such as https://example.org/docs/.")
            where = "; ".join(read_conditions(self.where))
            arguments |= {"search": "", "where": where, "columns": self.columns}
        elif self.spider == "genre":
            if not (topic := self.topic()).asks_for_something:
                raise UserError("Say what to look for: give a kind of page, or a subject.")
            if not seeds and self.search == "none":
                raise UserError("There is nowhere to start. Give some seeds, or choose a search.")
            arguments["topic"] = _write(folder / TOPIC_FILE, topic_to_toml(topic))
        else:
            raise unknown_name("spider", self.spider, ["genre", "examples", "site"])
        public = {name: without_secrets(value) for name, value in asdict(self).items()}
        _write(folder / FORM_FILE, json.dumps(public))
        return {name: value for name, value in arguments.items() if value}

    def search_choice(self) -> str:
        if self.search not in ("", "none", *SERVICES):
            raise unknown_name("search service", self.search, [*SERVICES, "none"])
        if self.search != "searxng":
            return self.search
        if not self.searxng:
            raise UserError("Give the address of your SearXNG, such as http://localhost:8080.")
        return f"searxng:{self.searxng}"

    def secret_arguments(self) -> dict[str, str]:
        """Those that a run does not remember, as they hold a password or a token."""
        urls = [url for url in _urls(f"{self.seeds} {self.examples}") if _is_secret(url)]
        search = self.search_choice() if _is_secret(self.searxng) else ""
        given = {"search": search, "seeds": ",".join(urls)}
        return {name: value for name, value in given.items() if value}

    def _write_examples(self, folder: Path, uploads: Sequence[Upload]) -> str:
        urls = _urls(self.examples)
        if not (urls or uploads):
            raise UserError("Give at least one example: its address, or a file.")
        folder.mkdir()
        for number, (name, content) in enumerate(uploads, 1):
            plain = re.sub(r"[^\w.-]+", "-", name)[-60:]
            (folder / f"{number}-{plain}").write_bytes(content)
        listed = [_url_list(folder / "addresses.txt", urls)] if urls else []
        if (folder / "addresses.txt").exists():
            return str(folder)
        return ",".join([str(folder)] * bool(uploads) + listed)


def uploads_in(folder: Path) -> dict[str, Path]:
    """The example files of an earlier crawl, by their names."""
    files = sorted((folder / EXAMPLES).glob("[0-9]*-*"))
    return {file.name.partition("-")[2]: file for file in files if file.resolve() == file}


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
        urls.append(typed if _is_secret(typed) else url)  # a normal form has no password
    return urls


def _url_list(path: Path, urls: Sequence[str]) -> str:
    """A file of them, or the list itself if it holds a secret, which no file may."""
    return ",".join(urls) if any(map(_is_secret, urls)) else _write(path, "\n".join(urls))


def _is_secret(url: str) -> bool:
    return url != without_secrets(url)


def _write(path: Path, text: str) -> str:
    path.write_text(text + "\n", encoding="utf-8")
    return str(path)
