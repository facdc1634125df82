"""A product's price, codes, brand, availability, rating and picture."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from genrecrawl.fields import labels
from genrecrawl.fields.data import Product
from genrecrawl.fields.items import NOTHING, Item
from genrecrawl.fields.numbers import currency_code, read_declared
from genrecrawl.fields.prices import Price, shown_price
from genrecrawl.fields.sources import Sources
from genrecrawl.fields.text import words_of
from genrecrawl.text.urls import normalise, resolve

PRODUCT_TYPES = ("product", "productgroup", "individualproduct", "productmodel", "book", "car")

_AVAILABILITIES = (
    "InStock OutOfStock PreOrder PreSale BackOrder SoldOut Discontinued LimitedAvailability "
    "InStoreOnly OnlineOnly MadeToOrder Reserved"
)
_AVAILABILITY = {name.lower(): name for name in _AVAILABILITIES.split()} | {"oos": "OutOfStock"}
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_NOT_ORDINARY = re.compile("list|strikethrough|msrp|member|loyalty|club|subscri", re.IGNORECASE)
_NO_CODE = re.compile(r"n\W?a\W?|none|null|undefined|not|tb[ad]|sku|[\W0]*|.*[:：{}].?", re.I)
_MOST_OFFERS = 200


class Offer(NamedTuple):
    price: Price
    sources: tuple[Item, ...]  # from the price outwards: its offer, its variant, its product


def read_product(page: Sources, headline: int | None) -> Product:
    item = page.own_item(page.items(*PRODUCT_TYPES), headline)
    # A variant leaves to its group what all variants share.
    groups = [g for g in page.items("productgroup") if page.is_named(g, headline)][:1]
    groups = item.items("isvariantof") + groups
    offers = list(offers_of(item)) or [offer for group in groups for offer in offers_of(group)]
    if not offers:
        lone = [offer for offer in page.items("offer") if offer.depth == 0]
        offers = [Offer(declared_price(offer), (offer,)) for offer in lone if len(lone) == 1]
    offers = _named_by_url(offers, page) or offers
    price = _price(page, headline, [offer.price for offer in offers])
    offers.sort(key=lambda offer: offer.price.amount != price.amount)
    sources = [*(offers[0].sources if offers else ()), item, *groups]

    def stated(*names: str, meta: tuple[str, ...] = ()) -> Iterator[str]:
        yield from (text for source in sources for text in source.texts(*names))
        yield from page.meta(*meta)

    currencies = stated(
        "pricecurrency", meta=("product:price:currency", "og:price:currency", "pricecurrency")
    )
    states = stated(
        "availability", meta=("product:availability", "og:availability", "availability")
    )
    skus = [*stated("sku", meta=("product:retailer_item_id", "sku"))]
    rating = next((r for source in sources for r in source.items("aggregaterating")), NOTHING)
    reviews = declared_number(rating, "reviewcount", "ratingcount")
    return Product(
        price=price.amount,
        currency=price.currency or _first(map(currency_code, currencies)),
        sku=_first(map(_code, skus))
        or _first(_code(text.partition(" ")[0]) for text in page.labelled(labels.SKU, headline)),
        brand=_first(stated("brand", "manufacturer", meta=("product:brand", "og:brand")))
        or _first(page.labelled(labels.BRAND, headline, after=headline)),
        availability=_first(map(_availability, states)),
        rating=declared_number(rating, "ratingvalue") or None,
        review_count=None if reviews is None else int(reviews),
        image=_first(_image(page, source) for source in sources)
        or _first(resolve(url, page.document.base_url) for url in page.meta("og:image")),
        gtin=_first(map(_gtin, stated(*_GTINS, meta=("product:ean", "product:upc"))))
        or _first(map(_gtin, page.labelled(labels.GTIN, headline))),
    )


def offers_of(item: Item) -> Iterator[Offer]:
    """Without list prices, and those that only members get."""
    return islice(_offers(item), _MOST_OFFERS)


def _offers(item: Item) -> Iterator[Offer]:
    products = [item, *item.items("hasvariant")]
    offers = (
        (product, offer) for product in products for offer in product.items("offers", "offer")
    )
    for product, offer in islice(offers, _MOST_OFFERS):
        if _is_ordinary(offer):
            yield Offer(declared_price(offer), (offer, product))
            parts = offer.items("offers")[:_MOST_OFFERS] + offer.items("pricespecification")[:20]
            for part in filter(_is_ordinary, parts):
                yield Offer(declared_price(part), (part, offer, product))
    if item.values("price"):
        yield Offer(declared_price(item), (item,))


def declared_price(offer: Item) -> Price:
    currency = currency_code(offer.text("pricecurrency"))
    return Price(declared_number(offer, "price", "lowprice", currency=currency), currency)


def declared_number(item: Item, *names: str, currency: str | None = None) -> float | None:
    for value in item.values(*names)[:1]:
        if isinstance(value, int | float):
            return float(value) if value >= 0 else None
        return read_declared(item.text(*names) or "", currency, is_shown=not isinstance(value, str))
    return None


def _is_ordinary(offer: Item) -> bool:
    is_restricted = offer.values("validformembertier") or _NOT_ORDINARY.search(
        offer.text("pricetype", "eligiblecustomertype") or ""
    )
    return not is_restricted and not labels.FOR_MEMBERS.search(offer.text("name") or "")


def _named_by_url(offers: list[Offer], page: Sources) -> list[Offer]:
    """Those of the variant whose address, or failing that whose code, the page was asked for."""
    url, base = page.document.url, page.document.base_url
    asked = set(unquote(url.partition("?")[2]).split("&")) - {""}
    values = {parameter.partition("=")[2] for parameter in asked}

    def fit(offer: Offer) -> int:
        best = 0
        for source in offer.sources:
            if (named := source.address("url")) and (own := normalise(named, base)):
                query = set(unquote(own.partition("?")[2]).split("&")) - {""}
                is_same = own.partition("//")[2] == url.partition("//")[2]
                best = max(best, 2 * len(query) * (query <= asked) + is_same)
            best = max(best, 2 * (source.text("sku") in values))
        return best

    fits = list(map(fit, offers)) if offers[1:] else []
    return [offer for offer, found in zip(offers, fits, strict=False) if found == max(fits) > 0]


def _price(page: Sources, headline: int | None, declared: list[Price]) -> Price:
    """The first that is declared, unless the page shows that another one holds."""
    currency = currency_code(_first(page.meta("product:price:currency", "og:price:currency")))
    tags = page.meta("product:sale_price:amount", "product:price:amount", "og:price:amount")
    declared += [Price(read_declared(text, currency), currency) for text in tags]
    declared = [price for price in declared if price.amount]
    shown, former = shown_price(page, headline or 0)
    if not declared:
        return shown
    if declared[0].amount in former:
        return Price(shown.amount, shown.currency or declared[0].currency)
    chosen = next((price for price in declared if price.amount == shown.amount), declared[0])
    return Price(
        chosen.amount, chosen.currency or (shown.currency if chosen[0] == shown[0] else None)
    )


def _image(page: Sources, item: Item) -> str | None:
    url = item.address("image")
    return resolve(url, page.document.base_url) if url else None


def _code(text: str) -> str | None:
    return None if _NO_CODE.fullmatch(text) else text


def _gtin(text: str) -> str | None:
    """If its check digit is right. A number loses the zeros at its start."""
    digits = re.sub("[ -]", "", text)
    if not re.fullmatch("[0-9]{8}|[0-9]{11,14}", digits) or not int(digits):
        return None
    total = sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(reversed(digits)))
    return None if total % 10 else digits.zfill(12 if len(digits) == 11 else 0)


def _availability(text: str) -> str | None:
    return _AVAILABILITY.get("".join(words_of(text.rpartition("/")[2])))


def _first(texts: Iterable[str | None]) -> str | None:
    return next(filter(None, texts), None)
