import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.want.conditions import Condition, read_conditions


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("price<50", "price < 50"),
        ("sku = 00123", "sku = 00123"),
        ("error < 0.00001", "error < 0.00001"),
        ("Language != English or German", "language != en | de"),
        ("kind = recipes", "kind = recipe"),
        ("Price ≤ $1,200", "price <= 1200 USD"),
        ("price < 19,99 €", "price < 19.99 EUR"),
        ("salary min => 90k eur", "salary_min >= 90000 EUR"),
        ("total minutes < 1.5 hours", "total_minutes < 1.5 h"),
        ("oven temperature > -5 °C", "oven temperature > -5 °C"),
        ("published >= 31.05.2024", "published >= 2024-05-31"),
        ("published > 2024-5", "published > 2024-05"),
        ("released < 3 May 2024", "released < 2024-05-03"),
        ("brand == 'Acme or Zenit'", "brand = Acme | Zenit"),
        ("host <> https://www.A.com/, b.org", "host != a.com | b.org"),
    ],
)
def test_a_condition_is_written_back_in_one_form(typed, written):
    assert str(Condition.parse(typed)) == written
    assert Condition.parse(written) == Condition.parse(typed)


@pytest.mark.parametrize(
    "typed",
    [
        *("", "price", "< 5", "price <", "price < cheap", "price = low", "1 < price < 5"),
        *("host > a.com", "published > soon", "published > 03/04/2024"),
    ],
)
def test_what_is_no_condition_is_refused(typed):
    with pytest.raises(UserError, match="condition"):
        Condition.parse(typed)


@pytest.mark.parametrize(
    ("condition", "value", "unit", "holds"),
    [
        ("price < 50", 49.9, "EUR", True),
        ("price < 50 USD", 50, "USD", False),
        ("price < 50 USD", 10, "EUR", None),
        ("price < 50 USD", 10, None, True),
        ("price < 50 EUR", 10, None, None),
        ("price < 50 kr", 10, "NOK", True),
        ("price < 50", None, None, None),
        ("price <= 0", 0, None, True),
        ("total_minutes <= 1 h", 60, None, True),
        ("weight < 1 kg", 3, "lbs", False),
        ("weight < 1 kg", "900 g", None, True),
        ("weight < 1 kg", 3, "cm", None),
        ("oven temperature >= 200 °C", 392, "°F", True),
        ("yields >= 6", "Serves 8 people", None, True),
        ("yields >= 6", "a crowd", None, None),
        ("ingredients <= 2", ["a", "b", "c"], None, False),
        ("ingredients = egg", ["2 Eggs, beaten"], None, True),
        ("ingredients != egg", ["1 eggplant"], None, True),
        ("published > 2023", "2023-12-31", None, False),
        ("published = 2023-05", "2023-05-09", None, True),
        ("published < 2023-05-09", "spring", None, None),
        ("availability = in stock", "InStock", None, True),
        ("author = ann lee", "Bo Ek; Ann Lee", None, True),
        ("brand = Acme", "Acmeon", None, False),
        ("author = *", None, None, False),
        ("author != *", None, None, True),
        ("truncated = false", False, None, True),
        ("host = a.com", "blog.a.com", None, True),
        ("host = a.com", "mega.com", None, False),
        ("host != a.com | b.com", "b.com", None, False),
    ],
)
def test_holds(condition, value, unit, holds):
    assert Condition.parse(condition).holds(value, unit) is holds


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["x", "price", "host", "published"]), st.text("019.,- $k€hé*|", max_size=9))
def test_any_text_is_refused_or_read_the_same_when_written_back(column, value):
    try:
        condition = Condition.parse(f"{column} = {value}")
    except UserError:
        return
    assert str(Condition.parse(str(condition))) == str(condition)


def test_the_comma_of_a_number_parts_no_conditions():
    assert read_conditions("price < 1,000 and rating > 4") == ("price < 1000", "rating > 4")
    assert read_conditions("price < 9,rating > 4") == ("price < 9", "rating > 4")
