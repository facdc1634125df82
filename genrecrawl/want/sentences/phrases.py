"""The parts of a request that are in the user's own words: columns, exclusions, kind and subject.

They are found by regular expressions over the tokens' tags, which `tokens` explains.
"""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import KINDS, kind_likeness
from genrecrawl.want.sentences.draft import Draft
from genrecrawl.want.sentences.lexicon import NOUN_FIRST, WITHOUT_SPACES
from genrecrawl.want.sentences.tokens import is_attribute, tokenize

Range = tuple[int, int]

_NOUNS = "[WKgtuv]"
_KIND_BY_FIELD = {"price": "product", "availability": "product", "salary": "job", "posts": "forum"}
_KIND_BY_FIELD |= {
    "weight": "product",
    "ingredients": "recipe",
    "yields": "recipe",
    "total": "recipe",
}
_MOST_ALTERNATIVES = 100


class Phrases:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.tokens = draft, tokenize(draft)
        self.tags = "".join(token.tag for token in self.tokens)
        self._is_unspaced = draft.language in WITHOUT_SPACES

    def take(self) -> None:
        draft = self.draft
        for aside in self._find("z[^.,:_]*"):
            if re.search("[WK]", self.tags[: aside[0]] + self.tags[aside[1] :]):
                self._leave(*aside)
        self._tidy()
        self._take_columns()
        self._take_exclusions()
        fields = [re.split("[ _]", name)[0] for name in (*draft.where, *draft.columns)]
        implied = [kind for tag, kind in (("$", "product"), ("?", "forum")) if tag in self.tags]
        implied += [_KIND_BY_FIELD[field] for field in fields if field in _KIND_BY_FIELD]
        self._take_subject(self._take_kinds(only_known=bool(implied)))
        draft.kinds = draft.kinds or implied[:1]

    def _text(self, start: int, end: int) -> str:
        """As typed, but in lower case unless capitals may matter: "IT", "iPhone"."""
        typed = self.draft.original(self.tokens[start].start, self.tokens[end - 1].end)
        return " ".join(w if w[1:] != w[1:].lower() else w.lower() for w in typed.split())

    def _folded(self, start: int, end: int) -> str:
        return self.draft.text[self.tokens[start].start : self.tokens[end - 1].end]

    def _retag(self, start: int, end: int, tag: str) -> None:
        self.tags = self.tags[:start] + tag * (end - start) + self.tags[end:]

    def _find(self, pattern: str, start: int = 0, end: int | None = None) -> list[Range]:
        """The first group of each match, or else all of it."""
        matches = re.compile(pattern).finditer(
            self.tags, start, len(self.tags) if end is None else end
        )
        return [match.span(1 if match.re.groups else 0) for match in matches]

    def _leave(self, start: int, end: int) -> None:
        self.draft.not_applied.append(self._text(start, end))
        self._retag(start, end, "_")

    def _tidy(self) -> None:
        """Tell by their neighbours the words that are chat in one place and content in another."""
        for start, end in self._find("[Wgt](x)s*[Wu]"):  # "wifi not working", "cats that won't eat"
            is_verbal = re.search(r"n'?t$|^cannot", self._folded(start, end))
            if self.tags[start - 1] == "W" and (
                is_verbal or self._folded(end, end + 1).endswith("ing")
            ):
                self._retag(start, end, "W")
        for start, end in self._find("(?<=[WK])(a|w|d|c)(?=[.,:_]|$)") + self._find(
            "(?<=[af])(d)W"
        ):
            if (
                not self._is_unspaced
                and self._folded(start, end).isalpha()
                and self.tags[start] != "c"
            ):
                self._retag(start, end, "W" if len(self._folded(start, end)) > 5 else "s")
        for start, end in self._find("[gt](W)"):  # "pages comparing", but "page speed"
            if (
                self._folded(start, end).endswith("ing")
                and self._folded(start - 1, start)[-1] == "s"
            ):
                self._retag(start, end, "a")
        for start, end in self._find("(?<![WK])(W)s?[p]?[v]*[WKgt]", 0, len(self.tags))[:1]:
            is_count = re.fullmatch(r"\d{1,3}|\d+00", self._folded(start, end))
            if is_count and re.fullmatch("[suv]*", self.tags[:start]) and "K" in self.tags:
                self._leave(start, end)
        for start, end in self._find("(v+)"):
            fields = {f for at in range(start, end) for f in self._fields(at, at + 1)}
            is_limited = any(where.split()[0] in fields for where in self.draft.where)
            is_in_subject = (
                re.search("[WKgt].*[afp]s*$", self.tags[:start]) or "a" in self.tags[:start]
            )
            if is_limited:
                self._retag(start, end, "s")
            elif (is_in_subject and re.match("[WKgt]", self.tags[end:])) or self._is_in_a_name(
                start, end
            ):
                self._retag(start, end, "W")
            else:
                self.draft.not_applied.append(self._text(start, end))
                self._retag(start, end, "s")
        alone = self._find("[Kgt]s*a([utv])(?=$|[.,&|_])")
        for start, end in alone + self._find("^[su]*(as?)g"):
            self._retag(start, end, "W")  # "poems about love", "about us pages"
        compounds = r"(?<=W)[u](?![sp]*[WK]|[sp])|(?<=[af])(?<!^a)u(?=W)"
        compounds += "|(?<=[afpW])[gt](?=W)|(?<=[afp]W)[gt]"
        for start, end in [] if self._is_unspaced else self._find(compounds + "|[gt](?=W+K)"):
            lead = self._folded(start - 1, start) if start else ""
            is_plural = self._folded(start, end).endswith(("s", "stuff", "people"))
            if not lead.startswith("how") and not (is_plural and self.tags[start] == "t"):
                self._retag(start, end, "W")

    def _is_in_a_name(self, start: int, end: int) -> bool:
        """Of "New York" and "Great Britain"."""
        following = self.tokens[end - 1 : end + 1]
        typed = [self.draft.original(token.start, token.end) for token in following]
        return self.tags[end : end + 1] == "W" and all(word.istitle() for word in typed)

    def _fields(self, start: int, end: int) -> list[str]:
        return self.draft.lexicon.keys("fields", self._folded(start, end))

    def _take_columns(self) -> None:
        item = f"{_NOUNS}+(?:p{_NOUNS}+(?=s*[,&]))?"
        items = f"[sd]*{item}d?(?:[,&]+[sd]*{item}d?)*"
        ending = "(?=[su]*(?:$|[.,:_xbrz&]|[fp]s*$)|[fp]s+[tW]?(?:$|[.,]))"
        later = rf"(?<=.)((?:[cwde]|[.,:_&]s*u|[.,:_&]s|[:_,])[cwsu:]*{items}){ending}"
        first = rf"^[sucw]*?([cw]?s*{item}(?:[,&]+s*{item})+)[pf]"
        if self._is_unspaced:
            later = rf"(?<=[,.:])((?:[cwes]*){items}s*)(?=$|[.,])"
        at = 0
        while found := re.compile(first).match(self.tags, at) or re.compile(later).search(
            self.tags, at
        ):
            start, end = found.span(1)
            at, lead = start + 1, found[1]
            names = [self._trimmed(*span) for span in self._find(item, start, end)]
            names = [name for name in names if name[0] < name[1]]
            known = sum(is_attribute(self._text(*name), self.draft.language) for name in names)
            is_explicit = "c" in lead and found.re.pattern != first
            is_explicit &= len(names) > 1 or not self._folded(start, start + 1).endswith(
                ("their", "its")
            )
            is_list = known >= (2 if lead[0] in ",_e" or found.re.pattern == first else 1)
            if not names or not (is_explicit or is_list):
                continue
            if not re.search("[WKg]", self.tags[:start] + self.tags[end:]):
                continue
            has_article = re.match("ws", lead) and self._folded(start + 1, start + 2) in ("a", "an")
            if "d" in lead or (has_article and len(names) == 1):
                self.draft.where += [f"{self._column(*name)} = *" for name in names]
            else:
                self.draft.columns += [self._text(*name) for name in names]
            self._retag(start, end, "_")

    def _trimmed(self, start: int, end: int) -> Range:
        return start + len(self.tags[start:end]) - len(self.tags[start:end].lstrip("u")), end

    def _column(self, start: int, end: int) -> str:
        field = next(iter(self._fields(start, end)), self._text(start, end))
        return {"salary": "salary_min", "replies": "posts"}.get(field, field)

    def _take_exclusions(self) -> None:
        thing = f"{_NOUNS}+(?:ps*{_NOUNS}+)*"
        lead = "[sawfprud$gt]*?"
        after = f"x{lead}(?=[WK]){thing}(?:(?:[,&|e:]+x?|x){lead}(?=[WK]){thing})*"
        before = f"{thing}(?:[&|]{thing})*[sp]*X"
        while found := re.search(f"{after}|{before}", self.tags):
            start, end = found.span()
            # A comma ends it unless a list goes on: "no eggs, milk or nuts", "no eggs, with nuts".
            if stop := re.search(",[sb]*[wfapr]|,s+u|,s{2,}|&s*[wu]", found[0]):
                end = start + stop.start()
            late = re.search("(?<=W)K|,[^,]*K", self.tags[start:end])  # "no meat recipes"
            if late and not re.search("[WKgt]", self.tags[:start]):
                end = start + late.start()
            for span in self._find(f"(?=[WK]){thing}", start, end):
                self._exclude(*span)
            self._retag(start, end, "_")
        for start, end in self._find("[xX]"):  # "Fleisch mag ich nicht"
            self._retag(start, end, "s")

    def _exclude(self, start: int, end: int) -> None:
        while self.tags[end - 1] not in "WK":
            end -= 1
        kinds = [token.kind for token in self.tokens[start:end] if token.kind]
        own = {token.kind for at, token in enumerate(self.tokens) if not start <= at < end}
        if end - start == 1 and kinds and kinds[0] in KINDS and self.tags[start] == "K":
            self.draft.where.append(f"kind != {kinds[0]}")
        elif {"author", "price", "published", "rating"} & {*self._fields(start, end)}:
            self.draft.where.append(f"{self._column(start, end)} != *")
        elif end - start > 1 and self.tokens[end - 1].kind in own - {""}:  # "no fish recipes"
            self.draft.exclude.append(self._text(start, end - 1))
        else:
            self.draft.exclude.append(self._text(start, end))

    def _take_kinds(self, only_known: bool) -> int | None:
        """Returns the place of the first."""
        first, is_free, has_noun, done = None, True, False, 0
        runs = self._find("[WK]+[gt]?|g")
        if self._is_unspaced:
            runs = [run for run in runs if "K" in self.tags[run[0] : run[1]]][-1:]
        for start, end in runs:
            lead, done = self.tags[done:start], end
            if self._is_unspaced:
                lead = ""
            if opening := re.search(r".*(?:[.:]|,[su]*[su]|,(?=s*K))", lead):
                lead, is_free, has_noun = lead[opening.end() :], first is None or is_free, False
            is_free &= not re.search("[afpwr]" if has_noun else "a", lead)
            is_free |= first is None and "e" in lead
            is_free &= first is None or bool(re.search("[&|,e]", lead) or opening)
            adds_one = (
                first is not None
                and re.search("[&|]", lead)
                and re.match("W*Ka", self.tags[start:])
            )
            has_noun |= self.tags[start] != "g"
            if start >= len(self.tags) or self.tags[start] == "#":
                continue
            if only_known and "K" not in self.tags[start:end]:
                continue
            if (is_free or adds_one) and self._take_kind(start, end, first is not None):
                first = start if first is None else first
                done = max(done, self.tags.rindex("#") + 1)
        return first

    def _take_kind(self, start: int, end: int, has_one: bool) -> bool:
        draft, run = self.draft, self.tags[start:end]
        known = [at for at in range(start, end) if self.tags[at] == "K"]
        head = start if draft.language in NOUN_FIRST else start + len(run.rstrip("gt")) - 1
        # "News Ukraine" is a request in keywords, but "job market" is a subject.
        loose = [
            at for at in known if draft.language != "en" or self._folded(at, at + 1)[-1] == "s"
        ]
        if (at := head if head in known else next(iter(loose), None)) is not None:
            kind = self.tokens[at].kind
            if at - 1 in known and (kind == "article" or at - 1 == start):
                other = self.tokens[at - 1].kind  # "recipe posts", "product reviews"
                if kind in ("article", other) or other in ("product", "article"):
                    is_compound = (
                        kind == "article" and at - 1 > start and other in ("interview", "course")
                    )
                    kind = other if kind == "article" and not is_compound else kind
                    self._retag(at - 1, at, "W" if is_compound else "#")
            draft.kinds.append(kind)
            self._retag(at, at + 1, "#")
            return True
        if run == "g" or run.endswith("t"):
            return False
        if not has_one and re.search("[.:,][su]*W*K[gt]?(?:$|[^W])", self.tags[end:]):
            return False  # a known one follows
        if draft.language in NOUN_FIRST:
            end = min(end, start + 2)
        else:
            start = max(start, end - 2 - run.endswith("g"))
        likeness = kind_likeness(self._text(start, end), draft.language)
        is_plural = draft.language != "en" or self._folded(start, end).endswith("s")
        is_followed = re.match("s*a", self.tags[end:])
        if likeness < (0.1 if is_followed else 0.5 if is_plural else 0.95):
            return False
        if (tail := re.match("ps?[WK]{1,2}(?![WK])", self.tags[end:])) and end - start == 1:
            end += tail.end() if self._folded(end, end + 1) in ("of", "de", "d'", "di") else 0
        draft.kinds.append(self._text(start, end))
        self._retag(start, end, "#")
        return True

    def _take_subject(self, kind_at: int | None) -> None:
        """From the clause that asks; from the others only if that one has none."""
        clauses = self._find(r"[^.]+(?:\.+[sb,]*[e|&r_][^.]*)*")
        asking = [c for c in clauses if c[0] <= kind_at < c[1]] if kind_at is not None else []
        asking = asking or [c for c in clauses if re.search("[gt].*a", self.tags[c[0] : c[1]])][:1]
        groups = [group for clause in asking for group in self._groups(*clause)]
        is_enough = bool(groups)
        for clause in clauses:
            if clause not in asking and (more := list(self._groups(*clause))):
                if is_enough:
                    self._leave(*clause)
                else:
                    groups += more
        if prod(map(len, groups)) > _MOST_ALTERNATIVES:
            raise UserError("The sentence has too many alternatives. Write a topic file instead.")
        for parts in product(*groups) if groups else ():
            self.draft.subject.append(
                " ".join([parts[0][1], *(" ".join(p).strip() for p in parts[1:])])
            )

    def _groups(self, start: int, end: int) -> Iterator[list[tuple[str, str]]]:
        """Alternatives, with the preposition before them. One of each group must hold."""
        group: list[tuple[str, str]] = []
        opener, done = "", start
        for first, last in self._find("[WK]+", start, end):
            lead, text = self.tags[done:first], self._text(first, last)
            marks = self._find("([fpw])s*$", done, first)
            link = self._text(*marks[0]) if marks and not self._is_unspaced else ""
            link, done = link if "#" not in lead or "w" in lead else "", last
            is_adjective = lead == "," and re.match("[WK]*#", self.tags[first:]) and len(group) == 1
            if not group:
                group, opener = [(link, text)], lead
            elif (
                re.search("[#_rb]", lead) and not re.search("[|e]|&.*#|#[&,]", lead)
            ) or is_adjective:
                yield group
                group, opener = [(link, text)], lead
            elif "&" in lead and re.search("[wr][su]*$", opener) and "," not in lead:
                yield group
                group = [(self._text(*self._find("&", first - len(lead), first)[0]), text)]
            elif re.search("[|&e:]|,(?![sb]*[afw])", lead):
                group.append((group[0][0], text))
            elif re.search("[afw]", lead):
                yield group
                group, opener = [(link, text)], lead
            else:
                group[-1] = (group[-1][0], " ".join(filter(None, [group[-1][1], link, text])))
        if group:
            yield group
