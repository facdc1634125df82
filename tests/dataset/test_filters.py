import pytest

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.errors import UserError
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import parse_topic, topic_to_toml

ROW = {"kind": "recipe", "language": "de", "published": "2024-02-29", "opt_out": ["noai"]}
PAGE = Page("http://shop.example/", fields={"data": {"price": 20.0, "currency": "EUR"}})


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({}, None),
        ({"kind": "Recipes, article", "language": "fr,German"}, None),
        ({"kind": "article"}, "kind"),
        ({"language": "pt-BR"}, "language"),
        ({"language": "Any"}, None),
        ({"since": "2024-02-29", "until": "29/02/2024"}, None),
        ({"since": "2024", "until": "2024-02"}, None),
        ({"since": "1 March 2024"}, "date"),
        ({"until": "2/28/2024"}, "date"),
        ({"skip_opt_out": True}, "opt-out"),
        ({"where": ["price < 50", "host = shop.example", "Kind = recipe"]}, None),
        ({"where": "price < 50 USD"}, "not telling whether price < 50 USD"),
        ({"where": ["rating > 4", "price > 20"]}, "failing price > 20"),
    ],
)
def test_a_row_is_rejected_with_its_cause(typed, cause):
    assert RowFilter.parse(**typed).rejects(ROW, PAGE) == cause


def test_a_page_without_a_date_is_in_no_range():
    assert RowFilter(until="2030-01-01").rejects(ROW | {"published": None}, PAGE) == "no date"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"since": "03/04/2024"}, "not a clear date"),
        ({"until": "2024-13"}, "not a clear date"),
        ({"since": "2025", "until": "2024"}, "Swap them"),
        ({"kind": "recipie"}, "recipe"),
    ],
)
def test_unclear_filters_are_refused(typed, message):
    with pytest.raises(UserError, match=message):
        RowFilter.parse(**typed)


@pytest.mark.parametrize("since", ["2024", '"2024-01"', "2024-01-01", "2024-01-01T08:00:00Z"])
def test_a_topic_has_dates_in_any_spelling(since):
    topic = parse_topic(f'kind = "article"\nsince = {since}\nuntil = 2025', "news")
    assert (topic.since, topic.until) == ("2024-01-01", "2025-12-31")
    assert parse_topic(topic_to_toml(topic), "news") == topic == Topic.from_dict(topic.to_dict())
    assert RowFilter(since="2020-01-01").within(topic) == RowFilter.parse("", "", "2020", "2025")
