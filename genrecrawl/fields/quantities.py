"""The typed values in a text. ICU supplies each language's units and number words."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from genrecrawl.fields.dates import find_dates
from genrecrawl.fields.numbers import NUMBER, money_at, read_minutes, read_number

# By what they measure, in CLDR's names. Where two share a spelling, the first has it.
_UNITS = {
    "duration": "minute hour second",
    "period": "day week month year",
    "mass": "gram kilogram milligram microgram pound ounce",
    "length": "meter centimeter millimeter kilometer inch foot yard mile",
    "volume": "liter milliliter centiliter fluid-ounce gallon quart cup tablespoon teaspoon",
    "area": "square-meter square-foot square-kilometer hectare acre",
    "temperature": "celsius fahrenheit degree",
    "energy": "kilocalorie foodcalorie calorie kilojoule",
    "charge": "milliampere-hour ampere-hour watt-hour kilowatt-hour",
    "power": "watt kilowatt horsepower",
    "voltage": "volt",
    "current": "ampere milliampere",
    "resistance": "ohm",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "memory": "gigabyte terabyte megabyte kilobyte",
    "speed": "kilometer-per-hour mile-per-hour",
    "pressure": "bar pound-force-per-square-inch",
    "percent": "percent",
}
# As people write them and CLDR does not.
_INFORMAL = {"h": "hour", "F": "fahrenheit", "C": "celsius", "º": "degree", "”": "inch"}
_INFORMAL |= {"mah": "milliampere-hour", "ah": "ampere-hour", "wh": "watt-hour", "gr": "gram"}
_INFORMAL |= {"℃": "celsius", "℉": "fahrenheit", '"': "inch", "″": "inch", "mn": "minute"}
_SYMBOLS = {"milliampere-hour": "mAh", "ampere-hour": "Ah", "watt-hour": "Wh", "degree": "°"}
_SYMBOLS |= {"cup": "cup", "foodcalorie": "kcal", "calorie": "kcal"}
_TIMES = ("duration", "period")
_MINUTES = {"min": 1, "hr": 60, "sec": 1 / 60}

_AMOUNT = rf"(?:{NUMBER}(?: ?[½¼¾]| [13]/[24]\b)?|[½¼¾])"
_DIGITS = re.compile(r"[\d½¼¾][\d½¼¾]*")
_STANDING_AMOUNT = re.compile(rf"(?<![A-Za-z#])(?<!\w[-.,/]){_AMOUNT}")
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, " 1/2": 0.5, " 1/4": 0.25, " 3/4": 0.75}
_TO = re.compile(rf" ?(?:[-–—~〜]|(?:to|or|bis|à|a|tot|till?|до) ) ?({_AMOUNT})")
_UNIT = re.compile(
    r"\+?[ -]?([°º] ?[CF]\b|[°º%\"”″℃℉]|[^\W\d_]{1,14}(?:/h\b|[23²]\b)?)(\.? [^\W\d_]{1,14})?"
)
_MORE_SIDES = re.compile(
    rf"(?:[^\d,;]{{0,12}}?(?<![a-z]{{3}})[x×] ?(?:[A-Z]:? ?)?{_AMOUNT}){{1,2}}"
)
_SCALE = re.compile(
    r"(?: stars?)? ?(?:/|out of|of|von|sur|de|su|van|av|из|z) ?(5|10|100)(?:[.,]0)?(?![\d/])"
)
_MULTIPLE = re.compile(r"([kKM])\b| (?:(thousand)|(million)|(billion))\b")
_PHONE = re.compile(
    r"(?:\+\d{1,3}[ .-]?|1[ .-])?(?:\(\d{1,5}\) ?)?"
    r"\d{1,8}(?:(?:[ .\-–/]| - | / )\d{2,8}){0,5}(?![\d,:%])"
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,4}[a-z]{2,12}\b")
_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b)?|\d\d? ?[ap]\.?m\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_FEWEST_PHONE_DIGITS, _MOST_PHONE_DIGITS, _FIRST_YEAR, _LAST_YEAR = 9, 15, 1500, 2099


class Quantity(NamedTuple):
    kind: str  # a key of _UNITS, or number, year, rating, size, money, date, clock, phone or email
    value: float | str
    unit: str | None
    start: int
    end: int


def find_quantities(text: str, language: str, day_first: bool | None = None) -> Iterator[Quantity]:
    """Hours become minutes. Days, months and sizes stay words: "3 to 4 days", "9 x 13 in"."""
    known = [Quantity("date", day, None, *span) for day, *span in find_dates(text, day_first)]
    if "@" in text:
        known += [Quantity("email", m[0], None, *m.span()) for m in _EMAIL.finditer(text)]
    for spelt in _spelt_times(language).finditer(f" {text}"):
        unit, end = _unit_at(text, spelt.end(1) - 1, language)
        if unit and unit[0] in _TIMES:
            amount = _number_words(language).get(spelt[1].lower(), 1)
            known.append(measured(amount, unit, spelt.start(), end, text))
    if "ifetime" in text:
        known += [
            Quantity("period", m[0], None, *m.span()) for m in re.finditer("[Ll]ifetime", text)
        ]
    known.sort(key=lambda quantity: -quantity.start)
    position = 0
    while True:
        digits = _DIGITS.search(text, position)
        if known and (digits is None or known[-1].start <= digits.start()):
            position = max(position, known[-1].end)
            yield known.pop()
        elif digits is None:
            return
        elif (written := _STANDING_AMOUNT.match(text, digits.start())) and (
            found := _read(text, written, language)
        ):
            position = found.end
            yield found
        else:
            position = digits.end()


def may_have_quantity(text: str, language: str) -> bool:
    return bool(
        _DIGITS.search(text)
        or "@" in text
        or "ifetime" in text
        or _spelt_times(language).search(f" {text}")
    )


def unit_named(spelling: str, language: str) -> tuple[str, str] | None:
    """What it measures, and its usual symbol."""
    units = _units(language)
    if len(spelling) == 1:
        return units.get(spelling)
    key = spelling.lower().replace("º", "°").replace("° ", "°").replace(".", "")
    return units.get(key) or (units.get(key.removesuffix("s")) if len(key) > 2 else None)


def measured(amount: float, unit: tuple[str, str], start: int, end: int, text: str) -> Quantity:
    kind, symbol = unit
    if kind == "duration":
        return Quantity(kind, round(amount * _MINUTES[symbol], 2), "minutes", start, end)
    if kind == "period":
        return Quantity(kind, text[start:end], None, start, end)
    return Quantity(kind, amount, symbol, start, end)


def _read(text: str, found: re.Match[str], language: str) -> Quantity | None:
    start, end = found.span()
    amount = float(found[0]) if found[0].isdecimal() else _amount(found[0])
    if special := _written_whole(text, start, end, amount):
        return special
    if sides := _MORE_SIDES.match(text, end):
        end = _unit_at(text, sides.end(), language)[1]
        return Quantity("size", text[start:end], None, start, end)
    upper = _TO.match(text, end)
    unit, unit_end = _unit_at(text, upper.end() if upper else end, language)
    if unit:
        if unit[0] != "duration":
            return measured(amount, unit, start, unit_end, text)
        quantity = measured(_amount(upper[1]) if upper else amount, unit, start, unit_end, text)
        if unit[1] == "hr" and (
            rest := re.compile(r" ?(?:\w+ )??\d\d? ?\w*").match(text, unit_end)
        ):
            minutes = read_minutes(f"1 h {rest[0].strip()}") or 60
            if 60 < minutes < 120:  # "1 hour and 20 minutes"
                total = float(quantity.value) + minutes - 60
                return quantity._replace(value=total, end=rest.end())
        return quantity
    if multiple := _MULTIPLE.match(text, end):
        power = 3 * (multiple.lastindex or 0) - 3 or (6 if multiple[1] == "M" else 3)
        return Quantity("number", round(amount * 10**power, 3), None, start, multiple.end())
    if text[end : end + 1].isascii() and text[end : end + 1].isalpha():  # a code: 1080p, 5G
        return None
    is_year = found[0].isdigit() and _FIRST_YEAR <= amount <= _LAST_YEAR
    return Quantity(
        "year" if is_year else "number", amount, None, start, upper.end() if upper else end
    )


def _written_whole(text: str, start: int, end: int, amount: float) -> Quantity | None:
    """A value that its own signs tell: +44 20 7946 0000, 9:30, €12, 4.5/5."""
    first = start - (text[start - 1 : start] in ("+", "("))
    if (phone := _PHONE.match(text, first)) and phone.end() - first > _FEWEST_PHONE_DIGITS:
        groups = re.findall(r"\d+", phone[0])
        digits = sum(map(len, groups))
        is_dialled = phone[0][0] in "+(" or (phone.end() > end and len(groups[-1]) > 1)
        is_list = len(groups) < 3 and phone[0][0] not in "+(0"
        if _FEWEST_PHONE_DIGITS <= digits <= _MOST_PHONE_DIGITS and is_dialled and not is_list:
            return Quantity("phone", phone[0], None, *phone.span())
    if clock := _CLOCK.match(text, start):
        return Quantity("clock", clock[0], None, *clock.span())
    if beside := money_at(text, start, end):
        currency, first, last = beside
        return Quantity(
            "money", read_number(text[start:end], currency) or 0.0, currency, first, last
        )
    # "2 of 5" may count pages or steps.
    scale = _SCALE.match(text, end)
    if (
        scale
        and amount <= int(scale[1])
        and re.search(r"[.,]|star|out", text[start : scale.end() + 5])
    ):
        return Quantity("rating", amount, None, start, scale.end())
    return None


def _amount(text: str) -> float:
    fraction = next((sign for sign in _FRACTIONS if text.endswith(sign)), "")
    return (read_number(text.removesuffix(fraction)) or 0) + _FRACTIONS.get(fraction, 0)


def _unit_at(text: str, at: int, language: str) -> tuple[tuple[str, str] | None, int]:
    if (found := _UNIT.match(text, at)) is None:
        return None, at
    word, following = found[1], found[2] or ""
    if following and (unit := unit_named(word + following, language)):
        return unit, found.end()
    if word == "in" and following[:1] == " " and following != " x":  # "4 in stock"
        return None, at
    # Chinese and Japanese go on without a space.
    for length in range(len(word), 0, -1) if word > "\u2e80" else [len(word)]:
        if unit := unit_named(word[:length], language):
            return unit, found.start(1) + length
    return None, at


def _icu(pattern: str, language: str, *amounts: float) -> list[str]:
    from icu4py.messageformat import MessageFormat

    message = MessageFormat(pattern, language)
    return [" ".join(message.format({"0": amount}).split()) for amount in amounts]


@cache
def _number_words(language: str) -> dict[str, int]:
    spelt = _icu("{0,spellout}", language, *range(1, 13))
    return {word.lower(): n for n, word in enumerate(spelt, 1) if word.isalpha()} or {"one": 1}


@cache
def _spelt_times(language: str) -> re.Pattern[str]:
    """Such as "three days". It begins with a space, which makes the search quick."""
    numbers = [form for word in _number_words(language) for form in (word, word.title())]
    units = {
        unit[:3] for unit, (kind, _) in _units(language).items() if kind in _TIMES and unit[2:]
    }
    ends = "|".join(re.escape(form) for unit in sorted(units) for form in (unit, unit.title()))
    return re.compile(rf" ({'|'.join(numbers)}|(?<=to )a)[ -](?:{ends})")


@cache
def _units(language: str) -> dict[str, tuple[str, str]]:
    """By their spellings in the language and in English."""
    units: dict[str, tuple[str, str]] = {}
    by_name = {}
    for kind, names in _UNITS.items():
        for name in names.split():
            short, full = (
                f"{{0,number,::unit/{name} unit-width-{w}}}" for w in ("short", "full-name")
            )
            symbol = _SYMBOLS.get(name) or _DIGIT.sub("", _icu(short, "en", 1)[0]).strip()
            by_name[name] = unit = kind, symbol
            for tongue in dict.fromkeys([language, "en_GB", "en"]):
                for text in _icu(f"{short}|{full}", tongue, 1, 2, 5):
                    for spelling in _DIGIT.sub("", text).replace(".", "").split("|"):
                        key = spelling.strip()
                        units.setdefault(key.lower() if key[1:] else key, unit)
    units.pop("c", None)  # a cup, or Celsius
    return (
        {spelling: by_name[name] for spelling, name in _INFORMAL.items()}
        | units
        | {"l": by_name["liter"]}
    )
