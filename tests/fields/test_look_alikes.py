"""Values that stand near the right one, and ways to declare it that are easily missed."""

import pytest

from genrecrawl.fields.numbers import read_minutes
from tests.support.fields import PROSE, declared, fields, meta

H1 = "<h1>Tin kettle</h1>"


def product(markup, **options):
    return fields(H1 + markup, "product", **options).data


def offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "GBP", **more}


@pytest.mark.parametrize("head", ["", meta("article:published_time", "2024-11-18")])
@pytest.mark.parametrize(
    "other",
    [
        "<figure><figcaption>The pier, 3 May 2016</figcaption></figure>",
        "<div class=wp-caption>3 May 2016</div>",
        "<p>What came of the vote of 3 May 2016</p>",
    ],
)
def test_a_day_that_the_page_tells_of_is_not_its_own(head, other):
    markup = f"{head}{H1}{other}<p>Published 18 November 2024</p>{PROSE}"
    assert fields(markup).published == "2024-11-18"


@pytest.mark.parametrize(
    "byline",
    [
        "By <b>Ann Test</b><br><small>Countryside Correspondent</small>",
        "By <a href=/ann>Ann Test</a> <span>Harbour Desk</span>",
        "Von Ann Test<br>Büro Kiel",
        "By Ann Test Senior Political Reporter",
        "By <span>Ann</span> <span>Test</span>",
    ],
)
def test_a_job_is_no_part_of_a_name(byline):
    assert fields(f"{H1}<p>{byline}</p>{PROSE}").author == "Ann Test"


SMALL = {"url": "/k?size=s", "sku": "K-S", "availability": "InStock"}
LARGE = {"url": "/k?size=l", "sku": "K-L", "availability": {"@id": "https://schema.org/BackOrder"}}
VARIANTS = [
    declared(
        "Product", name="Tin kettle", brand="Pots", offers=[offer(9, **SMALL), offer(19, **LARGE)]
    ),
    declared(
        "ProductGroup",
        name="Tin kettle",
        brand={"name": "Pots"},
        hasVariant=[
            {"@type": "Product", "name": "Tin kettle", "sku": o["sku"], "offers": offer(price, **o)}
            for price, o in [(9, SMALL), (19, LARGE)]
        ],
    ),
]


@pytest.mark.parametrize("markup", VARIANTS, ids=["offers", "group"])
@pytest.mark.parametrize(
    ("query", "shown"), [("?colour=red&size=l", ""), ("?v=K-L", ""), ("", "<p>£19.00")]
)
def test_the_variant_is_that_which_is_asked_for_or_shown(markup, query, shown):
    data = product(markup + shown, url=f"http://shop.example/k{query}")
    assert list(data.values())[:5] == [19, "GBP", "K-L", "Pots", "BackOrder"]


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Get up to $700 trade-in credit",
        "<h2>Related items</h2><p>Oak chair<p class=price>$80",
        "<h2>You may also like</h2><p>Oak chair</p>"
        + declared("Product", name="Oak chair", offers=offer(80)),
        "<ul><li><a href=/a>Oak chair</a> $80<li><a href=/b>Elm table</a> $90</ul>",
        "<div class=x><h3><a href=/a>Oak chair</a></h3><p class=price>$80</div>" * 2,
        "<p>We gave the harbour school no less than $500.",
    ],
)
def test_a_product_without_a_price_has_none(markup):
    assert product(PROSE + markup)["price"] is None


@pytest.mark.parametrize(
    ("markup", "price", "currency"),
    [
        (declared("Product", offers=offer("19.990", priceCurrency="EUR")), 19.99, "EUR"),
        (declared("Product", offers=offer("19.990", priceCurrency="CLP")), 19990, "CLP"),
        (meta("product:price:amount", "19.990"), 19.99, None),
        ("<p>3万9800円", 39800, "JPY"),
        ("<p>1.5万円", 15000, "JPY"),
        ("<p>R 1 299.00", 1299, "ZAR"),
        ("<p>Fits the R 1250 GS", None, None),
        ("<p>89¢", 0.89, None),
        ("<p>€40 -25%<p>€30", 30, "EUR"),
        ("<p>Members: £8<p>£10", 10, "GBP"),
        (declared("Product", offers=offer(30)) + "<p><s>£30</s> £20", 20, "GBP"),
        (declared("Product", offers=[offer(8, name="Members' price"), offer(10)]), 10, "GBP"),
        (
            declared(
                "Product",
                offers={"priceSpecification": [offer(8, validForMemberTier="gold"), offer(10)]},
            ),
            10,
            "GBP",
        ),
        (
            "<div itemscope itemtype=//schema.org/Product itemref=cost></div><p id=cost "
            "itemprop=offers itemscope><meta itemprop=price content=12>"
            "<meta itemprop=priceCurrency content=EUR>",
            12,
            "EUR",
        ),
    ],
)
def test_the_price(markup, price, currency):
    data = product(markup)
    assert (data["price"], data["currency"]) == (price, currency)


