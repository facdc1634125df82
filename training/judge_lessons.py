"""The requests from which the judge's networks learn, each with its pages and right answers.

They are in `requests.jsonl`, `subjects.tsv`, `subject_wordings.tsv` and `term_lists.toml`, and are
model-written and model-labelled.
"""

import copy
import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.cases import Case, marked, of_kind, read_cases, read_pages, stored
from benchmarks.held_out import labels
from genrecrawl.judge.by_examples import Examples
from genrecrawl.judge.by_terms import GenreAndContent
from genrecrawl.judge.examples.lesson import direction_of, meanings_of, shared_words
from genrecrawl.judge.exclusions import Exclusions
from genrecrawl.judge.facets import Facet, Phrases, TermList
from genrecrawl.judge.features import Zone, read_heads
from genrecrawl.judge.learning import Floats, Integers, logistic
from genrecrawl.judge.matching import Batch
from genrecrawl.text.vectors import unit
from genrecrawl.want.sentences.understanding import sentence_language
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from training.subject_space import Subject, split_subjects, tagged, worded_subjects

HERE = Path(__file__).parent
KINDS = ("article", "recipe", "product", "collection", "forum", "documentation", "service")
_MOST_UNWANTED = 800  # pages of a web that stand in a run beside the wanted ones
_PAIRS, _RARE = 150, 250
_SURELY = 0.5  # the log-odds from which a page is taken to be on a subject
_IN_PEOPLES_WORDS = 4.0  # the weight of a whole request, beside that of a bare wording


class Lesson(NamedTuple):
    """A facet, and the pages that meet all earlier ones."""

    name: str  # of the request; its wordings share it, and so a fold
    facet: Facet
    urls: Sequence[str]
    subjects: Floats
    columns: Integers
    inputs: Floats
    wanted: np.ndarray
    peers: Floats
    shown: np.ndarray  # the examples
    weight: float = 1.0


def requests() -> list[dict[str, Any]]:
    return list(map(json.loads, (HERE / "requests.jsonl").read_text("utf-8").splitlines()))


def request_case(request: dict[str, Any]) -> Case:
    """As a careful person reads it, among the pages of its kinds and languages."""
    reading, gold = request["reading"], marked(request["gold"])
    topic = Topic(
        request["sentence"],
        language=sentence_language(request["sentence"]),
        **{part: tuple(reading.get(part, ())) for part in ("subject", "exclude", "languages")},
    )
    kinds = {labels()[url]["kind"] for url in gold} if "kind" in reading else set()
    among = _pages_of(kinds, topic.languages or (topic.language,))
    return Case("modern", topic, gold, marked(request["borderline"]), among | gold)


def _pages_of(kinds: set[str], languages: Sequence[str]) -> frozenset[str]:
    return frozenset(
        url
        for url, row in labels().items()
        if row["kind"] in (kinds or [row["kind"]])
        and {row["language"], ANY_LANGUAGE} & {*languages}
    )


def _is_only_a_subject(request: dict[str, Any]) -> bool:
    reading = request["reading"]
    has_more = {"exclude", "where", "describes"} & reading.keys() or request["family"] == "kind"
    return "subject" in reading and not has_more


def _tag_cases(random: np.random.Generator) -> Iterator[Case]:
    """The unseen wordings, and pairs of subjects that must both hold."""
    urls = tagged().urls
    real = {page for page, url in enumerate(urls) if url in labels()}
    subjects = [subject._replace(pages=subject.pages & real) for subject in worded_subjects()]
    subjects = [subject for subject in subjects if len(subject.pages) >= 12]
    pairs = [
        Subject(
            [f"{one.wordings[0]} {other.wordings[0]}"],
            both,
            (one.pages | one.borderline) & (other.pages | other.borderline),
        )
        for one in subjects
        for other in subjects
        if 3 <= len(both := one.pages & other.pages) < min(len(one.pages), len(other.pages)) / 2
    ]
    for subject in (
        *split_subjects()[1],
        *(pairs[at] for at in random.permutation(len(pairs))[:_PAIRS]),
    ):
        wanted, near = ({urls[page] for page in some} & labels().keys() for some in subject[1:])
        kinds = Counter(labels()[url]["kind"] for url in sorted(wanted))
        for wording in subject.wordings if wanted else ():
            spoken, _, phrases = wording.rpartition(":")
            language = "de" if random.random() < (0.6 if spoken == "de" else 0.06) else "en"
            kind = {kinds.most_common(1)[0][0]} if random.random() < 0.75 else set()
            among = _pages_of(kind, [language])
            topic = Topic(str(min(subject.pages)), language=spoken or "en")
            topic = replace(topic, subject=tuple(phrases.split(" / ")))
            if len(among) > 20:
                yield Case("modern", topic, among & wanted, frozenset(near - wanted), among)


