import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.fields.columns import ColumnReader
from genrecrawl.fields.quantities import find_quantities
from genrecrawl.page.parsing import parse_page
from genrecrawl.reading import read_document
from tests.support.fields import PROSE, declared, fields, meta


def page_of(markup, kind="product", language="en", url="http://shop.example/a"):
    """As it comes back from a run's file."""
    markup = f"<h1>Tin kettle</h1>{markup}{PROSE}"
    page = read_document(parse_page(url, f"<html>{markup}".encode(), {}))
    stored = json.loads(json.dumps(fields(markup, kind, language, url)._asdict()))
    return page.replace(fields=stored, kinds={kind: 1.0}, language=language)


def cell(name, markup, **options):
    return ColumnReader([name]).read(page_of(markup, **options))[name]


STATE = json.dumps(
    {
        "other": [{"title": "Oak chair", "width": "9 cm"}],
        "own": {"title": "Tin kettle", "width": "21 cm"},
    },
    separators=(",", ":"),
)


@pytest.mark.parametrize(
    ("markup", "means"),
    [
        (declared("Product", width={"value": 21, "unitCode": "CMT"}), "JSON-LD"),
        (declared("Product", additionalProperty={"name": "Width", "value": "21cm"}), "JSON-LD"),
        ("<p itemscope itemtype=Product><meta itemprop=width content='21 cm'>", "microdata"),
        (meta("product:width", "21 cm"), "meta tag"),
        (f"<script type=application/json>{STATE}</script>", "embedded state"),
        ("<table><tr><th>Height<td>30 cm<tr><th>Width (cm)<td>21</table>", "table"),
        ("<table><tr><th>Height<th>Width<tr><td>30 cm<td>21 cm</table>", "table"),
        ("<dl><dt>Height<dd>30 cm<dt>Width<dd>21 cm (8.3 in)</dl>", "table"),
        ("<p>Height: 30 cm | Width: 21 cm</p>", "label"),
        ("<div><div>Width</div><div>21 cm</div></div>", "label"),
        ("<p>It holds a lot of water, although its width is only 21 cm.</p>", "prose"),
    ],
)
def test_every_way_to_state_a_value(markup, means):
    found = cell("width", markup)
    assert (found.value, found.unit, found.means) == (21, "cm", means)
    assert "21" in found.passage


@pytest.mark.parametrize(
    ("name", "language", "markup", "value", "unit"),
    [
        ("weight", "de", "<p>Gewicht: 1,2 Kilogramm", 1.2, "kg"),
        ("poids", "en", "<p>Net weight: 2 lbs.", 2, "lb"),
        ("colour", "ru", "<p>Цвет: синий", "синий", None),
        ("weight", "ja", "<p>重量：約 850 g", 850, "g"),
        ("material", "en", "<p>Material: 100% tin", "100% tin", None),
        ("dimensions", "en", "<p>Dimensions: 21 x 18 x 30 cm", "21 x 18 x 30 cm", None),
        ("model number", "en", "<p>Model: TK-200", "TK-200", None),
        ("charging time", "en", "<p>Charging time: 1 hour and 30 minutes", 90, "minutes"),
        (
            "warranty",
            "en",
            "<p>Every kettle that we sell comes with a two-year warranty.",
            "two-year",
            None,
        ),
        ("delivery date", "fr", "<p>Date de livraison : 3 mai 2024", "2024-05-03", None),
        ("deposit", "en", "<p>Deposit: £1,200", 1200, "GBP"),
        ("number of views", "en", "<p>4 replies 1.9K views", 1900, None),
        ("phone number", "en", "<footer>+44 20 7946 0000</footer>", "+44 20 7946 0000", None),
        (
            "accessories",
            "en",
            "<h2>Accessories</h2><ul><li>Lid<li>Sieve</ul>",
            ["Lid", "Sieve"],
            None,
        ),
    ],
)
def test_values_are_typed_in_any_language(name, language, markup, value, unit):
    assert cell(name, markup, language=language)[:2] == (value, unit)


CARD = "<div class=card><a href=/{0}>Another kettle</a><p>Weight: {0} kg</div>"


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("weight", CARD.format(1) + CARD.format(2)),
        ("weight", "<section><h2>You may also like</h2><p>Oak chair<p>Weight: 9 kg</section>"),
        ("weight", "<p>Weight limit: 90 kg"),
        ("weight", "<p>The hook on the wall will hold anything up to 20 lbs."),
        ("width", "<p>Height: 30 cm"),
        ("weight", "<p>Fat: 12 g"),
        ("phone number", "<p>Our accounts for the years 2021 2020 2019 may be seen at the office."),
        ("oven temperature", "<p>Let the oven come to temperature for at least 20 minutes first."),
        ("rating", declared("Product", review={"reviewRating": {"ratingValue": 1}})),
        ("rating", "<div class=review><p>Ann<p>Rating: 2.0/5</div>"),
        (
            "rating",
            declared("Product", name="Tin kettle", offers={})
            + declared("Product", name="Oak chair", aggregateRating={"ratingValue": 3}),
        ),
        ("number of ratings", declared("Product", aggregateRating={"ratingValue": 4})),
        ("delivery time", "<p>We offer free delivery on all orders of more than $50."),
        ("price per litre", "<p class=price>$20"),
        ("?", "<p>Weight: 2 kg"),
    ],
)
def test_what_the_page_does_not_say_of_itself_is_null(name, markup):
    assert cell(name, markup) is None


