"""Reading, checking and writing topics."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w

from genrecrawl.errors import UserError, printable, unknown_name
from genrecrawl.fields.selectors import to_xpath
from genrecrawl.terminal import warn
from genrecrawl.text.language import language_code
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import words
from genrecrawl.want.conditions import read_conditions
from genrecrawl.want.dates import day_range
from genrecrawl.want.tables import user_url
from genrecrawl.want.text import read_text, shorten
from genrecrawl.want.toml import parse_toml
from genrecrawl.want.topic import ANY_LANGUAGE, PLN_STEPS, Topic
from genrecrawl.want.topics.genres import with_kinds

MAX_TOPIC_BYTES = 1_000_000
MAX_TERMS = 2_000  # in each list
MAX_TERM_LENGTH = 200

_KEYS = (
    *("name", "description", "want", "kind", "language", "languages", "analysis", "since", "until"),
    *("subject", "exclude", "where", "columns", "not_applied", "genre", "content", "seeds"),
    *("queries", "selectors"),
)
_QUOTES = "\"'“”‘’"


def load_topic(source: str | Path, kind: str = "") -> Topic:
    """The topic in this file, or else the bundled one of this name. `kind` replaces its own."""
    name = str(source).strip()
    bundled = bundled_topics()
    if not Path(name).is_file() and (key := name.lower().removesuffix(".toml")) in bundled:
        resource = files("genrecrawl").joinpath("data", "topics", f"{key}.toml")
        return parse_topic(resource.read_text(encoding="utf-8"), key, kind)
    if re.fullmatch(r"[\w-]*", name) and not Path(name).exists():
        if not Path(f"{name}.toml").is_file():
            error = unknown_name("topic", name, bundled)
            raise UserError(f"{error} Or give the path of a topic file.")
        name += ".toml"
    return parse_topic(read_text(name, MAX_TOPIC_BYTES), name, kind)


def bundled_topics() -> list[str]:
    names = (entry.name for entry in files("genrecrawl").joinpath("data", "topics").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def parse_topic(text: str, origin: str, kind: str = "") -> Topic:
    """The topic in this TOML text. `origin` starts each message, and is the default name."""
    try:
        return _checked(parse_toml(text), origin, kind)
    except UserError as error:
        raise UserError(f"{origin}: {error}") from error


def topic_from_terms(
    genre: str = "", content: str = "", language: str = "", kind: str = ""
) -> Topic:
    """The topic for lists separated by commas, named after their first entries.

    The first language is that of the terms. With several, or "any", results may be in them all.
    """
    lists = {"genre": split_terms(genre), "content": split_terms(content)}
    first_words = words(" ".join(lists["content"][:1] + (split_terms(kind) or lists["genre"])[:1]))
    name = "-".join(first_words)[:60] or "topic"
    several = len(split_terms(language)) > 1 or _is_any(language)
    return _checked(
        {"name": name, "languages" if several else "language": language, **lists}, name, kind
    )


def split_terms(text: str) -> list[str]:
    terms = (term.strip().strip(_QUOTES) for term in re.split("[,;\n]", text.strip("[] ")))
    return [term for term in terms if term.strip()]


def topic_to_toml(topic: Topic, comment: str = "") -> str:
    data = topic.to_dict()
    kept = {key: data[key] for key in _KEYS if data.get(key) or key in ("genre", "content")}
    if topic.subject and topic.content == plain_words(topic.subject, topic.language):
        del kept["content"]  # so that it follows when the subject is edited
    if len(topic.kind) == 1:
        kept["kind"] = topic.kind[0]
    heading = "".join(f"# {printable(line)}".rstrip() + "\n" for line in comment.splitlines())
    return heading + tomli_w.dumps(kept, indent=2)


def _checked(written: Mapping[str, Any], origin: str, kind: str) -> Topic:
    data: dict[str, Any] = {}
    for spelt, value in written.items():
        key = spelt.strip().lower()
        if isinstance(value, dict) and key not in ("columns", "selectors"):
            raise UserError(
                f"a topic has no sections but [selectors]. Remove the line [{shorten(spelt)}]."
            )
        if key not in _KEYS:
            raise unknown_name("key", shorten(spelt), _KEYS)
        if key in data:
            raise UserError(f"{key!r} is given twice. Keep one.")
        data[key] = value
    if kind:
        data["kind"] = kind
    languages = read_languages(_names(data, "languages"))
    if _is_any(_text(data, "language")):
        raise UserError('language is that of the terms. For results in any, set languages = "any".')
    first = next((code for code in languages if code != ANY_LANGUAGE), "en")
    since, until = day_range(str(data.get("since", "")), str(data.get("until", "")))
    columns, selectors = _columns(data)
    subject = _terms(data, "subject", origin)
    language = language_code(_text(data, "language") or first)
    topic = Topic(
        name=_text(data, "name") or Path(origin).stem,
        genre=_terms(data, "genre", origin),
        content=_terms(data, "content", origin) or plain_words(subject, language),
        language=language,
        description=_text(data, "description"),
        seeds=_seeds(_texts(data, "seeds")),
        analysis=_analysis(_texts(data, "analysis")),
        languages=languages,
        want=_text(data, "want"),
        since=since,
        until=until,
        subject=subject,
        exclude=_terms(data, "exclude", origin),
        where=read_conditions(
            _text(data, "where") if _is_text(data, "where") else _texts(data, "where")
        ),
        columns=columns,
        selectors=selectors,
        queries=tuple(_texts(data, "queries")),
        not_applied=tuple(_texts(data, "not_applied")),
    )
    topic = with_kinds(topic, _names(data, "kind"))
    if not topic.asks_for_something:
        raise UserError(
            'The topic has no terms and no kind. Give a kind (such as "recipe"), or list terms '
            'under genre (such as "syllabus"), content (the subject, such as "sql") or both.'
        )
    said = set(words(" ".join(topic.terms)))
    if said and "stopwords" in topic.analysis and said <= stopwords(topic.language):
        raise UserError('Every term is a stopword. Remove "stopwords" from analysis.')
    return topic


def plain_words(phrases: Iterable[str], language: str) -> tuple[str, ...]:
    """A subject's terms, for searching, for choosing links and for the classic method."""
    found = (word for phrase in phrases for word in content_words(phrase, language) or [phrase])
    return tuple({tuple(words(word)): word.lower() for word in found if words(word)}.values())