@pytest.mark.parametrize("salary", ["19.990", {"value": {"value": "19.990"}}])
def test_a_declared_salarys_point_is_decimal(salary):
    markup = declared("JobPosting", baseSalary=salary, salaryCurrency="EUR")
    assert fields(markup, "job").data["salary_min"] == 19.99


@pytest.mark.parametrize(
    "markup", [declared("Product", sku="N/A"), "<p>SKU: n/a", "<p>SKU:<p>UPC:", "<p>SKU: -"]
)
def test_a_placeholder_is_no_code(markup):
    assert product(markup)["sku"] is None


def test_a_products_rating_picture_and_bar_code():
    markup = declared(
        "Product",
        review={"reviewRating": {"ratingValue": 1}},
        aggregateRating={"ratingValue": "4,5", "reviewCount": "1,204"},
        image=[{"@type": "ImageObject", "url": "/k.jpg"}],
        gtin13="4006381333931",
    )
    expected = [4.5, 1204, "http://harbourpost.example/k.jpg", "4006381333931"]
    assert list(product(markup).values())[5:] == expected
    assert product(declared("Product", gtin13="4006381333932"))["gtin"] is None


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("45 minutes to 1 hour", 60), ("1 hour - 90 min", 90), ("1 h 15 min to 1 h 30 min", 90)],
)
def test_a_range_of_times_gives_the_longer(text, minutes):
    assert read_minutes(text) == minutes


NEEDED = ["2 leeks", "1 tbsp butter", "4 cups stock", "1 egg"]


@pytest.mark.parametrize(
    "markup",
    [
        "<p><b>Zutaten für die Suppe:</b><ul><li>{}<li>{}</ul><p><b>Zutaten für die Einlage:</b>"
        "<ul><li>{}<li>{}</ul>".format(*NEEDED),
        "<h2>Ingredients</h2><ul><li>{}<li>{}<li>{}<li>{}</ul>".format(*NEEDED) * 2,
        f"<h2>Ingredients</h2><p>{'<br>'.join(NEEDED)}</p>",
        f"<p><b>Ingredients:</b><br>{'<br>'.join(NEEDED)}</p>",
        declared("Recipe", recipeIngredient={"@list": NEEDED}),
        declared("Recipe", recipeIngredient=["<br>".join(NEEDED[:2]), "<br>".join(NEEDED[2:])]),
        declared(
            "Recipe",
            recipeIngredient={
                "@type": "ItemList",
                "itemListElement": [
                    {"@type": "PropertyValue", "value": 2, "name": "leeks"},
                    {"@type": "PropertyValue", "value": 1, "unitText": "tbsp", "name": "butter"},
                    {"@type": "ListItem", "item": {"name": NEEDED[2]}},
                    NEEDED[3],
                ],
            },
        ),
    ],
    ids=range(7),
)
def test_each_ingredient_is_one_item(markup):
    steps = "<h2>Method</h2><p>Chop the leeks and fry them in the butter."
    assert fields(f"<h1>Soup</h1>{markup}{steps}", "recipe").data["ingredients"] == NEEDED


@pytest.mark.parametrize("kind", ["article", "product", None])
def test_any_page_may_declare_questions(kind):
    asked = {"@type": "Question", "name": "Does it whistle?", "acceptedAnswer": {"text": "Yes."}}
    data = fields(H1 + declared("FAQPage", mainEntity=[asked]), kind).data
    assert data["questions"] == [{"question": "Does it whistle?", "answer": "Yes."}]


def test_tags_come_from_keywords_sections_and_breadcrumbs():
    trail = [{"@type": "ListItem", "name": name} for name in ("Home", "Soups", "Leek soup")]
    markup = declared("Recipe", recipeCuisine="Welsh", keywords="leek, soups")
    markup += declared("BreadcrumbList", itemListElement=trail)
    assert fields(markup, "recipe").tags == ["Welsh", "Soups", "leek"]
