"""What is left of a sentence as a string of tags, one letter a token, to be searched by pattern."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.segments import UNSPACED, segment
from genrecrawl.text.terms import content_words
from genrecrawl.want.sentences.draft import GAP, Draft
from genrecrawl.want.sentences.lexicon import TAGS, WITHOUT_SPACES, kind_of

Range = tuple[int, int]

# Besides `TAGS`: W is a word, K a known kind, # a kind that is asked for, and _ a gap.
_PUNCTUATION = {GAP: "_"} | dict.fromkeys(",、)", ",") | dict.fromkeys(":(-–—", ":")  # others: "."
_WORD = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])*"
_TOKEN = re.compile(
    rf"(?:(?<!\S)\.)?{_WORD}(?:[-.&]{_WORD})*(?:\+\+|#|%)?|{GAP}+|[,:/&(、.;!?)。–—]|(?<!\S)-+(?!\S)"
)
_LONGEST_KIND = 5  # tokens
_SHORTEST_PART = 4  # letters, of a compound
# Words that are chat in most places, where their neighbours make them part of a subject.
_IN_A_SUBJECT = (
    "(?<=W)u(?![sp]*[WK]|[sp])",  # binary search
    "(?<=.[af])u(?=W)",  # about search engines
    "(?<=[afpW])[gt](?=W)|[gt](?=W+K)",  # content marketing
    "(?<=[afp]W)g",  # about landing pages
    "[Kgt]s*a([utv$])(?=$|[.,&|_p])",  # poems about love
    "(?:a[sW]*|[WKgt].*[fp]s*)(v+)(?=[WKgt])",  # about best practices
    "^[su]*(as?)g",  # about us pages
)


class Token(NamedTuple):
    tag: str
    start: int
    end: int
    kind: str = ""


class Tagged:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.tokens: list[Token] = []
        spans = list(_spans(draft.text))
        for at, (start, _) in enumerate(spans):
            if not self.tokens or start >= self.tokens[-1].end:
                self.tokens += self._listed(spans[at:]) or self._unlisted(*spans[at])
        self.tags = "".join(token.tag for token in self.tokens)

    def find(self, pattern: str, start: int = 0, end: int | None = None) -> list[Range]:
        """The first group of each match, or else all of it."""
        found = re.compile(pattern).finditer(
            self.tags, start, len(self.tags) if end is None else end
        )
        return [match.span(1 if match.re.groups else 0) for match in found]

    def typed(self, start: int, end: int) -> str:
        return self.draft.original(self.tokens[start].start, self.tokens[end - 1].end)

    def text(self, start: int, end: int) -> str:
        """In lower case, unless capitals may matter: "IT", "iPhone"."""
        parts = self.typed(start, end).replace(GAP, " ").split()
        return " ".join(word if word[1:] != word[1:].lower() else word.lower() for word in parts)

    def fields(self, start: int, end: int) -> list[str]:
        folded = self.draft.text[self.tokens[start].start : self.tokens[end - 1].end]
        return self.draft.lexicon.keys("fields", folded)

    def retag(self, start: int, end: int, tag: str) -> None:
        self.tags = self.tags[:start] + tag * (end - start) + self.tags[end:]

    def leave(self, start: int, end: int, tag: str = "_") -> None:
        self.draft.not_applied.append(self.text(start, end))
        self.retag(start, end, tag)

    def settle(self) -> None:
        """Tell chat from content by the neighbours, and set aside what nothing can apply."""
        for start, end in self.find("z[^.,:_a&]*"):
            end = next((at for at in range(start + 1, end) if self.text(at, at + 1) == "on"), end)
            if re.search("[WK]", self.tags[:start] + self.tags[end:]):
                self.leave(start, end, ".")
        for at, _ in self.find("(?<=W)x(?=s*[Wu])"):  # "wifi not working", "phone won't charge"
            if re.search(r"n'?t\b|ing$", self.text(at, at + 2)):
                self.retag(at, at + 1, "W")
        for at, _ in self.find("(?<=[gt])W"):  # "pages comparing", but "page speed"
            if re.search(r"s \w+ing$", self.text(at - 1, at + 1)):
                self.retag(at, at + 1, "a")
        for at, _ in self.find("^[suv]*(W)[spv]*W*K"):  # how many results
            if re.fullmatch(r"\d{1,3}|\d+000", self.text(at, at + 1)):
                self.leave(at, at + 1, "s")
        for pattern in () if self.draft.language in WITHOUT_SPACES else _IN_A_SUBJECT:
            for start, end in self.find(pattern):
                is_loose = self.tags[start] == "t" and re.search("(s|ff)$", self.text(start, end))
                if not is_loose and not (start and self.text(start - 1, start).startswith("how")):
                    self.retag(start, end, "W")
        if self.find(r"_\|[sw]*_") and self.draft.where[1:]:
            self.draft.not_applied.append('"or" between conditions: all of them must hold')
        limited = {condition.split()[0] for condition in self.draft.where}
        for at, _ in self.find("v"):
            if limited & {*self.fields(at, at + 1)}:  # "quick", said again as "under 30 minutes"
                self.retag(at, at + 1, "s")
            elif self.tags[at:].startswith("vW") and self.typed(at, at + 2).istitle():  # New York
                self.retag(at, at + 1, "W")
            else:
                self.leave(at, at + 1, "s")

    def _listed(self, spans: list[Range]) -> list[Token]:
        """The longest phrase that begins here. "List" and "search" alone are verbs, not kinds."""
        draft, start, ends = self.draft, spans[0][0], [end for _, end in spans]
        found = [
            Token(tag, start, match.end())
            for name, tag in TAGS.items()
            if (match := draft.lexicon.pattern(f"{{{name}}}").match(draft.text, start))
            and (match.end() in ends or match[0][-1] in "'.")
        ]
        kinds = {
            end: kind_of(draft.text[start:end], draft.language) for end in ends[:_LONGEST_KIND]
        }
        found += [Token("K", start, end, kind) for end, kind in kinds.items() if kind]
        return [max(found, key=lambda token: token.end)] if found else []

    def _unlisted(self, start: int, end: int) -> list[Token]:
        text, language = self.draft.text, self.draft.language
        word, typed = text[start:end], self.draft.original(start, end)
        before = "".join(token.tag for token in self.tokens)
        if not any(map(str.isalnum, word)):
            return [Token(_PUNCTUATION.get(word[0], "."), start, end)]
        # "Suppenrezepte". But once the kind is named, "Wechselkurse" are no courses.
        if language in COMPOUNDING and not re.search("[Ka]", before):
            for cut in range(start + _SHORTEST_PART, end - _SHORTEST_PART):
                if kind := kind_of(text[cut:end], language):
                    first = kind_of(text[start:cut], language)
                    return [Token("WK"[bool(first)], start, cut, first), Token("K", cut, end, kind)]
        if language in WITHOUT_SPACES:
            is_noun = len(word) == 1 and not re.match(
                "[ぁ-ゟ了是在有我你吗呢吧都也就能可个些这那]", word
            )
        elif language == "en":
            is_noun = word in ("c", "r") and text[start - 1 : start] != "'"
        else:  # borrowed lists of stopwords also hold nouns: "sobre trabajo"
            is_last = len(word) > 2 and re.match(f" ?(?:$|[,.{GAP}])", text[end:])
            is_noun = bool(re.search("[awf]s?$", before) and (is_last or len(word) > 5))
        is_name = (
            typed.isupper() and typed not in ("I", "A") and bool(typed[1:] or before)
        )  # IT, US
        is_word = is_noun or is_name or content_words(typed, language) or re.search(r"\d", word)
        return [Token("W" if is_word else "s", start, end)]


def _spans(text: str) -> Iterator[Range]:
    for found in _TOKEN.finditer(text):
        pieces = segment(found[0]) if re.search(f"[{UNSPACED}]", found[0]) else [found[0]]
        yield from pairwise(accumulate(map(len, pieces), initial=found.start()))
