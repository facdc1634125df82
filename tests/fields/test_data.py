import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.api import extract
from genrecrawl.dataset.arrow import arrow_schema
from genrecrawl.fields.numbers import read_minutes
from genrecrawl.limits import MAX_JSON_LENGTH
from tests.support.fields import PROSE, declared, fields, meta

INGREDIENTS = ["2 leeks", "1 tbsp butter", "4 cups stock"]
STEPS = ["Chop the leeks and fry them in the butter.", "Add the stock and simmer until soft."]
SOUP = {"ingredients": INGREDIENTS, "instructions": STEPS, "yields": "4", "total_minutes": 45}


def each(template, values):
    return "".join(map(template.format, values))


@pytest.mark.parametrize(
    "markup",
    [
        declared(
            ["Recipe", "NewsArticle"],
            recipeIngredient=INGREDIENTS,
            recipeInstructions={
                "@type": "HowToSection",
                "name": "Soup",
                "itemListElement": [{"@type": "HowToStep", "text": step} for step in STEPS],
            },
            recipeYield=4,
            prepTime="PT15M",
            cookTime="PT30M",
        ),
        declared(
            "http://schema.org/Recipe",
            recipeIngredient="<br>".join(INGREDIENTS),
            recipeInstructions=f"1. {STEPS[0]}\n2. {STEPS[1]}",
            recipeYield="4",
            totalTime="45 minutes",
        ),
        "<div itemscope itemtype=https://schema.org/Recipe><b itemprop=recipeYield>4</b>"
        "<time itemprop=totalTime datetime=PT45M>soon</time>"
        + each("<p itemprop=recipeIngredient>{}</p>", INGREDIENTS)
        + f"<ol itemprop=recipeInstructions>{each('<li>{}', STEPS)}</ol></div>",
        f"<p>Serves: 4<p>Total time: 45 min<h2>Ingredients</h2><ul>{each('<li>{}', INGREDIENTS)}"
        f"</ul><h2>Method</h2>{each('<p>{}', STEPS)}<h2>Comments</h2>{PROSE}",
        "<p>Portionen: 4<p>Gesamtzeit: 45 Minuten<h2>Zutaten</h2><table>"
        + each("<tr><td>{0[0]}<td>{0[2]}", [line.partition(" ") for line in INGREDIENTS])
        + f"</table><h2>Zubereitung</h2><ol>{each('<li>{}', STEPS)}</ol>",
    ],
    ids=["json-ld", "json-ld as text", "microdata", "shown", "shown in a table"],
)
def test_a_recipe(markup):
    assert fields(f"<h1>Leek soup</h1>{markup}", "recipe").data == SOUP


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("P0DT1H30M", 90), ("1 h 30", 90), ("1½ hours", 90), ("1 час 30 минут", 90), ("PT0S", None)],
)
def test_durations(text, minutes):
    assert read_minutes(text) == minutes


OFFER = {"price": "1299.00", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}


@pytest.mark.parametrize(
    "markup",
    [
        declared("Product", name="Oak chair", offers={"price": 80})
        + declared("Product", name="Tin kettle", sku="K1", brand={"name": "Pots"}, offers=[OFFER]),
        "<div itemscope itemtype=//schema.org/Product><i itemprop=sku>K1</i><i itemprop=brand>Pots"
        "</i><p itemprop=offers itemscope itemtype=//schema.org/Offer>"
        + each("<meta itemprop={0[0]} content={0[1]} >", OFFER.items()),
        meta("product:price:amount", "1.299,00")
        + meta("product:price:currency", "EUR")
        + meta("product:availability", "in stock")
        + "<p>SKU: K1<dl><dt>Brand<dd>Pots</dl>",
    ],
    ids=["json-ld", "microdata", "open graph"],
)
def test_a_product(markup):
    data = fields(f"<h1>Tin kettle</h1>{markup}", "product").data
    assert list(data.values())[:5] == [1299, "EUR", "K1", "Pots", "InStock"]


@pytest.mark.parametrize(
    ("markup", "price", "currency"),
    [
        ("<p>1.299 €", 1299, "EUR"),
        ("<p>1 299,50 zł", 1299.5, "PLN"),
        ("<p>₹1,29,900", 129900, "INR"),
        ("<p>$19<sup>99</sup>", 19.99, None),
        ("<p><del>£30</del> £19.99", 19.99, "GBP"),
        ("<p>Free delivery over £50<p class=price>£19.99", 19.99, "GBP"),
        ("<p>Holds 2 litres", None, None),
    ],
)
def test_a_shown_price(markup, price, currency):
    data = fields(f"<h1>Tin kettle</h1>{markup}", "product").data
    assert (data["price"], data["currency"]) == (price, currency)


