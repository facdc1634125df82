"""The parts of a request that have a fixed form: hosts, languages, dates, amounts and states."""

import re
from datetime import date, timedelta

from genrecrawl.errors import UserError
from genrecrawl.fields.numbers import read_number
from genrecrawl.want.dates import day_range
from genrecrawl.want.sentences.draft import GAP, Draft, Span
from genrecrawl.want.sentences.lexicon import NOUN_FIRST, WITHOUT_SPACES
from genrecrawl.want.sentences.tokens import is_attribute, is_content, kind_of
from genrecrawl.want.topic import ANY_LANGUAGE
from genrecrawl.want.units import Unit, find_unit

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_SIGNS = {"at_most": "<=", "at_least": ">=", "less": "<", "more": ">", "exactly": "="}
_DATE_SIGNS = {"since": ">=", "after": ">", "before": "<", "until": "<="}
_NOT = r"{not}(?: (?:{glue}|{chat}|{things}|{pages}|any(?:thing)?|have|has|take|cost)){0,3}"
_WORD = r"[^\W\d]+"
_JOINT = "(?:,|、|{or}|{and})"
_HOST = r"(?:https?://)?(?:[a-z0-9][a-z0-9-]*\.)*(?:[a-z0-9][a-z0-9-]*|(?<![\w.]))\.[a-z]{2,12}"
_HOST = rf"(?<![a-z0-9.-]){_HOST}(?![a-z0-9])/?"
_NUMBER = (
    r"(?:(?<![a-z\d.,])(?:\d{1,3}(?:[,.'\x20]\d{3})+(?!\d)|\d{1,12})(?:[.,]\d+)?(?:k\b|万)?"
    "|{half}(?= {units})|{numbers}|{one}(?= {units}))"
)
_YEAR = r"(?<![\d$€£.,])(?:19|20)\d\d(?![\da-z]|[.,]\d)"
_DAY = r"(?<!\d)\d\d?(?:st|nd|rd|th|er|\.)?(?!\d)"
_DATE = (
    rf"(?:\d\d?[./]\d\d?[./]\d{{4}}|{_YEAR}(?:-\d\d?(?!\d)){{1,2}}|{_YEAR}年(?:\d\d?月(?:\d\d?日)?)?"
    rf"|(?:{_DAY} (?:{{glue}} )?)?{{months}}\.?(?: {_DAY})?,? (?:{{glue}} )?{_YEAR}|{_YEAR})"
)
_FIRST_WEB_YEAR = 1995  # an earlier one is what the pages are about
# The field that a unit speaks of when none is named, and the sign when none is given.
_BY_MEASURE = {"money": ("price", "<="), "time": ("total_minutes", "<="), "text": ("words", "=")}
_BY_MEASURE |= {"stars": ("rating", ">="), "energy": ("calories", "<="), "mass": ("weight", "")}
_COUNTED = ("review_count", "yields", "ingredients", "instructions", "posts", "replies")
# "Italian recipes" and "Spanish courses" name a subject, but "German articles" a language.
_NOT_BY_LANGUAGE = ("recipe", "course", "how-to", "product", "collection", "event", "job")


def take_limits(draft: Draft, kinds: set[str]) -> None:
    """`kinds` are all those that the sentence mentions."""
    _take_hosts(draft)
    _take_languages(draft)
    _take_periods(draft, "start" if "event" in kinds else "published")
    _take_dates(draft, "start" if "event" in kinds else "published")
    for span in draft.spans("{states}"):
        column, sign, value = draft.lexicon.keys("states", span.text)[0].split()
        span.cut(f"{column} {_negated(span, sign)} {value}")
    for span in draft.spans(f"(?:{{money}} )?{_NUMBER}"):
        _take_amount(span, kinds)
    for span in draft.spans("{by}"):
        is_byline = " " in span.text or _kind_beside(span, "before") not in (
            "",
            "product",
            "lyrics",
        )
        start = span.end
        while (name := Span(draft, span.end, span.end)).after(rf"{_WORD}\.?(?<!\w\w\.)"):
            if not name.typed[0].isupper():
                break
            span.end = name.end
        if is_byline and " " in (author := Span(draft, start, span.end).typed):
            span.cut(f"author {_negated(span, '=')} {author}")


