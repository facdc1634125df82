"""New topic files, started from a bundled genre or a kind."""

from dataclasses import replace

from genrecrawl.text.tokens import words
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import split_terms, topic_from_terms, topic_to_toml
from genrecrawl.want.topics.genres import Genre

_ABOUT = {"en": "about", "pt": "sobre"}
_HEADING = """\
A term is a word or a phrase. Case, accents and punctuation do not matter.
After editing, run `topic check` on this file."""
_NOTES = {
    "subject": "What it is ABOUT: a result fits one of these phrases, in all of its parts.",
    "genre": "What KIND of page: words found on such pages whatever their subject.\n"
    "Put the most telling first, since searches are made from them.",
    "content": "What it is ABOUT: words found on pages of any kind on this subject.\n"
    "Aim for 5 to 20: its names, synonyms, abbreviations and specialist words.",
}
_FOOTER = """
# Pages to start from. Without them, the crawl starts from a web search.
# seeds = ["https://example.org/"]

# With method=classic, to let "exam" match "exams" ("stem" goes further):
# analysis = ["plural"]
"""


def new_topic(genre: Genre, about: str) -> Topic:
    subject = split_terms(about)
    # A word in both lists would let a page's subject pass for its genre.
    taken = [words(term) for term in subject]
    kind = ",".join(term for term in genre.terms if words(term) not in taken)
    topic = topic_from_terms(kind, about, genre.language)
    first = subject[:1]
    return replace(
        topic,
        name="-".join(words(" ".join([*first, genre.name])))[:60],
        description=f" {_ABOUT[genre.language]} ".join([genre.description, *first]),
    )


def commented_toml(topic: Topic) -> str:
    """The topic's file, with notes for a first-time editor."""
    text = topic_to_toml(topic, _HEADING)
    for key, note in _NOTES.items():
        comment = "".join(f"# {line}\n" for line in note.splitlines())
        text = text.replace(f"\n{key} = ", f"\n\n{comment}{key} = ")
    return text + _FOOTER