def test_a_thread_has_each_post_as_it_was_written():
    question = "How do I sort 10{} rows without running out of memory on a small machine?"
    answer = "Sort them in parts, and then merge the parts as you read them:"
    code = "for part in parts:\n    part.sort()"
    bodies = [question.format("<sup>6</sup>"), f"{answer}<pre>{code}</pre>", "Thanks!"]
    markup = "".join(
        f"<div class=post><p><a class=username>user{n}</a> <time datetime=2024-05-0{n}>then</time>"
        f"<div class=post-body>{body}</div><div class=signature>Sail on</div></div>"
        for n, body in enumerate(bodies, 1)
    )
    found = fields(f"<h1>Sorting</h1>{markup}", "forum")
    assert (found.author, found.published) == ("user1", "2024-05-01")
    assert found.data["posts"] == [
        {"author": f"user{n}", "published": f"2024-05-0{n}", "text": text}
        for n, text in enumerate([question.format("^6"), f"{answer}\n{code}", "Thanks!"], 1)
    ]


def test_a_declared_thread():
    reply = {"@type": "Comment", "text": "Merge.", "author": {"name": "bo"}}
    markup = declared("DiscussionForumPosting", text="How?", author="ann", comment=[reply])
    posts = fields(markup, "forum").data["posts"]
    assert [(post["author"], post["text"]) for post in posts] == [("ann", "How?"), ("bo", "Merge.")]


@pytest.mark.parametrize(
    "markup",
    [
        declared(
            "JobPosting",
            title="Ferry captain",
            hiringOrganization={"name": "Harbour Lines"},
            jobLocation={"address": {"addressLocality": "Kiel", "addressCountry": "DE"}},
            employmentType="Full-time",
            validThrough="2024-05-31T00:00",
            baseSalary={
                "currency": "EUR",
                "value": {"minValue": 45000, "maxValue": "55000", "unitText": "YEAR"},
            },
        ),
        "<ul><li>Company: Harbour Lines<li>Location: Kiel, DE<li>Job type: Full-time"
        "<li>Salary: €45-55k a year<li>Closing date: 31 May 2024</ul>",
        "<dl><dt>Arbeitgeber<dd>Harbour Lines<dt>Arbeitsort<dd>Kiel, DE<dt>Vertragsart<dd>Full-time"
        "<dt>Gehalt<dd>45.000 - 55.000 € im Jahr<dt>Bewerbungsfrist<dd>31.05.2024</dl>",
    ],
    ids=["json-ld", "shown", "shown in German"],
)
def test_a_job_offer(markup):
    assert extract(f"<h1>Ferry captain</h1>{markup}{PROSE}")["data"] == {
        "employer": "Harbour Lines",
        "location": "Kiel, DE",
        "employment_type": "Full-time",
        "salary_min": 45000,
        "salary_max": 55000,
        "salary_period": "year",
        "currency": "EUR",
        "valid_through": "2024-05-31",
    }


@pytest.mark.parametrize(
    ("markup", "start"),
    [
        (
            declared(
                "MusicEvent",
                name="Harbour songs",
                startDate="2024-05-03T19:00+02:00",
                endDate="2024-05-04",
                location={"name": "Old Pier", "address": "Kiel"},
                organizer={"name": "Harbour Choir"},
                offers=[{"price": price, "priceCurrency": "EUR"} for price in (20, 12)],
            ),
            "2024-05-03T19:00:00+02:00",
        ),
        (
            "<p>When: 3 May 2024 to 4 May 2024<p>Venue: Old Pier, Kiel<p>Organiser: Harbour Choir"
            "<p>Tickets: €20, or €12 for children",
            "2024-05-03",
        ),
    ],
    ids=["json-ld", "shown"],
)
def test_an_event(markup, start):
    row = extract(f"<h1>Harbour songs</h1>{markup}{PROSE}")
    assert row["published"] is None
    assert row["data"] == {
        "start": start,
        "end": "2024-05-04",
        "location": "Old Pier, Kiel",
        "organizer": "Harbour Choir",
        "price": 12,
        "currency": "EUR",
    }


def test_a_list_of_events_is_no_event():
    entry = "<h2>Harbour songs</h2><p>Date: 3 May 2024<p>Venue: Old Pier<p>Tickets: €12"
    assert extract(entry)["kind"] == "event" != extract(entry * 5)["kind"]


ASKED = [("May I bring a dog?", "Yes, on a lead."), ("How big is a cabin?", "About 8 m{}.")]
SHOWN = [(question, answer.format("<sup>2</sup>")) for question, answer in ASKED]


