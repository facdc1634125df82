"""A sentence's parts, as the learning of terms reads them."""

from typing import NamedTuple

from genrecrawl.want.sentences.understanding import understand


class Request(NamedTuple):
    language: str
    subjects: tuple[str, ...]
    excluded: tuple[str, ...]


def parse(sentence: str) -> Request:
    topic = understand(sentence)
    return Request(topic.language, topic.subject, topic.exclude)
