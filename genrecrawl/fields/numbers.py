"""Numbers, amounts of money and durations, as any locale spells them."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

_CODES = (
    "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK "
    "JOD JPY KES KRW KWD KZT MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RON RSD RUB SAR SEK "
    "SGD THB TND TRY TWD UAH USD VND ZAR"
)
_OWN_SIGNS = (
    "EUR € Euro euro euros, RUB ₽ руб р., GBP £, USD US$, BRL R$, AUD A$ AU$, CAD C$ CA$, NZD NZ$, "
    "HKD HK$, SGD S$, TWD NT$, MXN MX$, INR ₹, KRW ₩ 원, JPY 円, TRY ₺ TL, PLN zł, CZK Kč, HUF Ft, "
    "RON lei Lei, BGN лв, UAH ₴ грн, ILS ₪, VND ₫ đ, THB ฿ บาท, IDR Rp, MYR RM, PHP ₱, NGN ₦, "
    "KZT ₸ тг, SAR ر.س, AED د.إ, EGP E£ ج.م, KWD د.ك, QAR ر.ق, BDT ৳, GEL ₾, AZN ₼, PEN S/, "
    "HRK kn Kn, RSD дин din, KES KSh, CHF SFr, CNY RMB, ZAR R"
)
_SHARED_SIGNS = "$ ¥ ￥ kr Kr Rs Fr. 元 ¢ ريال درهم تومان ﷼ ₨"  # these do not tell the currency
_SIGNS: dict[str, str | None] = {
    **{code: code for code in _CODES.split()},
    **{sign: code for code, *signs in map(str.split, _OWN_SIGNS.split(", ")) for sign in signs},
    **dict.fromkeys(_SHARED_SIGNS.split()),
}
_THOUSANDTHS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})
_WITHOUT_CENTS = frozenset({"CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "VND"})
_DECIMAL_POINT = frozenset({"USD", "GBP", "AUD", "NZD", "INR", "CNY", "CHF", "SGD"})

NUMBER = (
    r"(?<!\d)(?:\d{1,3}(?:(?:,\d\d)+,\d{3}|(?:[ \xa0\u202f\u2009'’.,٬]\d{3}){1,4})(?!\d)|\d{1,14})"
    r"(?:[.,٫]\d{1,8})?(?!\d)"
)
_SIGN = "|".join(
    rf"{re.escape(sign)}(?![^\W\d])"
    if sign[-1].isalpha() and sign[-1] < "\u0e00"
    else re.escape(sign)
    for sign in sorted(_SIGNS, key=len, reverse=True)
)
_NUMBERS = re.compile(NUMBER)
_MYRIADS = re.compile(
    r"(?<![\d.])(?:\d[\d,]{0,5}(?:\.\d{1,4})?[億亿억万萬만千천] ??){1,3}(?:\d[\d,]{0,4})?"
)
_POWERS = dict(zip("億亿억万萬만千천", (8, 8, 8, 4, 4, 4, 3, 3), strict=True))
_THOUSANDS = re.compile(r"(?<=\d) ?[kK]\b")
_SIGN_BEFORE = re.compile(rf"(?<![A-Za-z])({_SIGN})\.?\s?$")
_SIGN_ENDS = {".", *(sign[-1] for sign in _SIGNS)}
_SIGN_AFTER = re.compile(rf"(?:[.,][-–]{{1,2}})?\s?({_SIGN})")
# Cents are often in an element of their own: "19 ,99 €", "$19 99", "19€99".
_LOOSE_MARK = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?!\d))")
_LOOSE_CENTS = re.compile(
    r"(?<=\d)(?:( ?€) ?| |[.,]?(?=[⁰¹²³⁴-⁹]))([\d⁰¹²³⁴-⁹]{2})(?= ?(?:$|€|zł))"
)

_ISO_DURATION = re.compile(
    r"P(?:0+Y)?(?:0+M)?(?:#D)?T?(?:#H)?(?:#M)?(?:#S)?".replace("#", r"(\d{1,6}(?:\.\d+)?)"),
    re.IGNORECASE,
)
_TIME_SPAN = re.compile(
    r"(\d{1,4}(?:[.,]\d+)?(?: ?[½¼¾]| [13]/[24])?|[½¼¾])\s*(?:"
    r"(days?|tage?n?\b|jours?|d[ií]as?|giorn|dag|дн|день|天)|"
    r"(h(?![a-z])|hrs?\b|hour|hora|heure|or[ae]\b|st(?:d|und)|uur|tim|t\b|godz|hod|óra|saat|tunti"
    r"|ч|год|ώρ|時間|小时|小時|시간|ساع)|"
    r"(m(?![a-z])|min|mn|perc|dak|dk|мин|хв|λεπ|分|분|دق|['′]))(?:\s?(\d\d)$)?",
    re.IGNORECASE,
)
_RANGE_MARK = re.compile(r"(?:[-–—~〜]|\b(?:to|or|bis|à|a|до))\s*$")
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}


class Money(NamedTuple):
    amount: float
    currency: str | None
    label: str  # the text since the last amount


def read_number(text: str, currency: str | None = None) -> float | None:
    """The first number. A lone mark before three digits groups thousands, as in 1.299 €."""
    found = _NUMBERS.search(in_digits(text[:200]))
    return _value(found[0], currency) if found else None


def read_declared(text: str, currency: str | None, *, is_shown: bool = False) -> float | None:
    """In markup a point is decimal, unless the currency has no cents or readers see the text."""
    if (
        re.fullmatch(r"[0-9]{1,14}\.[0-9]+", text)
        and not is_shown
        and currency not in _WITHOUT_CENTS
    ):
        return float(text)
    return read_number(text, currency)


def in_digits(text: str) -> str:
    """With 39800 for 3万9800."""

    def total(found: re.Match[str]) -> str:
        parts = re.findall(r"([\d.]+)(\D?)", found[0].replace(",", ""))
        return f"{sum(float(part) * 10 ** _POWERS.get(power, 0) for part, power in parts):.15g}"

    return text if text.isascii() else _MYRIADS.sub(total, text)


def read_range(text: str, currency: str | None = None) -> tuple[float | None, float | None]:
    """From "45.000 - 55.000 €" or "$90k to $120k". A single amount is both ends."""
    text = in_digits(text[:200])
    amounts = [
        _value(found[0], currency) * (1000 if _THOUSANDS.match(text, found.end()) else 1)
        for found in islice(_NUMBERS.finditer(text[:200]), 2)
    ]
    if not amounts or not (currency or any(find_money(_THOUSANDS.sub("", text[:200])))):
        return None, None
    low, high = amounts[0], amounts[-1]
    if high >= 1000 * low and _THOUSANDS.search(text):  # "45-55k"
        low *= 1000
    return low, max(low, high)


def currency_code(text: str | None) -> str | None:
    """The ISO 4217 code for a code or a sign."""
    text = (text or "").strip()
    if text in _SIGNS:
        return _SIGNS[text]
    return text.upper() if re.fullmatch("[A-Za-z]{3}", text) else None


def find_money(text: str) -> Iterator[Money]:
    """The numbers that have a currency beside them."""
    text = _LOOSE_MARK.sub(r"\1\2", in_digits(text))
    text = _LOOSE_CENTS.sub(lambda m: f".{unicodedata.normalize('NFKC', m[2])}{m[1] or ''}", text)
    label_start = 0
    for number in _NUMBERS.finditer(text):
        if beside := money_at(text, *number.span()):
            currency, _, last = beside
            amount = _value(number[0], currency) / (100 if text[last - 1] == "¢" else 1)
            yield Money(amount, currency, text[label_start : number.start()])
            label_start = number.end()


def money_at(text: str, start: int, end: int) -> tuple[str | None, int, int] | None:
    """If this number has a sign of money beside it: the currency, and where both begin and end."""
    after = _SIGN_AFTER.match(text, end)
    if after and (after[1] == "R" or (after[1] in "$£" and text[after.end() :][:1].isdigit())):
        after = None
    may_have_sign = text[max(start - 3, 0) : start].strip()[-1:] in _SIGN_ENDS
    before = _SIGN_BEFORE.search(text, max(0, start - 6), start) if may_have_sign else None
    # The rand's sign also begins the names of models and tyres: R5, R 1250 GS.
    if before and before[1] == "R" and text[start:end].isdigit() and text[end:].strip():
        before = None
    if not (before or after):
        return None
    known = (_SIGNS[sign[1]] for sign in (before, after) if sign)
    span = before.start() if before else start, after.end() if after else end
    return next(filter(None, known), None), *span


def read_minutes(text: str | None) -> int | None:
    """From "PT1H30M", "1 h 30", "1½ hours" or "90 Minuten"."""
    text = (text or "")[:100].strip()
    if iso := _ISO_DURATION.fullmatch(text):
        parts = [float(part or 0) for part in iso.groups()]
        return round(parts[0] * 1440 + parts[1] * 60 + parts[2] + parts[3] / 60) or None
    if text.isdecimal() and len(text) < 5:
        return int(text) or None
    minutes: dict[int, float] = {}
    for span in _TIME_SPAN.finditer(text):
        amount, days, hours, _, rest = span.groups()
        fraction = next((sign for sign in _FRACTIONS if amount.endswith(sign)), "")
        whole = float(amount.removesuffix(fraction).replace(",", ".").strip() or 0)
        unit = 1440 if days else 60 if hours else 1
        # The parts of one time go from large to small. Of a range, the later time counts.
        if unit >= min(minutes, default=1441) or _RANGE_MARK.search(text, 0, span.start()):
            minutes.clear()
        minutes[unit] = (whole + _FRACTIONS.get(fraction, 0)) * unit + int((hours and rest) or 0)
    return round(sum(minutes.values())) or None


def _value(number: str, currency: str | None) -> float:
    *groups, last = re.split(r"\D", number)
    marks = re.findall(r"\D", number)
    is_decimal = bool(marks) and marks[-1] in ".,٫"
    if is_decimal and len(last) == 3 and len(set(marks)) == 1 and marks[0] != "٫":
        is_group = 0 < int(groups[0]) < 1000 and currency not in _THOUSANDTHS
        is_point = marks == ["."] and currency in _DECIMAL_POINT
        is_decimal = is_point or (len(marks) == 1 and not is_group)
    return float("".join(groups) + ("." if is_decimal else "") + last)
