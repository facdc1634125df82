"""The topic that a user's options ask for, and the account of it that the user checks."""

from collections.abc import Iterable
from dataclasses import replace

from genrecrawl.errors import UserError
from genrecrawl.text.language import LANGUAGES
from genrecrawl.want.conditions import Condition, read_conditions
from genrecrawl.want.sentences.understanding import understand
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic, split_terms, topic_from_terms

# The names of the flags, of the spider arguments and of `requested_topic`'s parameters.
TOPIC_OPTIONS = ("want", "topic", "kind", "content", "language", "exclude", "where", "columns")


def requested_topic(
    own: Topic | None = None,
    *,
    want: str = "",
    topic: str | None = None,
    kind: str = "",
    genre: str = "",
    content: str = "",
    language: str = "",
    exclude: str | Iterable[str] = "",
    where: str | Iterable[str] = "",
    columns: str | Iterable[str] = "",
) -> Topic | None:
    """From a sentence, a topic file or terms; failing these the run's `own`, if there is one."""
    chosen = own
    if want:
        if topic is not None or genre or content:
            raise UserError("Give either want, or a topic, genre or content, not both.")
        # The run's own topic has what it learnt from this sentence, and its labels.
        if not own or own.want != " ".join(want.split()) or kind or language:
            chosen = understand(want, kind, language)
    elif topic is not None:
        if genre or content or language:
            raise UserError("Give either a topic, or genre, content and language, not both.")
        chosen = load_topic(topic, kind)
    elif kind or genre or content or language:
        chosen = topic_from_terms(genre, content, language or (own.language if own else ""), kind)
    return chosen and overruled(chosen, exclude, where, columns)


def overruled(
    topic: Topic,
    exclude: str | Iterable[str] = "",
    where: str | Iterable[str] = "",
    columns: str | Iterable[str] = "",
) -> Topic:
    """Each part that is given takes the place of the topic's; a condition, of its column's."""
    given = read_conditions(where)
    limited = {Condition.parse(text).column.lower() for text in given}
    kept = (str(c) for c in topic.conditions if c.column.lower() not in limited)
    topic = replace(topic, since="", until="") if "published" in limited else topic
    return replace(
        topic,
        exclude=_listed(exclude) or topic.exclude,
        where=(*kept, *given),
        columns=_listed(columns) or topic.columns,
    )


def understood(topic: Topic) -> str:
    """The lines under "Understood:", and those under "Not applied:" if there are any."""
    lines = [f"  {name + ':':10}{value}" for name, value in understood_parts(topic).items()]
    if topic.not_applied:
        lines += ["Not applied:", *(f"  {part}" for part in topic.not_applied)]
    return "\n".join(lines)


def understood_parts(topic: Topic) -> dict[str, str]:
    """By their names on screen. `topic.not_applied` has the rest of the sentence."""
    by_words = f"by the words {', '.join(topic.genre)}" if topic.genre else ""
    languages = (LANGUAGES[code].capitalize() for code in topic.result_languages)
    days = (("published >=", topic.since), ("published <=", topic.until))
    parts = {
        "kind": " or ".join(topic.kind) or by_words or "any",
        "language": " or ".join(languages) or "any",
        "subject": " or ".join(topic.subject) or ", ".join(topic.content) or "any",
        "without": ", ".join(topic.exclude),
        "where": ", ".join([*topic.where, *(f"{limit} {day}" for limit, day in days if day)]),
        "columns": ", ".join(topic.columns),
    }
    return {name: value for name, value in parts.items() if value}


def _listed(names: str | Iterable[str]) -> tuple[str, ...]:
    listed = split_terms(names) if isinstance(names, str) else names
    return tuple(dict.fromkeys(" ".join(name.split()) for name in listed))