def _negated(span: Span, sign: str) -> str:
    return _OPPOSITE[sign] if span.before(_NOT) or span.after("{not_after}") else sign


def _kind_beside(span: Span, side: str) -> str:
    """The kind that the next words name; "page" for pages of any kind."""
    look = getattr(span, side)
    if look("{pages}|{things}", grow=False):
        return "page"
    phrases = (look(" ".join([rf"\b{_WORD}\b"] * length), grow=False) for length in (2, 1))
    return next(filter(None, (kind_of(phrase, span.draft.language) for phrase in phrases)), "")


def _take_hosts(draft: Draft) -> None:
    allowed: list[str] = []
    for span in draft.spans(rf"{_HOST}(?: {_JOINT}(?: {_JOINT})? (?:{{on_host}} )?{_HOST})*"):
        hosts = [re.sub(r"^(https?://)?(www)?\.?|/$", "", h) for h in re.findall(_HOST, span.text)]
        if span.after(r"(?<=/)\w", grow=False) or not all(map(_is_host, hosts)):
            continue
        # ASP.NET and socket.io are subjects, unless the sentence treats them as places.
        is_name = re.search(r"\.[A-Z]|^\w+\.(net|io|js|py|sh|ai|md|rs)$", span.typed)
        is_subject = span.before("{about}|{with}|{for}", grow=False)
        lead = span.before(r"{on_host}(?: (?:{on_host}|{glue}))*")
        sign = _negated(span, "=")
        is_place = sign == "!=" or span.after("{things}|{pages}|domains?") or lead not in ("", "on")
        if is_place or not (is_name or is_subject):
            span.cut(*([f"host != {' | '.join(hosts)}"] if sign == "!=" else []))
            allowed += hosts if sign == "=" else []
    draft.where += [f"host = {' | '.join(allowed)}"] if allowed else []


def _is_host(name: str) -> bool:
    """Of "example.org" and "edu", but not of "node.js"."""
    from tldextract import TLDExtract

    return bool(TLDExtract(suffix_list_urls=(), cache_dir=None)(name).suffix)


def _take_languages(draft: Draft) -> None:
    for span in draft.spans("(?:{in_language} )?{any_language}(?!.(?:other.)?than)"):
        span.cut()
        draft.languages.append(ANY_LANGUAGE)
    for span in draft.spans(
        f"{{languages}}(?:(?: {_JOINT}|,? (?:{{or}}|{{and}})(?: {{in_language}})?) {{languages}})*"
    ):
        named = draft.lexicon.pattern("{languages}").finditer(span.text)
        codes = [draft.lexicon.keys("languages", name[0])[0] for name in named]
        beside = _kind_beside(span, "before" if draft.language in NOUN_FIRST else "after")
        says_language = span.after("{language}") or span.before("{language}")
        follows_in = span.before("{in_language}")
        is_denied = span.before(rf"(?:{{any_language}} |{{language}} )?(?:{_NOT}|\bnon)")
        ends = not is_content(span.after(_WORD, grow=False), draft.language)
        is_alone = ends and span.before(rf"(?:[(,.;:{GAP}]|{{but}})", grow=False)
        if (
            draft.language in WITHOUT_SPACES
            or says_language
            or (follows_in and (ends or draft.language in NOUN_FIRST or draft.language != "en"))
            or (beside and beside not in _NOT_BY_LANGUAGE)
            or is_alone
            or span.after("{but}(?!.[a-z])", grow=False)
        ):
            span.cut(*([f"language != {' | '.join(codes)}"] if is_denied else []))
            draft.languages += [ANY_LANGUAGE] if is_denied else codes