def test_each_value_in_a_sentence_goes_to_its_own_words():
    page = page_of(
        "<p>Soup keeps in the fridge for 3 days, or in the freezer for 2 months.", "recipe"
    )
    names = ["how long it keeps in the fridge", "how long it keeps in the freezer"]
    assert [found.value for found in ColumnReader(names).read(page).values()] == [
        "3 days",
        "2 months",
    ]


OFFER = declared(
    "Product", offers={"price": 19.5, "priceCurrency": "EUR", "availability": "InStock"}
)


@pytest.mark.parametrize("name", ["price", "Cost", "Preis", "prix"])
def test_a_name_may_mean_a_field(name):
    assert cell(name, OFFER) == (19.5, "EUR", "offers.price: 19.5", "JSON-LD")


def test_built_in_fields_have_evidence():
    page = page_of(f"<p>By Ann Test, 3 May 2024</p>{OFFER}", "article")
    cells = ColumnReader(["author", "published", "headline"]).read(page)
    assert [found.passage for found in cells.values()] == [
        *["By Ann Test, 3 May 2024"] * 2,
        "Tin kettle",
    ]
    assert cell("in stock", OFFER).value == "InStock"


@pytest.mark.parametrize(
    ("times", "minutes"),
    [({"cookTime": "PT25M"}, 25), ({}, 40), ({"prepTime": "PT10M"}, None)],
)
def test_the_total_stands_for_a_part_only_if_it_is_the_only_time(times, minutes):
    found = cell("cooking time", declared("Recipe", totalTime="PT40M", **times), kind="recipe")
    assert (found and found.value) == minutes


def shop_page(number, markup, host="shop.example"):
    return page_of(markup, url=f"http://{host}/{number}")


def test_a_sites_template_is_learnt_from_its_pages_that_name_the_value():
    shown = "<div class=facts><span class=a>{}</span> <span class=b>Kiel</span></div>"
    tins = ["Tin", "Copper", "Steel"]
    taught = [
        shop_page(n, declared("Product", material=m) + shown.format(m)) for n, m in enumerate(tins)
    ]
    reader, bare = ColumnReader(["material"]), shop_page(9, shown.format("Glass"))
    assert reader.read(bare) == {"material": None}
    reader.learn(iter(taught))
    reader = pickle.loads(pickle.dumps(reader))
    assert reader.read(bare)["material"] == ("Glass", None, "Glass", "site template")
    assert reader.read(shop_page(9, shown.format("Glass"), "other.example"))["material"] is None


def test_a_template_does_not_rename_what_a_page_labels_otherwise():
    row = "<table><tr><th>{}<td>{} cm</table>"
    reader = ColumnReader(["width"])
    reader.learn(shop_page(n, row.format("Width", n)) for n in (20, 21, 22))
    assert reader.read(shop_page(9, row.format("Height", 30)))["width"] is None


def test_selectors():
    markup = "<p class=a>One <b>two</b></p><img src=x.png><img src=y.png>"
    selectors = {
        "a": "css:.a",
        "b": "xpath://img/@src",
        "c": "css:.none",
        "d": "css:img::attr(src)",
    }
    cells = ColumnReader(selectors, selectors).read(
        page_of(markup), lambda: parse_page("http://a.example/", markup.encode(), {})
    )
    pictures = ["x.png", "y.png"]
    assert [found and found.value for found in cells.values()] == [
        "One two",
        pictures,
        None,
        pictures,
    ]


def test_the_body_is_parsed_only_for_a_selector():
    assert ColumnReader(["width"]).read(page_of(""), pytest.fail) == {"width": None}


@pytest.mark.parametrize("selector", [".a", "css:p[", "xpath://p[", "css:"])
def test_a_bad_selector_is_refused_at_once(selector):
    with pytest.raises(UserError, match="'size'"):
        ColumnReader(["size"], {"size": selector})


PARTS = "1 20 1.5 ½ ² ٣ 2024 - – / : x + ( ) , . $ € % ° kg h min May of 5 one to a@b.cd 万 円 k"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*PARTS.split(), " ", " "]), max_size=12).map("".join),
    st.sampled_from(["en", "de", "ja", "ar"]),
)
def test_any_text_gives_quantities_within_it_that_can_be_stored(text, language):
    for quantity in find_quantities(text, language, day_first=True):
        assert 0 <= quantity.start < quantity.end <= len(text)
        json.dumps(quantity, allow_nan=False)
