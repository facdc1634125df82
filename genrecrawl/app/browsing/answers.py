"""The answers given since the app started: what each changed, and taking one back.

Labels, kept pages and dropped hosts go into the run at once. Skips and this history do not.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.results.labelling import Change
from genrecrawl.store.run import Run

LABELS = {"yes": True, "no": False, "clear": None}
HOST_WORDS = {"drop": True, "restore": False}
# A kept page stays a result whatever other answers teach. It has no label, and teaches nothing.
KEEP_WORDS = {"keep": True, "let-go": False}
MEANINGS = LABELS | HOST_WORDS | KEEP_WORDS
WORDS = (*MEANINGS, "skip")


@dataclass
class Answer:
    number: int  # from 1
    word: str
    before: dict[str, bool | None]  # each subject's label, or whether it was kept or dropped
    previous: int  # the answer before it in the same tab, or 0
    change: Change = field(default_factory=Change)
    judged: bool = False  # whether `change` is complete
    undone: bool = False

    @property
    def subjects(self) -> list[str]:
        return list(self.before)


class Answers:
    def __init__(self) -> None:
        self._given: list[Answer] = []
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._given)

    def get(self, number: int) -> Answer | None:
        return self._given[number - 1] if 0 < number <= len(self._given) else None

    def standing(self, number: int | None = None) -> Answer | None:
        return next(self.trail(number), None)

    def skipped(self) -> set[str]:
        return {url for a in self._given if a.word == "skip" and not a.undone for url in a.before}

    def trail(self, number: int | None = None) -> Iterator[Answer]:
        """The answers that stand, the newest first: of a tab whose last was `number`, or all."""
        if number is None:
            yield from (answer for answer in reversed(self._given) if not answer.undone)
        answer = self.get(number or 0)
        while answer:
            if not answer.undone:
                yield answer
            answer = self.get(answer.previous)

    def give(self, run: Run, word: str, subjects: Sequence[str], previous: int = 0) -> Answer:
        """Answer for pages by URL, or with one of HOST_WORDS for hosts."""
        if word not in WORDS:
            raise unknown_name("answer", word, WORDS)
        with self._lock, run.transaction():
            before = _state(run, word, subjects)
            if word != "skip":
                _store(run, word, dict.fromkeys(subjects, MEANINGS[word]))
            number = len(self._given) + 1
            previous = previous if self.get(previous) else 0
            answer = Answer(number, word, before, previous)
            answer.judged = word == "skip"
            self._given.append(answer)
        return answer

    def undo(self, run: Run, answer: Answer) -> None:
        """Take back exactly this answer, unless a later one has replaced it."""
        with self._lock, run.transaction():
            if answer.word != "skip" and not answer.undone:
                if self._is_replaced(run, answer):
                    raise UserError(
                        "That was answered again since, perhaps in another tab, so nothing was "
                        "undone. Change it under Answers."
                    )
                _store(run, answer.word, answer.before)
            answer.undone = True

    def note(self, change: Change, complete_up_to: int) -> None:
        """Credit a new judgement's changes to the answers that waited for one."""
        with self._lock:
            for answer in self._given:
                if not answer.judged:
                    answer.change = answer.change.then(change).without(answer.before)
                    answer.judged = answer.number <= complete_up_to

    def moved(self, number: int | None = None) -> Change:
        """The other pages that a trail of answers ever added or removed."""
        changes = [answer.change for answer in self.trail(number)]
        sides = zip(*changes, strict=True)
        return Change(*(tuple(dict.fromkeys(chain(*side))) for side in sides))

    def _is_replaced(self, run: Run, answer: Answer) -> bool:
        later = (a for a in self._given[answer.number :] if not a.undone and a.word != "skip")
        if any(not other.before.keys().isdisjoint(answer.before) for other in later):
            return True
        given = MEANINGS[answer.word]
        return any(now != given for now in _state(run, answer.word, answer.subjects).values())


def kept_urls(run: Run) -> set[str]:
    return set(run.get("kept", ()))


def _state(run: Run, word: str, subjects: Sequence[str]) -> dict[str, bool | None]:
    if word in HOST_WORDS:
        dropped = run.dropped_hosts()
        return {host: host in dropped for host in subjects}
    labels = run.labels()
    for url in subjects:
        if url not in labels and run.resolve(url) != url:
            raise UserError(f"{url} is no page of this run. Reload to see the list as it is now.")
    if word in KEEP_WORDS:
        kept = kept_urls(run)
        return {url: url in kept for url in subjects}
    return {url: labels.get(url) for url in subjects}


def _store(run: Run, word: str, values: dict[str, bool | None]) -> None:
    if word in HOST_WORDS:
        for host, dropped in values.items():
            run.set_dropped(host, bool(dropped))
    elif word in KEEP_WORDS:
        others = kept_urls(run) - values.keys()
        run.put("kept", sorted(others | {url for url, kept in values.items() if kept}))
    else:
        run.set_labels(values)
