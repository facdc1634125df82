"""Learn the lexicon of labels from the statements of `webs/modern`. No answer of its is read.

Run: python -m training.lexicon
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

import numpy as np

from genrecrawl.fields.lexicon import Lexicon, phrase_vectors, rarity, word_vectors
from genrecrawl.fields.quantities import unit_named
from genrecrawl.fields.statements import Statement

MODELS = Path(__file__).parents[1] / "genrecrawl/data/models"
FEWEST_SITES = 3
_NEAREST_WORDS, _PROSE_WEIGHT, _CONFUSABLE = 9, 0.5, 0.35
_MARKUP, _UNSURE = (
    {"JSON-LD", "microdata"},
    {"element name", "heading", "meta tag", "embedded state"},
)
_NUMERIC = {"number", "rating", "year"}

Example = tuple[str, Sequence[Statement]]  # a page's site, and its statements
Place = tuple[str, int, str]  # a site, a page and a kind of value


def train(examples: Iterable[Example]) -> Lexicon:
    """Each site counts once, so that no template is taken for the language."""
    kinds: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    agree: dict[tuple[str, str], set[str]] = defaultdict(set)
    differ: dict[tuple[str, str], set[str]] = defaultdict(set)
    measured: set[tuple[str, str]] = set()
    uses: dict[str, dict[Place, set[str]]] = defaultdict(lambda: defaultdict(set))
    for page, (site, statements) in enumerate(examples):
        values: dict[tuple[str, bool], Statement] = {}
        for statement in map(Statement._make, statements):
            kind = "text" if statement.text and statement.kind == "number" else statement.kind
            near = statement.context.split()[:_NEAREST_WORDS] if kind != "number" else []
            for word in statement.label.split() or near:
                if kind != "text":
                    uses[word][site, page, kind].add(_plain(statement.value))
                weight = 1 if statement.label else _PROSE_WEIGHT
                kinds[word, kind][site] = max(weight, kinds[word, kind].get(site, 0))
            if 0 < len(statement.label.split()) <= 3 and _can_be_compared(statement):
                values.setdefault((statement.label, statement.means in _MARKUP), statement)
        # Where a page was never changed, no label tells which of its days it means.
        days = Counter(s.value for key, s in values.items() if s.kind == "date" and key[1])
        values = {
            key: s
            for key, s in values.items()
            if s.kind != "date" or (len(days) > 1 and days[s.value] <= 1)
        }
        for (one, first), (other, second) in combinations(sorted(values.items()), 2):
            if first.kind == second.kind or {first.kind, second.kind} <= _NUMERIC:
                if _plain(first.value) != _plain(second.value):
                    if first.kind != "text" or one[1] != other[1]:
                        differ[one[0], other[0]].add(site)
                    if first.kind != "text":
                        measured.add((one[0], other[0]))
                elif one[1] != other[1] and one[0] != other[0]:  # what is declared, and then shown
                    agree[one[0], other[0]].add(site)
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for (word, kind), sites in sorted(kinds.items()):
        counts[word][kind] = sum(sites.values())
    same = [
        pair for pair, sites in agree.items() if len(sites) >= max(2, 2 * len(differ.get(pair, ())))
    ]
    different = [
        pair
        for pair, sites in differ.items()
        if len(sites) >= max(FEWEST_SITES, 2 * len(agree.get(pair, ())))
        and pair[0] != pair[1]
        and pair in measured
        and np.dot(*phrase_vectors([label.split() for label in pair])) > _CONFUSABLE
    ]
    common = {word: found for word, found in counts.items() if max(found.values()) >= 2}
    units = [word for word in common if unit_named(word, "en")]
    rivals = _rivals(list(common), uses)
    return Lexicon(common, _both_ways(same), _both_ways(different), _both_ways(rivals), units)


def _rivals(words: list[str], uses: dict[str, dict[Place, set[str]]]) -> list[tuple[str, str]]:
    """Words of like meaning that, on one page, mostly stand by different values of one kind."""
    vectors, found = word_vectors(words), []
    for first, second in np.argwhere(np.triu(vectors @ vectors.T > _CONFUSABLE, 1)):
        one, other = uses[words[first]], uses[words[second]]
        shared = one.keys() & other.keys()
        apart = {place[0] for place in shared if one[place].isdisjoint(other[place])}
        if len(apart) >= max(2, 0.6 * len({place[0] for place in shared})):
            found.append((words[first], words[second]))
    return found


def _can_be_compared(statement: Statement) -> bool:
    """Noughts and ones agree by chance, and words such as "from" name nothing."""
    is_telling = max(map(rarity, statement.label.split())) > 0.3
    is_chance = statement.kind == "clock" or statement.value in (0, 1)
    return is_telling and not (is_chance or statement.text or statement.means in _UNSURE)


def _plain(value: object) -> str:
    return (", ".join(value) if isinstance(value, list) else str(value)).lower().removesuffix(".0")


def _both_ways(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for one, other in sorted([*pairs, *(pair[::-1] for pair in pairs)]):
        found[one].append(other)
    return dict(found)


def save(lexicon: Lexicon) -> None:
    text = json.dumps(asdict(lexicon), ensure_ascii=False, separators=(",", ":"))
    (MODELS / "lexicon.json").write_text(text + "\n", encoding="utf-8")


def main() -> None:
    from benchmarks.held_out import labelled_pages
    from genrecrawl.reading import read_document
    from genrecrawl.text.urls import site_of

    pages = (read_document(document) for document, _ in labelled_pages())
    examples = [(site_of(page.url), page.fields["statements"]) for page in pages]
    save(train(examples))


if __name__ == "__main__":
    main()