@pytest.mark.parametrize(
    "markup",
    [
        declared(
            "FAQPage",
            mainEntity=[
                {"@type": "Question", "name": name, "acceptedAnswer": {"text": text}}
                for name, text in SHOWN
            ],
        ),
        each("<details><summary>{0[0]}</summary><p>{0[1]}</details>", SHOWN),
        each("<h2>{0[0]}</h2><p>{0[1]}", SHOWN),
    ],
    ids=["json-ld", "folded", "headings"],
)
def test_an_faq(markup):
    row = extract(f"<title>FAQ</title><main><h1>FAQ</h1>{markup}</main><footer>Imprint</footer>")
    dog, cabin = row["data"]["questions"]
    assert tuple(dog.values()) == ASKED[0]
    assert cabin["answer"] in ("About 8 m².", "About 8 m^2.")


def with_json_ld(script):
    return extract(f"<script type=application/ld+json>{script}</script><h1>A new ferry</h1>{PROSE}")


@pytest.mark.parametrize(
    "script",
    [
        '<!-- {"@type": "Article", "author": "Ann Test",} -->',
        '/*<![CDATA[*/ {"@type": "Article", "about": "a\nb", "author": "Ann Test"}; /*]]>*/',
        '{"@type": "WebSite"}\n{"@type": "Article", "author": "Ann Test"}',
        '{"@type": "Article", // a note\n"url": "http://a.example", "author": "Ann Test"}',
        r'{"@type": "Article", "about": "Ann\'s C:\data", "author": "Ann Test"}',
        r'{"@type": "Article", "author": "Ann\u0000 Test\ud83d"}',
        '{"@graph": [{"@type": "Article", "author": {"@id": "a"}},'
        '{"@id": "a", "name": "Ann Test"}]}',
    ],
    ids=range(7),
)
def test_common_slips_in_json_ld_are_forgiven(script):
    assert with_json_ld(script)["author"] == "Ann Test"


CYCLE = {"@type": "Recipe", "@id": "a", "recipeInstructions": [{"@id": "a"}] * 400}
HOSTILE = {
    "cut off": '{"@type": "Recipe", "name": "So',
    "deep": '{"a": [' * 50_000,
    "deep and whole": '{"@type": "Article", "mainEntity": ' * 900 + "1" + "}" * 900,
    "huge": json.dumps({"@type": "Article", "about": "a" * MAX_JSON_LENGTH}),
    "many items": json.dumps([{"@type": "Product"}] * 40_000),
    "many scripts": "{}</script><script type=application/ld+json>" * 10_000,
    "long number": '{"@type": "Product", "offers": {"price": 1%s}}' % ("0" * 9000),
    "cycle": json.dumps(CYCLE | {"itemListElement": CYCLE["recipeInstructions"]}),
    "circular product": json.dumps(
        {"@type": "Product", "@id": "a", "name": "A new ferry"}
        | {name: [{"@id": "a"}] * 200 for name in ("hasVariant", "offers", "author", "seller")}
    ),
    "unclosed strings": '{"a": ' + '\\"/*' * 100_000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_broken_or_huge_json_ld_never_costs_the_page(name):
    row = with_json_ld(HOSTILE[name])
    assert (row["headline"], row["text"]) == ("A new ferry", f"A new ferry\n{PROSE[3:-4]}")


NAMES = (
    "@id @type @value @graph name text headline author datePublished offers price priceCurrency "
    "recipeIngredient recipeInstructions recipeYield totalTime itemListElement baseSalary value "
    "location address startDate acceptedAnswer articleBody license sku"
)
TYPES = {"Recipe": "recipe", "Product": "product", "JobPosting": "job", "Event": "event"}
TYPES |= {"Question": "faq", "Comment": "forum"}
PROPERTIES = st.sampled_from(NAMES.split())
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from([*TYPES, "", "a", "²", "1e999", "9" * 40, "<p>", "[{", "\ud800", "PT5M"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(PROPERTIES, inner, max_size=4),
    max_leaves=6,
)


@pytest.mark.parametrize("type_", TYPES)
@settings(max_examples=30)
@given(properties=st.dictionaries(PROPERTIES, VALUES, min_size=4, max_size=10))
def test_any_json_ld_gives_fields_that_fit_the_schema(type_, properties):
    import pyarrow

    found = fields(declared(type_, **properties), TYPES[type_])._asdict()
    json.dumps(found, allow_nan=False)
    [row] = pyarrow.Table.from_pylist([found], arrow_schema()).to_pylist()
    assert {name: row["data"][name] for name in found["data"]} == found["data"]
