"""The parts of a request, put together from the stretches that the tagger finds."""

import re
from dataclasses import replace
from datetime import date
from itertools import product
from math import prod

from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import known_kind
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.topical import is_topical
from genrecrawl.want.sentences.amounts import SIGNS, read_amount, read_state
from genrecrawl.want.sentences.kinds import Wording
from genrecrawl.want.sentences.lexicon import lexicon
from genrecrawl.want.sentences.limit import Limit
from genrecrawl.want.sentences.numerals import in_digits
from genrecrawl.want.sentences.origins import (
    has_unknown_language,
    read_author,
    read_hosts,
    read_languages,
)
from genrecrawl.want.sentences.periods import DATE_SIGNS, read_date, read_period
from genrecrawl.want.sentences.tagger import Role, Stretch, tag
from genrecrawl.want.topic import ANY_LANGUAGE

_GRAMMARS = (read_hosts, read_date, read_period, read_amount, read_author, read_state)
_SIGN = "|".join(f"{{{name}}}" for name in (*SIGNS, *DATE_SIGNS))
_BETWEEN_LIMITS = rf"(?:,|{{and}}|{{but}})(?= (?:{{not}} )?(?:{_SIGN}) (?:{{money}} )?\d)"
# The kind of a request that names none: "shoes under $50".
_BY_FIELD = dict.fromkeys(("price", "availability"), "product")
_BY_FIELD |= dict.fromkeys(("ingredients", "yields", "total_minutes"), "recipe")
_BY_FIELD |= {"salary_min": "job", "salary_max": "job", "posts": "forum", "start": "event"}
_OF = ("", "of", "de", "d'", "di")
_MOST_ALTERNATIVES = 100
_COMMON_KINDS = {"article", "recipe", "product", "forum"}
_TOWARDS_A_SUBJECT = 1.0  # in log-odds a word
_WORTH_A_MENTION = 2.5  # likewise
_OR_NOTHING = 6.0  # likewise, where a few bare words were all taken for chatter


