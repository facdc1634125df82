"""How right a run's results are, by a random sample of its pages that someone has judged."""

import random
import time
from collections import defaultdict
from typing import Any, NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.judge.audit import LEVEL, Interval, Tally, allocate, estimate, stratum
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.store.answers import Answers, Drawn
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted

FEWEST_ANSWERS = 20  # with fewer, the figures would tell what is usual, not what is so


class Audit(NamedTuple):
    precision: Interval
    recall: Interval  # among the run's pages
    drawn: int
    by_user: int
    by_model: int
    models: list[str]
    new_pages: int  # fetched since the sample was drawn, so that it could not hold them

    @property
    def answered(self) -> int:
        return self.by_user + self.by_model

    @property
    def out_of_date(self) -> bool:
        return self.new_pages > 0

    def to_dict(self) -> dict[str, Any]:
        intervals = {"precision": self.precision._asdict(), "recall": self.recall._asdict()}
        return self._asdict() | intervals | {"level": LEVEL, "out_of_date": self.out_of_date}


def draw_sample(
    run: Run, count: int, *, for_model: bool = False, chance: random.Random | None = None
) -> list[str]:
    """`count` URLs to judge, in random order. Those still unanswered come before any new ones."""
    if run.spec is None:
        raise UserError(f"{run.path} has no topic, so no results. Give it one with `topic set`.")
    answers, waiting = Answers(run), pending(run, for_model=for_model)
    if len(waiting) >= count:
        return waiting[:count]
    collection, chance = Collection(run), chance or random.Random()
    # A model that is asked again only repeats what it taught the judge.
    taken = {*answers.sample(), *(answers.opinions() if for_model else ())}
    strata = defaultdict(list)
    for url, entry in collection.entries.items():
        if entry.label is None and entry.duplicate_of is None and url not in taken:
            strata[_stratum(entry, collection)].append(url)
    sizes = allocate([key for key, urls in strata.items() for _ in urls], count - len(waiting))
    basis = time.time(), run.page_count()
    drawn = [
        Drawn(url, key, float(sizes[key] / len(urls)), *basis)
        for key, urls in sorted(strata.items())
        for url in chance.sample(urls, sizes[key])
    ]
    chance.shuffle(drawn)  # whoever stops half way has still judged a random sample
    with run.transaction():
        answers.extend_sample(drawn)
    return waiting + [page.url for page in drawn]


def pending(run: Run, *, for_model: bool = False) -> list[str]:
    """The sample's pages that the user has not judged; `for_model`, that nobody has."""
    answers = Answers(run)
    answered = {*run.labels(), *(answers.opinions() if for_model else ())}
    return [url for url in answers.sample() if url not in answered and run.stored_page(url)]


def discard_sample(run: Run) -> int:
    """End the audit, so that its answers teach. Gives the sample's size."""
    with run.transaction():
        return Answers(run).discard_sample()


def audit(run: Run, collection: Collection | None = None) -> Audit | None:
    """For the results as they are now. None until enough of a sample has been judged."""
    answers = Answers(run)
    sample, opinions = answers.sample(), answers.opinions(teaching=False)
    if not sample and not (run.spec and run.labels()):
        return None
    collection, tally = collection or Collection(run), Tally()
    tally.results = len(collection.results)
    for url, entry in collection.entries.items():
        opinion = opinions.get(url)
        if entry.duplicate_of:
            continue
        if entry.label is not None:
            tally.found += entry.label and entry.is_result
            tally.missed += entry.label and not entry.is_result
            if url in sample:
                tally.by_user[_stratum(entry, collection), int(entry.label)] += 1
            if opinion:
                tally.model_checks[opinion.relevant == entry.label] += 1
        elif opinion:
            tally.by_model[_stratum(entry, collection), int(opinion.relevant)] += 1
        else:
            tally.unanswered[_stratum(entry, collection)] += 1
    by_user, by_model = int(tally.by_user.sum()), int(tally.by_model.sum())
    if by_user + by_model < FEWEST_ANSWERS and tally.unanswered.any():
        return None
    models = sorted({opinion.model for opinion in opinions.values()}) if by_model else []
    fresh = new_pages(run) if tally.unanswered.any() else 0
    return Audit(*estimate(tally), len(sample), by_user, by_model, models, fresh)


def last_sample(run: Run) -> dict[str, Drawn]:
    """The pages that were drawn from all that the run has now."""
    since, pages = max(run.fetch_times().values(), default=0), run.page_count()
    sample = Answers(run).sample().items()
    return {url: page for url, page in sample if page.drawn_at >= since and page.pages >= pages}


def new_pages(run: Run) -> int:
    """How many pages the sample's last draw could not reach. A merge also brings such."""
    if not (sample := Answers(run).sample()):
        return 0
    last = max(sample.values(), key=lambda page: page.drawn_at)
    later = sum(at > last.drawn_at for at in run.fetch_times().values())
    return max(later, run.page_count() - last.pages)


def audit_lines(found: Audit | None, *, user: str = "you") -> list[str]:
    """In plain sentences. `user` is what to call the user."""
    if found is None:
        return []
    judges = [f"{found.by_user:,} judged by {user}"] * bool(found.by_user)
    if found.by_model:
        judges.append(f"{found.by_model:,} model-labelled by {' and '.join(found.models)}")
    if left := found.drawn - found.answered:
        judges.append(f"{left:,} not judged")
    sample = f"From a random sample of {counted(found.drawn, 'page')}: {', '.join(judges)}."
    lines = [
        _sentence("Precision", found.precision, "of the results are wanted"),
        _sentence("Recall", found.recall, "of the wanted pages among those fetched are results"),
        f"{sample} The ranges are {LEVEL:.0%} intervals."
        if found.drawn
        else f"Every page was judged by {user}.",
    ]
    if found.out_of_date:
        lines.append(
            f"Out of date: {counted(found.new_pages, 'page')} came after the sample was drawn. "
            "A further sample will cover them."
        )
    return lines


def _sentence(name: str, interval: Interval, meaning: str) -> str:
    estimate, low, high = interval
    if estimate is None:
        return f"{name}: none, as there is no page to count."
    spread = f" ({low:.0%} to {high:.0%})" * (low < high)
    return f"{name}: {estimate:.0%}{spread} {meaning}."


def _stratum(entry: Entry, collection: Collection) -> int:
    """By the verdict that a page of the sample would have had without its answer."""
    is_result = entry.verdict.relevant if entry.foretold is None else entry.foretold
    return stratum(entry.verdict.score, collection.threshold, is_result)