def _take_periods(draft: Draft, field: str) -> None:
    """Those counted from today: "the last 6 months", "this year", "older than a week"."""
    for span in draft.spans("{upcoming}" if field == "start" else "(?!)"):
        span.cut(f"start >= {draft.today}")
    for span in draft.spans("{today}|{yesterday}"):
        days = 0 if draft.lexicon.pattern("{today}").fullmatch(span.text) else 1
        if sign := _date_sign(span) or ("=" if span.before("{during}|{fields}", False) else ""):
            _cut_dates(span, field, (sign, draft.today - timedelta(days)))
    for span in draft.spans("{units}"):
        unit = find_unit(span.text)
        if unit.measure != "time" or unit.size < find_unit("h").size:
            continue
        is_last, is_next = span.before("{last}(?<=\\w)", False), span.before("{next}")
        if not span.before("{last}(?<=the.last)", False) and (
            (back := bool(span.before("{previous}") or span.after("{previous}")))
            or span.before("{this}")
        ):
            first, last = _calendar(draft.today, unit, back)
            sign = _date_sign(span)
            limits = [(sign, last if sign in (">", "<=") else first)]
            _cut_dates(span, field, *(limits if sign else [(">=", first), ("<=", last)]))
            continue
        span.before("{last}")
        count = _number(draft, span.before(_NUMBER + "(?:个|個)?").rstrip("个個") or "1")
        reach = timedelta(min(round(count * unit.size / find_unit("days").size), 36_500))
        if is_next or span.before("{next}"):
            _cut_dates(span, field, (">=", draft.today), ("<=", draft.today + reach))
        elif is_last or span.before("{last}"):
            _cut_dates(span, field, (">=", draft.today - reach))
        else:
            is_age, sign = span.after("{ago}"), _date_sign(span)
            if is_age and not sign and not _is_in_subject(span):
                sign = _sign(span).translate(str.maketrans("<>", "><"))
            if sign and (is_age or " " in span.text.partition(" than")[1]):
                _cut_dates(span, field, (sign, draft.today - reach))


def _is_in_subject(span: Span) -> bool:
    """Of "toys for children under 3 years old"."""
    lead = Span(span.draft, span.start, span.end)
    _sign(lead)
    word = lead.before(rf"\b{_WORD}", grow=False)
    named = _kind_beside(lead, "before") or lead.before("{fields}", grow=False)
    return is_content(word, span.draft.language) and not named


def _calendar(today: date, unit: Unit, back: bool) -> tuple[date, date]:
    """The first and last day of the current year, month or week, or of the one before."""
    days = {"years": today.timetuple().tm_yday, "months": today.day, "weeks": today.isoweekday()}
    first = today - timedelta(days.get(unit.symbol, 1) - 1)
    if back:
        return _calendar(first - timedelta(1), unit, False)
    if unit.symbol in ("years", "months"):
        period = first.isoformat()[: 4 if unit.symbol == "years" else 7]
        return first, date.fromisoformat(day_range("", period)[1])
    return first, first + timedelta(6 if unit.symbol == "weeks" else 0)


def _take_dates(draft: Draft, field: str) -> None:
    for span in draft.spans(rf"{_DATE}(?:\x20(?:года?|году|г\.|roku|r\.))?"):
        first = _iso(draft, span.text)
        if span.after("{units}|{fields}(?<=s)|[+]", False) or span.before("{money}", False):
            continue
        if end := span.after(f"(?:{{to}}|{{until}}) {_DATE}"):
            limits = [(">=", first), ("<=", _iso(draft, end))]
            is_meant = span.before("{between}|{during}") or _kind_beside(span, "after")
        elif sign := _date_sign(span):
            limits, is_meant = [(sign, first)], sign
        else:
            limits = [("=", first)]
            is_meant = span.before("{during}") or _kind_beside(span, "after") or "年" in span.text
            is_meant = is_meant or span.before("[,(]", False)
        is_named = _field(span, "before", {"published"}) or _field(span, "after", {"published"})
        if is_named or (is_meant and first[:4] >= str(_FIRST_WEB_YEAR)) or not first:
            try:
                day_range(first, str(limits[-1][1]) or "?")
            except UserError:
                draft.not_applied.append(span.typed)
                limits = []
            _cut_dates(span, "published" if is_named else field, *limits)