class Parts:
    def __init__(self, sentence: str, language: str, today: date) -> None:
        self._sentence, self._language, self._today = sentence, language, today
        self.where: list[str] = []
        self.languages: list[str] = []
        self.kinds: list[str] = []
        self.not_applied: list[str] = []
        self._read_kinds()
        is_bare = {*self.kinds} <= _COMMON_KINDS and not self.texts(Role.SUBJECT)
        if is_bare and (self.not_applied or self.texts(Role.WISH) or self._passed_over()):
            # Rather than all recipes, or every page.
            self._read_kinds(_TOWARDS_A_SUBJECT if self._stretches else _WORTH_A_MENTION)
        if not (self._stretches or self.kinds) and any(map(is_topical, words(sentence))):
            self._read_kinds(_OR_NOTHING)
        self._read_limits()
        limited = [condition.split()[0] for condition in self.where]
        fields = *limited, *self.texts(Role.COLUMN)
        self.kinds = self.kinds or [_BY_FIELD[name] for name in fields if name in _BY_FIELD][:1]
        self.not_applied += [*self.texts(Role.WISH), *self._passed_over()]

    def texts(self, role: Role) -> list[str]:
        return [self._text(stretch) for stretch in self._stretches if stretch.role == role]

    def subject(self) -> list[str]:
        """The alternatives: "vegan recipes for cakes or pies" has vegan cakes, and vegan pies."""
        groups: list[list[str]] = []
        for stretch in self._stretches:
            if stretch.role == Role.NARROWING or (stretch.role == Role.SUBJECT and not groups):
                groups.append([self._text(stretch)])
            elif stretch.role == Role.SUBJECT:
                groups[-1].append(self._text(stretch))
        if prod(map(len, groups)) > _MOST_ALTERNATIVES:
            raise UserError("The sentence has too many alternatives. Write a topic file instead.")
        return [" ".join(choice) for choice in product(*groups) if choice]

    def _passed_over(self) -> list[str]:
        """What was taken for chatter, but only just."""
        if not tag(self._sentence, self._language)[0]:  # the whole sentence implied a kind
            return []
        return [
            text
            for found in tag(self._sentence, self._language, _WORTH_A_MENTION)[0]
            if not any(s.start < found.end and found.start < s.end for s in self._stretches)
            if content_words(text := self._text(found), self._language) and not known_kind(text)
        ]

    def _text(self, stretch: Stretch) -> str:
        """In lower case, unless capitals may matter: "IT", "iPhone"."""
        typed = (
            re.sub("[()]", "", self._sentence[stretch.start : stretch.end]).strip(" ,:;-/").split()
        )
        return " ".join(word if word[1:] != word[1:].lower() else word.lower() for word in typed)

    def _read_kinds(self, leaning: float = 0) -> None:
        tagged, implied = tag(self._sentence, self._language, leaning)
        self._stretches = [stretch for stretch in tagged if words(self._text(stretch))]
        if implied and not self.texts(Role.KIND):  # "firms that will build you an app"
            self._stretches = [
                stretch._replace(role=Role.SUBJECT) if stretch.role == Role.DESCRIPTION else stretch
                for stretch in self._stretches
            ]
        wording = Wording(self.texts(Role.KIND), ", ".join(self.texts(Role.DESCRIPTION)))
        self.kinds = wording.kinds(bool(self.texts(Role.SUBJECT))) or [implied] * bool(implied)
        self.not_applied = [wording.description] * wording.is_left_over(self.kinds)
        if len(subject := self.subject()) == 1 and known_kind(subject[0]) in {*self.kinds} - {
            "article"
        }:
            self._stretches = [each for each in self._stretches if each.role != Role.SUBJECT]

    def _read_limits(self) -> None:
        done, before = 0, None
        for stretch in self._stretches:
            typed = self._sentence[stretch.start : stretch.end]
            lead = fold(re.split("[,.;:!?()]", self._sentence[done : stretch.start])[-1])
            limit = Limit(typed, fold(typed), self._language, self._today, frozenset(self.kinds))
            if stretch.role == Role.LANGUAGE:
                languages, where = read_languages(self._with_denial(limit, lead))
                if not languages or has_unknown_language(limit, languages):
                    self.not_applied.append(typed)
                is_settled = self.languages or {self._language, ANY_LANGUAGE} & {*languages}
                if languages and not is_settled and self._is_extra(lead, stretch):
                    self.languages.append(self._language)
                self.languages += languages
                self.where += where
            elif stretch.role == Role.LIMIT:
                if before == Role.LIMIT and lexicon(self._language).pattern("{or}").search(lead):
                    self.not_applied.append('"or" between conditions: all of them must hold')
                measure = self._measure(stretch)
                if limit.lexicon.keys("fields", fold(measure)):
                    limit.text += f" {fold(measure)}"
                else:
                    limit.measure = measure
                self._read_limit(self._with_denial(limit, lead))
            done, before = stretch.end, stretch.role

    def _is_extra(self, lead: str, stretch: Stretch) -> bool:
        """ "German too" adds to the request's own language. The tagger may leave "too" out."""
        beside = [*lead.split()[-1:], self._sentence[stretch.start : stretch.end]]
        beside += re.split("[,.;:!?()]", self._sentence[stretch.end :])[0].split()[:3]
        return bool(lexicon(self._language).pattern("{welcome}").search(fold(" ".join(beside))))

    def _with_denial(self, limit: Limit, lead: str) -> Limit:
        """The tagger may take the "not" of a limit for chatter, or the start of "anywhere but"."""
        for denial in limit.lexicon.pattern("{not}").finditer(lead + limit.text):
            if denial.start() < len(lead) and len(re.findall(r"\w+", lead[denial.end() :])) <= 3:
                return replace(limit, text=f"{denial[0]} {limit.text}")
        return limit

    def _measure(self, limit: Stretch) -> str:
        """As in "20 g of protein", or else as in "a prep time under 10 minutes"."""
        for before, named, after in zip(
            [None, *self._stretches], self._stretches, [*self._stretches[1:], None], strict=False
        ):
            gap = self._sentence[before.end : named.start] if before else ""
            is_late = before and before.role == Role.LIMIT and gap.strip() in _OF
            if named.role == Role.MEASURE and limit == (before if is_late else after):
                return self._text(named)
        return ""

    def _read_limit(self, limit: Limit) -> None:
        texts = limit.lexicon.pattern(_BETWEEN_LIMITS).sub("\n", in_digits(limit)).split("\n")
        if limit.find(r"\d") and (state := limit.find("(?:{not} )?{states}")):
            texts.append(state[0])
        for text in texts:
            readings = (read(replace(limit, text=text)) for read in _GRAMMARS)
            conditions = next(filter(None, readings), [])
            self.where += conditions
            self.not_applied += [] if conditions else [limit.typed]