def _rare_cases(random: np.random.Generator) -> Iterator[Case]:
    """Tags of a single page, and of none: pages on kindred subjects must not pass for them."""
    urls, english = tagged().urls, _pages_of(set(), ["en"])
    words = {word for subject in worded_subjects() for word in subject.wordings}
    texts = {url: (labels()[url]["truth"].get("title") or url).lower() for url in english}
    cases = defaultdict(list)
    for tag, pages in tagged().by_tag.items():
        own = {urls[page] for page in pages} & labels().keys()
        if len(own) < 2 and len(pages) < 8 and (tag not in words or not own):
            cases[len(own)].append((tag, own))
    for some in cases.values():
        for tag, own in (some[at] for at in random.permutation(len(some))[:_RARE]):
            kinds = {labels()[url]["kind"] for url in own} or {"article"}
            among = _pages_of(kinds, ["en"])
            named = frozenset(url for url in among if tag in texts[url]) - own
            # Without its page, it is a subject that the run lacks.
            gold = among & own if random.random() < 0.5 else frozenset()
            yield Case("modern", Topic(tag, subject=(tag,)), gold, named | own - gold, among)


def subject_cases() -> Iterator[Case]:
    """One for each wording, in which "de:" gives a language and " / " parts alternatives."""
    with (HERE / "subjects.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            kind, language = row["kind"], row["language"]
            for wording in row["wordings"].split("; "):
                spoken, _, phrases = wording.rpartition(":")
                topic = Topic(
                    f"{kind} {row['wordings']}",
                    language=spoken or "en",
                    kind=(kind,),
                    languages=(language,),
                    subject=tuple(phrases.split(" / ")),
                )
                gold, ignored = marked(row["gold"]), marked(row["borderline"])
                yield Case("modern", topic, gold, ignored - gold, of_kind(kind, language) | gold)
    # A subject may also be that of a whole site.
    for subject in "Django", "PostgreSQL", "scikit-learn":
        host = subject.lower()
        gold = frozenset(page.url for page in stored("manuals") if host in page.url.split("/")[2])
        yield Case("manuals", Topic(subject, subject=(subject,)), gold)


def lesson(
    case: Case, facet: Facet, random: np.random.Generator, examples: Sequence[str] = ()
) -> Lesson:
    whole = _whole(case.web)
    counts, wanted, shown = (
        np.array([url in some for url in whole.urls])
        for some in ((case.among or set(whole.urls)) - case.ignored, case.gold, examples)
    )
    share = min(1, _MOST_UNWANTED / max((counts & ~wanted).sum(), 1))
    chances = np.where(wanted, max(share, min(1, 100 / max(wanted.sum(), 1))), share)
    rows = np.flatnonzero(counts & (random.random(len(whole)) < chances) | shown)
    batch, peers = part_of(whole, rows), np.ones(len(rows))
    if facet.name == "content" and case.topic.genre:
        genre = TermList("genre", case.topic.genre, case.topic.language)
        peers = np.maximum(logistic(genre.first(batch)[:, 0, 0]), wanted[rows])
    traits = batch.urls, batch.subjects.astype("f2"), batch.heads["columns"].copy()
    inputs = facet.inputs(batch).astype("f2")
    return Lesson(case.topic.name, facet, *traits, inputs, wanted[rows], peers, shown[rows])


def part_of(whole: Batch, rows: Integers) -> Batch:
    """Quicker than unpacking those pages again."""
    part = copy.copy(whole)
    for name, every in vars(whole).items():
        if name != "vectors":
            is_array = isinstance(every, np.ndarray)
            setattr(part, name, every[rows] if is_array else [every[row] for row in rows])
    return part


def lessons(name: str, random: np.random.Generator) -> Iterator[Lesson]:
    if name == "subject":
        whole = list(map(request_case, filter(_is_only_a_subject, requests())))
        for case in [
            *whole,
            *_tag_cases(random),
            *_rare_cases(random),
            *_cases()[1],
            *_conjunctions(random),
        ]:
            found = lesson(case, Phrases(case.topic.subject, case.topic.language), random)
            yield found._replace(weight=_IN_PEOPLES_WORDS) if case in whole else found
    elif name == "exclusion":
        yield from _exclusion_lessons(random)
    elif name == "terms":
        yield from _term_lessons()
    elif name == "examples":
        yield from _example_lessons(random)
    else:
        for case in _list_cases(name):
            terms = case.topic.genre if name == "genre" else case.topic.content
            # Users' lists are often short.
            shorter = [_some(terms, count, random) for count in (2, 5) if count < len(terms) - 1]
            for some in terms, *shorter:
                yield lesson(case, TermList(name, some, case.topic.language), random)


@cache
def _cases() -> tuple[list[Case], list[Case]]:
    return read_cases(HERE / "term_lists.toml"), list(subject_cases())


def _list_cases(name: str) -> Iterator[Case]:
    lists, subjects = _cases()
    for case in lists:
        topic = case.topic
        if name == "genre" and not topic.content:
            yield case
        elif name == "content" and topic.content:
            among = of_kind(topic.kind[0], topic.language) | case.gold if topic.kind else None
            if among is None or among:
                yield replace(case, among=among)
    wordings = defaultdict(list)
    for case in subjects if name == "content" else ():
        if (case.topic.language,) == case.topic.languages:
            wordings[case.topic.name].append(case)
    for alike in wordings.values():
        terms = tuple(phrase for case in alike for phrase in case.topic.subject)
        yield replace(alike[0], topic=replace(alike[0].topic, content=terms))


def _some(terms: Sequence[str], count: int, random: np.random.Generator) -> list[str]:
    return [terms[0], *map(str, random.choice(terms[1:], count - 1, replace=False))]


def _conjunctions(random: np.random.Generator) -> Iterator[Case]:
    """Two subjects of one word each as one phrase, which few pages or none meet in both parts."""
    single = defaultdict(list)
    for case in _cases()[1]:
        topic = case.topic
        if topic.languages == (topic.language,) and len(" ".join(topic.subject).split()) == 1:
            single[topic.kind, topic.language].append(case)
    for kind, count in ("recipe", 90), ("article", 50):
        some = single[(kind,), "en"]
        for _ in range(count):
            one, other = (some[at] for at in random.choice(len(some), 2, replace=False))
            gold = one.gold & other.gold
            near = (one.gold | one.ignored) & (other.gold | other.ignored)
            topic = replace(
                one.topic, subject=(f"{one.topic.subject[0]} {other.topic.subject[0]}",)
            )
            yield replace(one, topic=topic, gold=gold, ignored=near - gold)


def _exclusion_lessons(random: np.random.Generator) -> Iterator[Lesson]:
    """Among the pages on the subject, those that are left out are the ones to find."""
    for request in requests():
        case = request_case(request)
        if case.topic.exclude and case.topic.subject and "where" not in request["reading"]:
            of_subject = lesson(case, Phrases(case.topic.subject, case.topic.language), random)
            odds = of_subject.facet.first_from(of_subject.inputs.astype("f4"))[..., 0].max(axis=1)
            unwanted = frozenset(compress(of_subject.urls, odds > _SURELY)) - case.gold
            case = replace(case, gold=unwanted, among=unwanted | case.gold)
            yield lesson(case, Exclusions(case.topic), random)._replace(weight=_IN_PEOPLES_WORDS)
    urls = np.array(tagged().urls)
    english = _pages_of(set(), ["en"])
    worded = [
        (s.wordings, english & {*urls[[*s.pages]]}, frozenset(urls[[*s.borderline]]))
        for s in worded_subjects()
    ]
    for (name, *_), pages, _ in worded:
        parts = [part for part in worded if 0 < len(part[1] & pages) < 0.7 * len(pages)]
        for at in random.permutation(len(parts))[: min(len(pages) // 4, 5)]:
            wordings, unwanted, borderline = parts[at]
            wording = wordings[0] if random.random() < 0.7 else random.choice(wordings[:6])
            exclude = tuple(wording.rpartition(":")[2].split(" / "))
            topic = Topic(wordings[0], subject=(name,), exclude=exclude)
            case = Case("modern", topic, unwanted & pages, borderline - unwanted, pages)
            found = lesson(case, Exclusions(topic), random)
            # Tags tell what a page is about, and not all that it lists.
            yield found._replace(wanted=found.wanted | found.inputs[..., Zone.INGREDIENTS].any(1))


def _term_lessons() -> Iterator[Lesson]:
    """Over whole webs."""
    for case in _cases()[0]:
        topic, pages = case.topic, stored(case.web)
        if topic.genre:
            wanted = np.array([page.url in case.gold for page in pages])
            peers = np.array([page.url not in case.ignored for page in pages], float)
            short = replace(topic, genre=topic.genre[:4], content=topic.content[:2])
            for facet in map(GenreAndContent, (topic, short)):
                batch = _whole(case.web)
                shown = np.zeros(len(pages), bool)
                inputs, traits = (
                    facet.inputs(batch),
                    (batch.urls, batch.subjects, batch.heads["columns"]),
                )
                yield Lesson(topic.name, facet, *traits, inputs, wanted, peers, shown)


@cache
def _whole(web: str) -> Batch:
    return Batch(*zip(*((page.url, page.score.features) for page in stored(web)), strict=True))


def _example_lessons(random: np.random.Generator) -> Iterator[Lesson]:
    lists, subjects = _cases()
    cases = list({case.topic.name: case for case in subjects if case.web == "modern"}.values())
    # Where no kind is told, pages of other genres on the same subject must be told apart.
    cases += [replace(c, topic=replace(c.topic, kind=()), among=None) for c in cases[::3]]
    for case in lists:
        if case.topic.kind:
            cases.append(replace(case, among=of_kind(case.topic.kind[0], case.topic.language)))
        elif case.web != "modern":
            cases += [case, case]
    for kind in KINDS * 4:  # examples that share nothing but their kind
        every = of_kind(kind, "en")
        cases.append(Case("modern", Topic(f"any {kind}", kind=(kind,)), every, among=every))
    for case in cases:
        urls = sorted(case.gold & {page.url for page in case.pages})
        counts = (5, *random.integers(2, 8, 2).tolist()) if len(urls) >= 8 else (len(urls) - 3,)
        for count in counts:
            if count > 0:
                examples = read_pages(case.web, map(str, random.choice(urls, count, replace=False)))
                direction = direction_of(meanings_of(examples), next(iter(case.topic.kind), None))
                language = examples[0].language or "en"
                terms = shared_words(examples, direction, language)
                facet = Examples(terms, language, direction)
                yield lesson(case, facet, random, [page.url for page in examples])


def usual_meanings() -> dict[str, Floats]:
    found = {}
    for kind in KINDS:
        urls = of_kind(kind, "en") | of_kind(kind, "de")
        heads = read_heads([page.score.features for page in stored("modern") if page.url in urls])
        meanings = unit(unit(heads["meanings"]).transpose(0, 2, 1) @ np.array([1.0, 0.5]))
        found[f"usual {kind}"] = meanings.mean(axis=0)
    return found | {"usual page": np.mean(list(found.values()), axis=0)}