def _columns(data: Mapping[str, Any]) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
    """The names, and the selectors. A table gives each name its selector, or else ""."""
    listed, tables = data.get("columns", []), [data.get("selectors", {})]
    listed = split_terms(listed) if isinstance(listed, str) else listed
    for entry in reversed(listed if isinstance(listed, list) else [listed]):
        tables.insert(0, {entry: ""} if isinstance(entry, str) else entry)
    columns: dict[str, str] = {}
    for table in tables:
        if not isinstance(table, dict) or not all(isinstance(s, str) for s in table.values()):
            raise UserError(
                'Write columns = ["price", "rating"], and under [selectors] lines such as '
                'price = "css:.price". Put that section last.'
            )
        for name, selector in table.items():
            if name.lower() in _KEYS and selector and not re.match("(?i)css:|xpath:", selector):
                raise UserError(f"{name} stands below a section's heading. Move it above.")
            if selector:
                to_xpath(name, selector)  # refuses a malformed one
            if name := " ".join(name.split()):
                columns[name] = selector or columns.get(name, "")
    return tuple(columns), tuple((name, text) for name, text in columns.items() if text)


def _is_text(data: Mapping[str, Any], key: str) -> bool:
    return isinstance(data.get(key), str)


def _text(data: Mapping[str, Any], key: str) -> str:
    value = data.get(key, "")
    if not isinstance(value, str):
        raise UserError(f'{key} must be text in quotes, as in {key} = "...".')
    return " ".join(value.split())


def _texts(data: Mapping[str, Any], key: str) -> list[str]:
    values = data.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise UserError(f'{key} must be a list of texts in quotes, as in {key} = ["...", "..."].')
    return [" ".join(value.split()) for value in values if value.strip()]


def _names(data: Mapping[str, Any], key: str) -> list[str]:
    """A list, or one text with commas."""
    return split_terms(data[key]) if _is_text(data, key) else _texts(data, key)


def _is_any(language: str) -> bool:
    return language.strip().lower() in (ANY_LANGUAGE, "all", "*")


def read_languages(names: Sequence[str]) -> tuple[str, ...]:
    codes = tuple(dict.fromkeys(language_code(name) for name in names if not _is_any(name)))
    return (ANY_LANGUAGE,) if any(map(_is_any, names)) else codes


def _terms(data: Mapping[str, Any], key: str, origin: str) -> tuple[str, ...]:
    terms = _names(data, key) if key in ("subject", "exclude") else _texts(data, key)
    if len(terms) > MAX_TERMS:
        raise UserError(f"{key} has {len(terms):,} terms. Keep the best {MAX_TERMS:,} at most.")
    distinct: dict[tuple[str, ...], str] = {}
    for term in terms:
        if len(term) > MAX_TERM_LENGTH:
            raise UserError(
                f"The {key} term {shorten(term)!r} has over {MAX_TERM_LENGTH} characters. "
                "Split it into words and short phrases."
            )
        tokens = tuple(words(term))
        if not tokens:
            raise UserError(
                f"The {key} term {term!r} has no letters or digits, so it cannot match. Remove it."
            )
        if tokens in distinct:
            warn(f"{origin}: the {key} term {term!r} repeats {distinct[tokens]!r}; it counts once.")
        distinct.setdefault(tokens, term)
    return tuple(distinct.values())


def _seeds(written: Iterable[str]) -> tuple[str, ...]:
    seeds = []
    for text in written:
        if not (url := user_url(text)):
            raise UserError(f"The seed {shorten(text)!r} is not an http or https URL. Mend it.")
        seeds.append(url)
    return tuple(dict.fromkeys(seeds))


def _analysis(written: Iterable[str]) -> tuple[str, ...]:
    steps = tuple(dict.fromkeys(step.lower() for step in written))
    for step in steps:
        if step not in PLN_STEPS:
            raise unknown_name("analysis step", shorten(step), PLN_STEPS)
    return steps
