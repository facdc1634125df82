"""The nine ways to turn a topic into a search for seeds (Mangaravite 2014)."""

from collections.abc import Callable, Sequence

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.steering.search.queries import plain_words
from genrecrawl.want.topic import Topic

Terms = Sequence[str]


def _all_of(terms: Terms) -> str:
    return " ".join(terms)


def _any_of(terms: Terms) -> str:
    # Unquoted, a phrase would lend OR its first or last word alone.
    return " OR ".join(f'"{term}"' if " " in term else term for term in terms)


# Each takes the genre and the content terms. Seeds are the results that its queries share.
HEURISTICS: dict[str, Callable[[Terms, Terms], list[str]]] = {
    "unionOR": lambda genre, content: [_any_of([*genre, *content])],
    "unionFirst": lambda genre, content: [_all_of([*genre[:1], *content[:1]])],
    "unionFirstOR": lambda genre, content: [_any_of([*genre[:1], *content[:1]])],
    "justGenre": lambda genre, _: [_all_of(genre)],
    "justGenreOR": lambda genre, _: [_any_of(genre)],
    "justContent": lambda _, content: [_all_of(content)],
    "justContentOR": lambda _, content: [_any_of(content)],
    "intersection": lambda genre, content: [_all_of(genre), _all_of(content)],
    "intersectionFirst": lambda genre, content: [_all_of(genre[:1]), _all_of(content[:1])],
}


def seed_queries(topic: Topic, heuristic: str) -> list[str]:
    """The heuristic's one or two queries. Its name may be in any letter case."""
    name = next((name for name in HEURISTICS if name.lower() == heuristic.lower()), None)
    if name is None:
        raise unknown_name("seed heuristic", heuristic, HEURISTICS)
    queries = HEURISTICS[name](_unquoted(topic.genre), _unquoted(topic.content))
    if not any(queries):
        raise UserError(
            f"The heuristic {name} searches for a list of terms that this topic leaves empty. "
            "Fill that list, or choose unionFirst."
        )
    return [query for query in dict.fromkeys(queries) if query]


def _unquoted(terms: Terms) -> list[str]:
    return [" ".join(plain_words(term)) for term in terms]
