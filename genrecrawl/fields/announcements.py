"""The fields of job offers and events."""

import re

from genrecrawl.fields import labels
from genrecrawl.fields.data import Event, Job
from genrecrawl.fields.dates import find_dates, read_date, read_moment
from genrecrawl.fields.items import NOTHING, Item
from genrecrawl.fields.numbers import currency_code, find_money, read_range
from genrecrawl.fields.prices import Price
from genrecrawl.fields.product import declared_number, offers_of
from genrecrawl.fields.sources import Sources

EVENT_TYPE = re.compile(r"(?!publication|broadcast|delivery)\w*event$|festival|hackathon")
_ADDRESS = ("streetaddress", "addresslocality", "addressregion", "addresscountry")


def read_job(page: Sources, headline: int | None) -> Job:
    item = page.own_item(page.items("jobposting"), headline)
    salary = next(iter(item.items("basesalary")), NOTHING)
    amount = next(iter(salary.items("value")), salary)
    currency = currency_code(salary.text("currency") or item.text("salarycurrency"))
    low = declared_number(amount, "minvalue", "value", currency=currency) or None
    high = declared_number(amount, "maxvalue", "value", currency=currency) or None
    period = amount.text("unittext") or salary.text("unittext") or ""
    if not low and not high and re.fullmatch(r"[\d.]+", item.text("basesalary") or ""):
        low = high = declared_number(item, "basesalary", currency=currency) or None
    if not low and not high:
        period = item.text("basesalary") or next(page.labelled(labels.SALARY), "")
        low, high = read_range(period, currency)
        currency = currency or next((money.currency for money in find_money(period[:200])), None)
    periods = (name for name, words in labels.PERIODS.items() if words.search(period))
    is_remote = item.text("joblocationtype") == "TELECOMMUTE"
    return Job(
        employer=item.text("hiringorganization") or next(page.labelled(labels.EMPLOYER), None),
        location=_places(item, "joblocation")
        or ("Remote" if is_remote else next(page.labelled(labels.PLACE), None)),
        employment_type="; ".join(item.texts("employmenttype"))
        or next(page.labelled(labels.EMPLOYMENT), None),
        salary_min=low,
        salary_max=high,
        salary_period=next(periods, None) if low or high else None,
        currency=currency if low or high else None,
        valid_through=read_date(
            item.text("validthrough") or next(page.labelled(labels.DEADLINE), None), page.day_first
        ),
    )


def read_event(page: Sources, headline: int | None) -> Event:
    item = page.own_item(page.items_where(EVENT_TYPE.match), headline)
    start, end = (
        read_moment(item.text(name) or next(page.meta(tag), None), page.day_first)
        for name, tag in (("startdate", "event:start_time"), ("enddate", "event:end_time"))
    )
    if start is None:
        shown = (
            [d.day for d in find_dates(text, page.day_first)] for text in page.labelled(labels.WHEN)
        )
        days = next(filter(None, shown), [])
        start, end = min(days, default=None), max(days) if days[1:] else end
    prices = [offer.price for offer in offers_of(item) if offer.price.amount is not None]
    prices = prices or [
        Price(money.amount, money.currency)
        for money in find_money(next(page.labelled(labels.ADMISSION), ""))
    ]
    cheapest = min(prices, key=lambda price: price.amount or 0, default=Price())
    return Event(
        start=start,
        end=end,
        location=_places(item, "location") or next(page.labelled(labels.PLACE), None),
        organizer="; ".join(item.texts("organizer")) or next(page.labelled(labels.ORGANIZER), None),
        price=cheapest.amount,
        currency=cheapest.currency,
    )


def _places(item: Item, name: str) -> str | None:
    places = [_place(place) for place in item.items(name)[:20]]
    return "; ".join(dict.fromkeys(filter(None, places))) or item.text(name)


def _place(place: Item) -> str:
    address = next(iter(place.items("address")), place)
    parts = [address.text(name) for name in _ADDRESS]
    parts = [place.text("name"), *(parts if any(parts) else [place.text("address")])]
    return ", ".join(dict.fromkeys(filter(None, parts)))
