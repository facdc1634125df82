"""A sentence's subjects, as the pages put them."""

from collections.abc import Sequence
from os.path import commonprefix

from genrecrawl.judge.subjects.embedding import Encoder
from genrecrawl.judge.subjects.glossary import broad_subjects, glossary_terms
from genrecrawl.judge.subjects.meaning import translations
from genrecrawl.judge.subjects.table import WordTable
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import fold
from genrecrawl.want.sentences.parsing import Request
from genrecrawl.want.topic import Topic

_SHORTEST_ROOT, _LONGEST_ENDING = 5, 3  # of a cognate: "politics" and "Politik"


def own_terms(
    request: Request, topic: Topic, table: WordTable, encoder: Encoder | None
) -> list[str]:
    """The terms that stand for the subjects themselves, in the pages' language."""
    if request.language == table.language:
        return [*request.subjects, *_acronyms(request.subjects, table)]
    broad = broad_subjects(topic, table.language)
    rest = [subject for subject in request.subjects if subject not in broad]
    shared = [s for s in rest if all(map(table.has, content_words(s, table.language)))]
    rest = [subject for subject in rest if subject not in shared]
    terms = [*(words[0] for words in broad.values()), *shared]
    for subject in rest:
        translated = translations(encoder, [subject], request.language, table) if encoder else []
        terms += translated or _cognate(subject, table)
    return list(dict.fromkeys(terms))


def narrower_terms(topic: Topic, table: WordTable, encoder: Encoder | None) -> list[str]:
    """From the glossary. For a language that it lacks, the model translates the English ones."""
    found = glossary_terms(topic, table.language)
    if found or not encoder:
        return found
    return list(dict.fromkeys(translations(encoder, glossary_terms(topic, "en"), "en", table)))


def _acronyms(subjects: Sequence[str], table: WordTable) -> list[str]:
    """A phrase's initials, if most pages that have the phrase have them too."""
    found = []
    for phrase in subjects:
        initials = "".join(word[0] for word in content_words(phrase, table.language))
        if len(initials) > 1 and table.stems([initials]) <= table.columns.keys():
            in_full, in_short = (table.strength_of([phrase, initials]) > 0).T
            if (in_full & in_short).sum() >= max(2, 0.6 * in_full.sum()):
                found.append(initials)
    return found


def _cognate(subject: str, table: WordTable) -> list[str]:
    """For a word of another language: the pages' usual word that is spelt nearly alike, if any."""
    subject = fold(subject)
    alike = [
        column
        for column, word in enumerate(map(fold, table.words))
        if len(commonprefix([word, subject]))  # noqa: RUF071 (words, not paths)
        >= max(_SHORTEST_ROOT, len(word) - _LONGEST_ENDING, len(subject) - _LONGEST_ENDING)
    ]
    return [table.words[max(alike, key=lambda at: table.strength[:, at].sum())]] if alike else []
