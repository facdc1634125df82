"""The price that a page shows for its own product, among all the amounts on it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from genrecrawl.fields import labels
from genrecrawl.fields.numbers import Money, find_money, read_number
from genrecrawl.fields.sources import Sources, is_aside
from genrecrawl.fields.text import names_of, text_of, words_of

_PRICE_NAMES = re.compile("price|preis|prix|preci?o|prezzo|prijs|pris|cena")
_FORMER = re.compile(r"(?<![a-z])(?:old|was|rrp|msrp)(?![a-z])|strike|compare|through|crossed")
_FORMER_PRICES = "del,s,strike,span[class]"
_DIGIT = re.compile(r"\d")
_BARE_PRICE = re.compile(r"\d[\d ,.]+\d(?:[.,:]-)?")
_DISCOUNT = re.compile(r"[-−–] ?(\d\d?) ?%")
_BLOCKS_BEFORE, _BLOCKS_AFTER, _LONGEST_PRICE_TAG, _MOST_WORDS = 10, 80, 100, 5


class Price(NamedTuple):
    amount: float | None = None
    currency: str | None = None


class Shown(NamedTuple):
    price: Price
    former: set[float | None]  # what it was before it was reduced


def shown_price(page: Sources, headline: int) -> Shown:
    """The amount nearest to the headline that is no former price, saving or other product's."""
    best, best_score = Shown(Price(), set()), float("-inf")
    if headline and page.is_teaser(
        headline, None
    ):  # the page shows its product only as one among others
        return best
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
        score = headline - block if block >= headline else 5 * (block - headline) - 10
        if not amounts or score + 20 <= best_score or page.is_teaser(block, headline):
            continue
        former = set()
        for node in nodes[:1]:
            score += 20 * bool(is_named or node.css_first("[class*=price i]"))
            score -= 60 * (bool(_FORMER.search(names)) + is_aside(node))
            # Some themes call a price "old" although no other has replaced it.
            around = [*page.blocks[max(block - 1, 0) : block], *page.blocks[block + 1 : block + 2]]
            has_rival = amounts[1:] or any(not m.label for t in around for m in find_money(t[:50]))
            former = {read_number(text_of(old)) for old in _struck_out(node, bool(has_rival))}
        for money in amounts:
            is_other = labels.NOT_THE_PRICE.search(money.label if amounts[1:] else text)
            is_prose = not is_named and len(words_of(money.label)) > _MOST_WORDS
            is_price = money.amount and money.amount not in former and not (is_other or is_prose)
            if is_price and score > best_score:
                if reduced := _reduced(page, block, money.amount):
                    former, money = {*former, money.amount}, reduced
                best, best_score = Shown(Price(money.amount, money.currency), former), score
    return best


def _reduced(page: Sources, block: int, amount: float) -> Money | None:
    """The second amount of "€40 -25% €30"."""
    text = " | ".join(page.blocks[block : block + 2])[: 2 * _LONGEST_PRICE_TAG]
    if (discount := _DISCOUNT.search(text)) is None:
        return None
    left = 1 - int(discount[1]) / 100
    later = (money for money in find_money(text[discount.end() :]) if money.amount < amount)
    return next((money for money in later if abs(money.amount / amount - left) < 0.01), None)


def _struck_out(node: LexborNode, by_name: bool) -> Iterator[LexborNode]:
    for inner in node.css(_FORMER_PRICES)[:20]:
        if inner.tag in ("del", "s", "strike") or (by_name and _FORMER.search(names_of(inner))):
            yield inner
