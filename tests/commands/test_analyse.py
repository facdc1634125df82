import json

import pytest

from genrecrawl.errors import UserError
from genrecrawl.published.analysis.switches import build_analyzer

TURTLE = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix : <http://animals.example/> .
:animal skos:prefLabel "animal"@en, "bicho"@pt ; skos:narrower :pet .
:pet skos:prefLabel "pet"@en-GB .
:dog skos:prefLabel "dog"@en, "cão"@pt ; skos:altLabel "hound"@en, "man's best friend", "wolf"@en ;
     skos:altLabel "cachorro"@pt ; skos:broader :pet .
:wolf skos:prefLabel "wolf (mammal)"@en ; skos:broader :animal .
:cat xl:prefLabel [ xl:literalForm "cat"@en ] ; skos:hiddenLabel "moggy"@en ; skos:broader :pet .
"""
TEXT = "Hounds, man's best friend, a moggy and a wolf"


@pytest.fixture(params=["ttl", "rdf", "nt"])
def thesaurus(request, tmp_path):
    from rdflib import Graph

    path = tmp_path / f"animals.{request.param}"
    syntax = {"ttl": "turtle", "rdf": "xml", "nt": "nt"}[request.param]
    path.write_text(Graph().parse(data=TURTLE).serialize(format=syntax), encoding="utf-8-sig")
    return str(path)


@pytest.mark.parametrize(
    ("broader", "expected"),
    [("0", "dog dog cat wolf"), ("1", "pet pet pet animal"), ("9", "animal animal animal animal")],
)
def test_skos_terms_count_as_their_preferred_or_broader_term(thesaurus, broader, expected):
    switches = {"thesaurus": f"only:{thesaurus}", "broader": broader, "skip": "stem,spelling"}
    assert build_analyzer("en", switches).tokens(TEXT) == expected.split()


def test_skos_labels_are_taken_in_the_crawls_language(thesaurus):
    switches = {"thesaurus": thesaurus, "skip": "stem,spelling"}
    assert build_analyzer("pt", switches).tokens("cachorro hound") == ["cao", "hound"]


@pytest.mark.parametrize(
    ("text", "switches", "cause"),
    [
        ("dog = hound", {}, "neither RDF/XML nor Turtle"),
        ("<rdf:RDF><a>", {}, "neither RDF/XML nor Turtle"),
        ("<http://a.example/1> <http://a.example/2> 3 .", {}, "no skos:prefLabel"),
        (TURTLE, {"broader": "up"}, "not a number of levels"),
        (TURTLE, {"broader": "1", "thesaurus": "on"}, "needs categories"),
    ],
)
def test_a_bad_thesaurus_is_refused_with_its_cause(tmp_path, text, switches, cause):
    (path := tmp_path / "bad.ttl").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=cause):
        build_analyzer("en", {"thesaurus": str(path), **switches})


def test_analyse_counts_terms_and_what_each_step_did(command, tmp_path):
    (pages := tmp_path / "pages").mkdir()
    (pages / "one.html").write_text("<p>The dog and the hound recieve walks, walking.</p>")
    (pages / "two.html").write_text("<p>A dog sleeps.</p>")
    (tmp_path / "animals.ttl").write_text(TURTLE, encoding="utf-8")
    own = f"only:{tmp_path / 'animals.ttl'}"
    done = command(
        "analyse", pages, "--language", "en", "--thesaurus", own, "-o", tmp_path / "out", "--json"
    )
    found = json.loads(done.stdout)
    assert found.pop("terms") == {"dog": 3, "walks": 2, "receive": 1, "sleeps": 1}
    assert found == pytest.approx(
        {
            "documents": 2,
            "in_thesaurus": (2 / 5 + 1 / 2) / 2,
            "saved_by_stemming": (1 / 4 + 0) / 2,
            "misspelt_tokens": (1 / 8 + 0) / 2,
            "misspelt_documents": 1 / 2,
        }
    )
    assert (tmp_path / "out" / "terms.csv").read_text("utf-8-sig").startswith("count,term\n3,dog")
    assert (tmp_path / "out" / "terms.png").stat().st_size
    assert "fetches no URL" in command("analyse", "http://a.example/page").stderr