def _iso(draft: Draft, text: str) -> str:
    """A year, a month or a day; empty if day and month cannot be told apart."""
    if numeric := re.search(r"\d\d?[./]\d\d?[./]\d{4}", text):
        try:
            return day_range(numeric[0], "")[0]
        except UserError:
            return ""
    numbers = re.findall(r"\d+", text)
    year = next(number for number in numbers if len(number) == 4)
    month = None if "年" in text else draft.lexicon.pattern("{months}").search(text)
    parts = draft.lexicon.keys("months", month[0]) if month else []
    parts += [number for number in numbers if len(number) < 3]
    return "-".join([year, *(part.zfill(2) for part in parts[:2])])


def _date_sign(span: Span) -> str:
    for name, sign in _DATE_SIGNS.items():
        if span.after(f"{{{name}_after}}"):
            span.before("{during}|{since}")
            return sign
    for name, sign in _DATE_SIGNS.items():
        if span.before(f"{{{name}}}(?: {{glue}})?"):
            return _OPPOSITE[sign] if span.before(f"{_NOT}(?: {{fields}})?") else sign
    return ""


def _cut_dates(span: Span, field: str, *limits: tuple[str, date | str]) -> None:
    span.before("{during}(?: {glue})?")
    is_named = _field(span, "before", {"published"}) or _field(span, "after", {"published"})
    if len(limits) == 1 and span.before(_NOT):
        limits = ((_OPPOSITE[limits[0][0]], limits[0][1]),)
    span.cut(*(f"{'published' if is_named else field} {sign} {day}" for sign, day in limits))


def _take_amount(span: Span, kinds: set[str]) -> None:
    draft = span.draft
    money = draft.lexicon.pattern("{money}").match(span.text)
    amounts = [span.text[money.end() :] if money else span.text]
    spelt = (money[0] if money else "") or span.after("{units}(?!')")
    if span.after(f"{{to}}(?= (?:{{money}} )?{_NUMBER})", grow=False) and (
        span.before("{between}") or not span.after("{and}", grow=False)
    ):
        span.after("{to} (?:{money} )?")
        amounts.append(span.after(_NUMBER))
        spelt = span.after("{units}") or spelt
    values = [_number(draft, amount) for amount in amounts]
    if amounts[-1].endswith("k") and values[0] * 100 < values[-1]:  # "50-70k"
        values[0] *= 1000
    sign = _sign(span) if len(values) == 1 else ""
    unit = find_unit((spelt or span.after("{units}(?!')")).strip(" -"))
    if unit.symbol == "h":
        minutes = re.search(r"\d+", span.after(r"(?:{and} )?\d\d?(?!\d) (?:min\w*)?"))
        values, unit = (
            [60 * v + int(minutes[0] if minutes else 0) for v in values],
            find_unit("min"),
        )
    is_rough = span.before("{roughly}(?<!about)" if unit.measure != "money" else "{roughly}")
    sign = sign or (_sign(span) if is_rough else "")
    column, usual_sign, is_named = _column(span, unit, kinds)
    sign = sign or _sign(span)  # "5 ingredients or fewer"
    is_limit = bool(sign) or len(values) > 1
    if not is_limit and not (
        usual_sign and (is_named or unit.measure != "time" or "recipe" in kinds)
    ):
        return
    if not column:
        if is_limit and sign != "=" and not _is_in_subject(span):
            draft.not_applied.append(span.typed)
            span.cut()
        return
    if not is_limit and (is_rough or column == "words"):
        values = [0.8 * values[0], 1.2 * values[0]]
    if column == "replies":  # the first post is none
        column, values = "posts", [value + 1 for value in values]
    limits = (
        zip((">=", "<="), sorted(values), strict=True)
        if values[1:]
        else [(sign or usual_sign, values[0])]
    )
    symbol = "" if column in ("total_minutes", "words", "rating") else unit.symbol
    symbol = "kr" if "|" in symbol else symbol
    scale = unit.size if column == "total_minutes" else 1
    ends = {">": "salary_max", "<": "salary_min", "=": "salary_min", "!": "salary_min"}
    for sign, value in limits:
        name = ends[sign[0]] if column == "salary" else column
        span.cut(f"{name} {sign} {value * scale:.12g} {symbol}")


def _sign(span: Span) -> str:
    for name, sign in _SIGNS.items():
        if span.after(f"{{{name}_after}}(?! (?:{{money}} )?\\d)"):
            return sign
    for name, sign in _SIGNS.items():
        if span.before(f"{{{name}}}"):
            return _OPPOSITE[sign] if span.before(_NOT) else sign
    return ""


