"""The grammars of limits and languages, given the stretch that the tagger should find."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.messageformat import MessageFormat

from genrecrawl.text.tokens import fold
from genrecrawl.want.sentences import parts
from genrecrawl.want.sentences.lexicon import LISTED
from genrecrawl.want.sentences.limit import Limit
from genrecrawl.want.sentences.numerals import in_digits
from genrecrawl.want.sentences.tagger import Role, Stretch

TODAY = date(2025, 6, 18)
SPELLERS = {language: MessageFormat("{n,spellout}", language) for language in LISTED}
LIMITS = """
under two hundred pounds => price < 200 GBP
seventy-five pounds at most => price <= 75 GBP
three thousand words upwards => words >= 3000
between five hundred and two thousand words => words >= 500, words <= 2000
over two hundred and fifty thousand dollars => price > 250000 USD
two or three hundred words => words >= 200, words <= 300
under half a million euros => price < 500000 EUR
a dozen answers or more => posts >= 13
zero replies => posts = 1
100 comments min => posts >= 101
three quarters of an hour => total_minutes <= 45
under an hour and a half => total_minutes < 90
half-hour => total_minutes <= 30
two stars or worse => rating <= 2
in excess of 900 words => words > 900
$20-and-under => price <= 20 USD
three or four ingredients => ingredients >= 3, ingredients <= 4
rated by at least 200 people => review_count >= 200
throw away any rated below 4 => rating >= 4
skip any not in stock => availability = InStock
yesterday's => published >= 2025-06-17, published <= 2025-06-17
in stock today => availability = InStock
2020 to now => published >= 2020
from 2011 forward => published >= 2011
predating 2022 => published < 2022
from the 2000s => published >= 2000, published <= 2009
since March => published >= 2025-03
since November => published >= 2024-11
between 8 and 15 May 2023 => published >= 2023-05-08, published <= 2023-05-15
the past fortnight => published >= 2025-06-04
last updated over a year ago => published < 2024-06-18
anywhere |but medium.com => host != medium.com
from ten.com.au => host = ten.com.au
wordier than 1,000 words => not applied
400 words at a push => not applied
before 2010 or after 2020 => not applied
the year leading into 2020 => not applied
under two thousand => not applied
"""
LANGUAGES = """
in English, not German => en
in Spanish rather than English => es
it needn't be in English => *
not in English => *, language != en
French excepted => *, language != fr
German too => en, de
Russian is no problem => en, ru
in German as well as French => de, fr
auf Deutsch => de
Spanish or Klingon => es, not applied
""".replace("*", parts.ANY_LANGUAGE)


@pytest.mark.parametrize(
    ("role", "row"),
    [
        (role, row)
        for role, table in [(Role.LIMIT, LIMITS), (Role.LANGUAGE, LANGUAGES)]
        for row in table.strip().splitlines()
    ],
)
def test_a_stretch_is_read_rightly_or_listed(monkeypatch, role, row):
    marked, expected = row.split(" => ")
    text = marked.replace("|", "")  # what precedes the bar was taken for chatter
    stretch = Stretch(role, max(marked.find("|"), 0), len(text))
    monkeypatch.setattr(parts, "tag", lambda *_: ([stretch], ""))
    read = parts.Parts(text, "en", TODAY)
    found = [*read.languages, *map(str.strip, read.where), *["not applied"] * len(read.not_applied)]
    assert ", ".join(found) == expected


@pytest.mark.parametrize("language", LISTED)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(2, 2_000) | st.integers(2, 99_999_999))
def test_a_spelt_number_becomes_its_digits(language, number):
    spelt = SPELLERS[language].format({"n": number}).replace("\xad", "")
    assert in_digits(Limit(spelt, fold(spelt), language, TODAY)) == str(number)
