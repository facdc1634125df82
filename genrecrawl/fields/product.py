"""A product's price, currency, SKU, brand and availability."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from genrecrawl.fields import labels
from genrecrawl.fields.data import Product
from genrecrawl.fields.items import Item
from genrecrawl.fields.numbers import Money, currency_code, find_money, read_number
from genrecrawl.fields.sources import Sources, is_aside
from genrecrawl.fields.text import names_of, text_of, words_of

PRODUCT_TYPES = ("product", "productgroup", "individualproduct", "productmodel", "book", "car")

_AVAILABILITIES = (
    "InStock OutOfStock PreOrder PreSale BackOrder SoldOut Discontinued LimitedAvailability "
    "InStoreOnly OnlineOnly MadeToOrder Reserved"
)
_AVAILABILITY = {name.lower(): name for name in _AVAILABILITIES.split()} | {"oos": "OutOfStock"}
_PRICE_NAMES = re.compile("price|preis|prix|preci?o|prezzo|prijs|pris|cena")
_FORMER = re.compile(r"(?<![a-z])(?:old|was|rrp|msrp)(?![a-z])|strike|compare|through|crossed")
_FORMER_PRICES = "del,s,strike,span[class]"
_DIGIT = re.compile(r"\d")
_BARE_PRICE = re.compile(r"\d[\d ,.]+\d(?:[.,:]-)?")
_BLOCKS_BEFORE, _BLOCKS_AFTER, _LONGEST_PRICE_TAG = 10, 80, 100


class Price(NamedTuple):
    amount: float | None = None
    currency: str | None = None


def read_product(page: Sources, headline: int | None) -> Product:
    item = page.own_item(page.items(*PRODUCT_TYPES), headline)
    offers = list(offers_of(item)) or [o for o in page.items("offer") if o.depth == 0][:1]
    price = next((price for price in _prices(page, headline, offers) if price.amount), Price())
    currencies = [
        *(offer.text("pricecurrency") for offer in offers),
        *page.meta("product:price:currency", "og:price:currency", "pricecurrency"),
    ]
    states = [
        *(offer.text("availability") for offer in offers),
        *page.meta("product:availability", "og:availability", "availability"),
    ]
    return Product(
        price=price.amount,
        currency=price.currency or next(filter(None, map(currency_code, currencies)), None),
        sku=next(filter(None, (source.text("sku") for source in [item, *offers])), None)
        or next(page.meta("product:retailer_item_id", "sku"), None)
        or next(page.labelled(labels.SKU), "").partition(" ")[0]
        or None,
        brand=item.text("brand", "manufacturer")
        or next(page.meta("product:brand", "og:brand"), None)
        or next(page.labelled(labels.BRAND, after=headline), None),
        availability=next(filter(None, map(_availability, states)), None),
    )


def offers_of(item: Item) -> Iterator[Item]:
    for source in [item, *item.items("hasvariant")[:20]]:
        for offer in source.items("offers", "offer")[:20]:
            yield offer
            yield from offer.items("offers", "pricespecification")[:20]
    if item.values("price"):
        yield item


def declared_price(offer: Item) -> Price:
    currency = currency_code(offer.text("pricecurrency"))
    return Price(declared_number(offer, "price", "lowprice", currency=currency), currency)


def declared_number(item: Item, *names: str, currency: str | None = None) -> float | None:
    for value in item.values(*names)[:1]:
        if isinstance(value, int | float):
            return float(value) if value >= 0 else None
    return read_number(item.text(*names) or "", currency)


def _prices(page: Sources, headline: int | None, offers: list[Item]) -> Iterator[Price]:
    for offer in offers:
        if not re.search("list|strikethrough|msrp", offer.text("pricetype") or "", re.IGNORECASE):
            yield declared_price(offer)
    currency = currency_code(next(page.meta("product:price:currency", "og:price:currency"), None))
    for text in page.meta("product:sale_price:amount", "product:price:amount", "og:price:amount"):
        yield Price(read_number(text, currency), currency)
    yield _shown_price(page, headline or 0)


def _shown_price(page: Sources, headline: int) -> Price:
    """The amount nearest to the headline that is not struck out, a saving or a cost of delivery."""
    best, best_score = Price(), float("-inf")
    first = max(headline - _BLOCKS_BEFORE, 0)
    for block, text in enumerate(page.blocks[first : headline + _BLOCKS_AFTER], first):
        if len(text) > _LONGEST_PRICE_TAG or not _DIGIT.search(text):
            continue
        nodes = [box.node for box in page.boxes_around(block, 2)]
        names = " ".join(map(names_of, nodes))
        is_named = bool(_PRICE_NAMES.search(names))
        amounts = list(find_money(page.spaced(block))) or list(find_money(text))
        if not amounts and is_named and _BARE_PRICE.fullmatch(text):
            amounts = [Money(read_number(text) or 0, None, "")]
        if not amounts:
            continue
        score = headline - block if block >= headline else 5 * (block - headline) - 10
        former = set()
        for node in nodes[:1]:
            score += 20 * bool(is_named or node.css_first("[class*=price i]"))
            score -= 60 * (bool(_FORMER.search(names)) + is_aside(node))
            former = {
                read_number(text_of(old))
                for old in node.css(_FORMER_PRICES)[:20]
                if _is_former(old)
            }
        for money in amounts:
            is_other = labels.NOT_THE_PRICE.search(money.label if amounts[1:] else text)
            if money.amount and money.amount not in former and not is_other and score > best_score:
                best, best_score = Price(money.amount, money.currency), score
    return best


def _is_former(node: LexborNode) -> bool:
    return node.tag in ("del", "s", "strike") or bool(_FORMER.search(names_of(node)))


def _availability(text: str | None) -> str | None:
    return _AVAILABILITY.get("".join(words_of((text or "").rpartition("/")[2])))