def _column(span: Span, unit: Unit, kinds: set[str]) -> tuple[str, str, bool]:
    """What an amount measures, the sign to assume without one, and whether the sentence says."""
    implied, sign = _BY_MEASURE.get(unit.measure, ("", ""))
    if unit.measure == "time" and unit.size > find_unit("h").size:
        implied, sign = "", ""
    fitting = {"price", "salary"} if implied == "price" else {implied} if unit.symbol else None
    counted = "" if unit.symbol else _field(span, "after", set(_COUNTED))
    if not counted and (own := _own_words(span, unit)):
        return own, "", True
    named = _field(span, "before", {counted} if counted else fitting) or counted
    named = _field(span, "after", {named} if named else fitting or {"rating"}) or named
    if not named and (implied == "price" or not unit.symbol) and "job" in kinds:
        return "salary", ">=" if implied else "", False
    if not named and not unit.symbol and "product" in kinds and not _is_in_subject(span):
        return "price", "", False
    if named and not unit.symbol:
        sign = {"price": "<=", "salary": ">=", "rating": ">=", "yields": "="}.get(named, "")
        sign = "=" if named == "ingredients" else sign
    is_timed = implied == "total_minutes" and span.before("{during}", grow=False)
    return named or implied, ">=" if named == "salary" else sign, bool(named or is_timed)


def _field(span: Span, side: str, among: set[str] | None) -> str:
    """The built-in field that the neighbouring words speak of. The span grows over them."""
    field, lexicon = "", span.draft.lexicon
    while True:
        reach = Span(span.draft, span.start, span.end)
        look = getattr(reach, side)
        name = look("{fields}")
        for _ in range(3):
            name = name or (look("{glue}") and look("{fields}"))
        keys = [key for key in lexicon.keys("fields", name) if among is None or key in among]
        if not keys or keys[0] in ({"author", "published"} - (among or set())):
            return field
        field, among, span.start, span.end = keys[0], {keys[0]}, reach.start, reach.end


def _own_words(span: Span, unit: Unit) -> str:
    """A column that is not built in: "20 g of protein", "with a prep time under 10 minutes"."""
    draft, is_plain = span.draft, unit.measure in ("money", "text", "stars", "energy")
    for side, template in (
        ("before", rf"(?:{{with}}|{{relative}}|{{and}}|[,{GAP}])(?: (?:{{glue}}|have|has))*"),
        ("after", ""),
    ):
        reach = Span(draft, span.start, span.end)
        look = getattr(reach, side)
        has_glue = look("{glue}(?: {glue})?" if template else "{glue}(?<=of|de|di)")
        name = Span(draft, *[reach.start if template else reach.end] * 2)
        for _ in range(3):
            word = getattr(name, side)(rf"\b{_WORD}\b", grow=False)
            if not is_content(word, draft.language) or (not template and _kind_beside(name, side)):
                break
            getattr(name, side)(rf"\b{_WORD}\b")
        reach.start, reach.end = min(reach.start, name.start), max(reach.end, name.end)
        if not name.text.strip() or draft.lexicon.keys("fields", name.text):
            continue
        if template:
            fits = reach.before(template) and not _kind_beside(span, "before") and reach.start
            is_implied = unit.measure in _BY_MEASURE and not has_glue.startswith("of")
            fits = fits and (not is_implied or is_attribute(name.typed, draft.language))
        else:
            fits = (
                not is_plain and (has_glue or unit.measure != "time") and not _is_in_subject(span)
            )
        if fits:
            span.start, span.end = reach.start, reach.end
            return name.typed
    return ""


def _number(draft: Draft, text: str) -> float:
    text = text.strip(" -")
    if not text[:1].isdigit():
        spelt = draft.lexicon.keys("numbers", text)
        return int(spelt[0]) if spelt else 0.5 if draft.lexicon.pattern("{half}").match(text) else 1
    number = read_number(text, "USD" if draft.language in ("en", *WITHOUT_SPACES) else None) or 0
    return number * {"k": 1000, "万": 10_000}.get(text[-1], 1)
