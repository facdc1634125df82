"""A SKOS thesaurus (W3C, 2009) as entries of our own: `preferred = other, other`."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from genrecrawl.errors import UserError, import_extra
from genrecrawl.text.tokens import words
from genrecrawl.want.text import read_text, shorten

_XML_SUFFIXES = (".rdf", ".xml", ".owl", ".skos")
_TURTLE_SUFFIXES = (".ttl", ".nt", ".n3")
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_QUALIFIER = re.compile(r"\s\([^()]*\)\s*$")  # as in "Mercury (planet)"; no text has it


def is_skos(path: str) -> bool:
    return Path(path).suffix.lower() in (*_XML_SUFFIXES, *_TURTLE_SUFFIXES)


def read_skos(path: str, language: str, broader: int = 0) -> tuple[str, ...]:
    """With `broader`, each term stands for the concept that many levels above its own."""
    graph = _parse(path)
    preferred = _labels(graph, language, "prefLabel")
    if not preferred:
        raise UserError(
            f"{path} has no skos:prefLabel in the language {language!r}. "
            "Give a SKOS thesaurus, and name its language with language=."
        )
    others = _labels(graph, language, "altLabel", "hiddenLabel")
    parents = defaultdict(list)
    downward = [(child, parent) for parent, child in _pairs(graph, _SKOS + "narrower")]
    for child, parent in [*_pairs(graph, _SKOS + "broader"), *downward]:
        if parent in preferred:
            parents[child].append(parent)

    def category(concept: Any) -> str:
        for _ in range(broader):
            concept = min(parents[concept], key=preferred.__getitem__, default=concept)
        return preferred[concept][0]

    # A later entry overrules an earlier one, so a concept keeps a word that another only borrows.
    concepts = sorted(preferred, key=preferred.__getitem__)
    return tuple(
        f"{category(concept)} = {', '.join(labels[concept])}"
        for labels in (others, preferred)
        for concept in concepts
        if concept in labels
    )


def _parse(path: str) -> Any:
    rdflib = import_extra("rdflib", "skos", "Reading a SKOS thesaurus")
    text = read_text(path)
    is_xml = re.match(r"\s*<(\?xml|!|[\w:]+[\s>])", text)
    try:
        return rdflib.Graph().parse(data=text.lstrip(), format="xml" if is_xml else "turtle")
    except Exception as error:  # its parsers raise many kinds
        cause = shorten(" ".join(str(error).split()), 120)
        raise UserError(f"{path} is neither RDF/XML nor Turtle: {cause}") from error


def _pairs(graph: Any, predicate: str) -> list[tuple[Any, Any]]:
    from rdflib import URIRef

    return list(graph.subject_objects(URIRef(predicate)))


def _labels(graph: Any, language: str, *names: str) -> dict[Any, list[str]]:
    """Each concept's labels in this language or in none, as plain words."""
    literal_forms = dict(_pairs(graph, _SKOS_XL + "literalForm"))
    found = defaultdict(list)
    for name in names:
        for concept, label in _pairs(graph, _SKOS + name) + _pairs(graph, _SKOS_XL + name):
            label = literal_forms.get(label, label)
            tag = getattr(label, "language", "no literal") or language
            term = " ".join(words(_QUALIFIER.sub("", label), case=False, accents=False))
            if term and tag.lower().partition("-")[0] == language:
                found[concept].append(term)
    return {concept: sorted(terms) for concept, terms in found.items()}
