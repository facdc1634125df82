"""Train the network that gives links their worth: `python -m training.link_model`.

It crawls the shared webs offline, and now and then notes the inputs of some queued links beside
their true worth. The next round crawls by what it has learnt, so that the network meets its own
mistakes (DAgger: Ross, Gordon and Bagnell 2011). A network for each fold of the requests is left in
`.cache`, for the benchmarks.
"""

import re
import tomllib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array

from benchmarks.cases import stored
from benchmarks.common import CACHE, ROOT
from benchmarks.episodes import Episode, Web, episodes, seeds_of, topic_of, web
from genrecrawl.judge.contract import Score, Scorer
from genrecrawl.judge.model import Model, shown_scores
from genrecrawl.page.record import Page
from genrecrawl.steering.adaptive.experience import INPUTS
from genrecrawl.steering.adaptive.hints import GROUPS, MEASURES
from genrecrawl.steering.adaptive.network import MODEL_FILE, Network
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.steering import Steering
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.text.vectors import Vectors
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.topic import Topic

SHIPPED = ROOT / "genrecrawl" / "data" / "models" / MODEL_FILE
FOLDS, ROUNDS = 3, 3
BUDGETS = {"sites": 1000, "manuals": 500, "webkb": 3600, "modern": 220}
WEIGHTS = {"webkb": 2.0, "modern": 2.0}  # most requests are for `sites`
SEARCH_BUDGET = 400
LOOKS = 20  # at the queue, in each crawl
SAMPLED = 30  # links a look: from the head, from the valuable ones, and from the rest
UNITS, PENALTY, DROPOUT, STEPS, BATCH = 16, 1.2e-3, 0.08, 1000, 768
DISCOUNT, REACH = 0.5, 4  # for each step towards wanted pages, and how many steps count
DIMINISHING = 0.4  # the power of a number of wanted pages
BORROWED = 0.15  # the weight of a lesson for the other set of weights
FAIRNESS = 0.8  # at 1, a look at a queue with many wanted pages counts as one with few

# Inputs that can only raise or only lower a link's worth, each with its least direct weight. A
# queue seldom shows a link that names the request, as that is fetched at once.
SENSES = {
    "^anchor letters subject": 3.0,
    "^anchor letters kind": 2.5,
    "^URL letters subject": 1.5,
    "^(anchor|URL) (letters|nearest)": 0.2,
    "^certainty": -0.5,
}


class Lesson(NamedTuple):
    """Some queued links."""

    fold: int
    weight: float
    inputs: Vectors  # with the request's own at the end
    wanted: Vectors  # 0 or 1
    behind: Vectors  # the wanted pages that it leads to, and that the crawl does not know of
    alike: Vectors  # those in the queue that a success would point out
    stands_for: Vectors  # links in the queue
    look: Vectors


def fold_of(name: str) -> int:
    """A request is left out together with those that are like it."""
    return zlib.crc32(_likes().get(name, name).encode()) % FOLDS


def fold_path(fold: int) -> Path:
    return CACHE / f"links-{zlib.crc32(SHIPPED.read_bytes()):08x}-{fold}.npz"


@cache
def _written() -> dict[str, list[dict[str, str]]]:
    return tomllib.loads(Path(__file__).with_name("link_requests.toml").read_text("utf-8"))


@cache
def _likes() -> dict[str, str]:
    return {
        row["want"]: row.get("like", row["want"]) for rows in _written().values() for row in rows
    }


def all_episodes() -> Iterator[Episode]:
    for name in BUDGETS:
        yield from episodes(name)
    for name, every in ("webkb", 1), ("modern", 1), ("sites", 3):
        yield from (replace(episode, seeds=()) for episode in episodes(name)[::every])
    for episode in episodes("sites")[1::4]:  # hits that are no better than any page
        yield replace(episode, searches_blindly=True)
    for name, rows in _written().items():
        for number, row in enumerate(rows):
            is_on_hosts = re.compile(row.get("hosts", ".")).search
            gold = frozenset(
                url
                for url, page in web(name).pages.items()
                if re.search(row["url"], url)
                and is_on_hosts(url.split("/")[2])
                and re.search(row.get("words", ""), f"{page.title} {page.main_text[:500]}", re.I)
            )
            seeds = tuple(filter(is_on_hosts, seeds_of(name)))
            terms, is_confined = row.get("terms"), name != "webkb" and number % 4 != 1
            topic = Topic(row["want"], tuple(terms.split(", "))) if terms else topic_of(row["want"])
            yield Episode(row["want"], name, topic, gold, frozenset(), seeds, is_confined)


class KnownScores:
    """A judge as it stands half-way through a crawl. It spares scoring each page in each round."""

    def __init__(self, web: str, topic: Topic, gold: frozenset[str]) -> None:
        pages = ((page.url, page.score.features) for page in stored(web))
        model, features = Model.from_topic(topic), dict(pages)
        shares = {url: 0.4 if url in gold else 0.06 for url in features}
        seen = [url for url in features if zlib.crc32(url.encode()) < shares[url] * 2**32]
        model, _ = model.fit(model.request.read((url, features[url]) for url in seen))
        chances = model.predict(model.request.read(features.items()))
        scores = shown_scores(chances, model.has_subject)
        self._scores = {url: Score(*each[:3]) for url, each in zip(features, scores, strict=True)}  # type: ignore[arg-type]
        self.threshold = model.threshold

    def score(self, page: Page) -> Score:
        return self._scores.get(page.url, Score(0.0))


known_scores = cache(lambda *request: cast(Scorer, KnownScores(*request)))


@cache
def _graph(name: str) -> tuple[dict[str, int], csr_array]:
    """Each page's number, under any URL that leads to it, and the links between the pages."""
    pages = web(name).pages
    numbers = {url: number for number, url in enumerate(pages)}
    numbers |= {url: numbers[to] for url in web(name).visits if (to := web(name).resolve(url))}
    pairs = {
        (numbers[url], numbers[link.url])
        for url, page in pages.items()
        for link in (page.links if name != "modern" else ())
        if link.url in numbers
    }
    ends = np.array([*pairs, (0, 0)]).T
    return numbers, csr_array((np.ones(len(pairs) + 1), tuple(ends)), shape=(len(pages),) * 2)


def wanted_behind(links: csr_array, wanted: Vectors, unknown: Vectors) -> Vectors:
    """For each page: the unknown wanted pages that it links to, and those on its best way on."""
    behind = direct = links @ (wanted * unknown)
    has_links = np.diff(links.indptr) > 0
    for _ in range(REACH):
        onward = np.append((behind * unknown)[links.indices], 0)
        behind = direct + DISCOUNT * np.maximum.reduceat(onward, links.indptr[:-1]) * has_links
    return np.asarray(behind)


class _LiveLinks(SqliteFrontier):
    """Dead links teach the network nothing, and these webs have far more than the real one."""

    web: Web

    def add(self, candidates: Iterable[Candidate]) -> None:
        super().add(link for link in candidates if self.web.resolve(link.url))


def lesson(episode: Episode, network: Network, random: np.random.Generator) -> Lesson:
    budget = BUDGETS[episode.web] if episode.seeds else SEARCH_BUDGET
    policy = AdaptivePolicy(with_genre_terms(episode.topic), network)
    steering = episode.steering(
        policy, budget, known_scores(episode.web, episode.topic, episode.gold)
    )
    steering.frontier = _LiveLinks.in_memory(budget)
    steering.frontier.web = web(episode.web)
    fetched, looks, next_look = [], [], len(episode.seeds) / 2
    for arrival in episode.crawl(steering):
        fetched.append(arrival.url)
        if arrival.requests >= next_look:
            gap = 2 * (arrival.requests * budget) ** 0.5 / LOOKS
            next_look += 1 + random.uniform(0.5, 1.5) * gap
            looks += _look(episode, steering, fetched, random)
            if episode.gold.issubset(fetched):
                break
    numbers = np.repeat(range(len(looks)), [len(look[0]) for look in looks])
    weight = WEIGHTS.get(episode.web, 1.0) if episode.seeds else 1.0
    columns = map(np.concatenate, zip(*looks, strict=True))
    return Lesson(fold_of(episode.name), weight, *columns, numbers)  # type: ignore[call-arg]


def _look(
    episode: Episode, steering: Steering, fetched: Sequence[str], random: np.random.Generator
) -> Iterator[tuple[Vectors, ...]]:
    (numbers, links), policy = _graph(episode.web), cast(AdaptivePolicy, steering.policy)
    known = steering.frontier.best(10**6)
    queued = [(link.url, link.priority, link.hint) for link in known if link.hint]
    if not queued:
        return
    places, done = [numbers[link[0]] for link in queued], [numbers[url] for url in fetched]
    wanted, unknown = np.zeros(links.shape[0], np.float32), np.ones(links.shape[0], np.float32)
    wanted[[numbers[url] for url in episode.gold]] = 1
    were_wanted = wanted[places]
    wanted[done] = unknown[done] = unknown[[numbers[link.url] for link in known]] = 0
    behind, is_wanted = wanted_behind(links, wanted, unknown)[places], wanted[places]

    hints = policy.hints_of(queued)
    templates = hints["slots"][:, GROUPS.index("template")]
    others = np.bincount(templates, were_wanted)[templates] - were_wanted
    alike = is_wanted * others * 0.3 ** policy.experience.pages(templates)

    strata = np.where(np.arange(len(queued)) < 4 * SAMPLED, 0, 1 + (is_wanted + behind < 0.1))
    sizes = np.bincount(strata, minlength=3) + 1e-9
    chances = np.minimum(SAMPLED * np.array([1.5, 1.5, 2]) / sizes, 1)[strata]
    if len(rows := np.flatnonzero(random.random(len(queued)) < chances)):
        inputs = policy.experience.inputs(hints[rows])[0]
        inputs = np.hstack([inputs, np.tile(policy.of_run, (len(rows), 1))])
        yield inputs, is_wanted[rows], behind[rows], alike[rows], 1 / chances[rows]


def targets(lesson: Lesson) -> tuple[Vectors, Vectors]:
    """For each of the network's outputs, the weights of a link as a success and as a failure."""
    gain = lesson.wanted + lesson.behind + lesson.alike
    gain = np.minimum(gain, gain**DIMINISHING)
    in_queue = np.bincount(lesson.look, gain * lesson.stands_for)[lesson.look]
    weights = (lesson.weight * lesson.stands_for / (in_queue + 3) ** FAIRNESS)[:, None]
    return weights * np.column_stack([gain, lesson.wanted]), weights * (1 - lesson.wanted[:, None])


def fit(lessons: Sequence[Lesson]) -> Network:
    return Network(*map(np.stack, zip(*(_fit(lessons, number) for number in (0, 1)), strict=True)))


def _fit(lessons: Sequence[Lesson], number: int) -> tuple[Vectors, Vectors]:
    """One set of weights, by Adam.

    Rows are drawn by their importance, so that no batch is spent on hopeless links.
    """
    inputs = np.concatenate([lesson.inputs for lesson in lessons])
    good, bad = map(np.concatenate, zip(*map(targets, lessons), strict=True))
    share = np.where(inputs[:, len(INPUTS), None] == number, 1, BORROWED)
    good, bad = good * share, bad * share
    random, mean = np.random.default_rng(0), inputs.mean(axis=0)
    rows = np.hstack([inputs - mean, np.ones((len(inputs), 1))], dtype="f4")
    importance = good[:, :1] + 0.03 * bad + 1e-9
    batches = random.choice(len(rows), (STEPS, BATCH), p=importance[:, 0] / importance.sum())
    good, bad = ((weights / importance / BATCH).astype("f4") for weights in (good, bad))
    first = random.normal(0, 0.15, (rows.shape[1], 2 + UNITS)).astype("f4")
    second = random.normal(0, 0.1, (UNITS, 2)).astype("f4")
    first[:, :2], first[-1, :2] = 0, -4
    penalties = np.full_like(first, PENALTY)
    penalties[len(INPUTS) :] /= 4
    penalties[-1] = 0
    masks = (random.random((61, BATCH, rows.shape[1])) > DROPOUT) / np.float32(1 - DROPOUT)
    masks[..., len(INPUTS) :] = 1
    lowest, highest = _bounds(first.shape)
    moments: list[list[Any]] = [[0.0, 0.0], [0.0, 0.0]]
    for step, batch in enumerate(batches):
        sums = (some := rows[batch] * masks[step % 61]) @ first
        active = np.tanh(sums[:, 2:])
        chances = 1 / (1 + np.exp(-sums[:, :2] - active @ second))
        errors = chances * bad[batch] - (1 - chances) * good[batch]
        back = np.hstack([errors, errors @ second.T * (1 - active**2)])
        slopes = some.T @ back + penalties * first, active.T @ errors + PENALTY * second
        for part, slope, moment in zip((first, second), slopes, moments, strict=True):
            moment[:] = 0.9 * moment[0] + 0.1 * slope, 0.99 * moment[1] + 0.01 * slope**2
            part -= 0.02 * (1 - step / STEPS) * moment[0] / (moment[1] ** 0.5 + 1e-8)
        first.clip(lowest, highest, out=first)
    first[-1] -= mean @ first[:-1]
    return first, second


def _bounds(shape: tuple[int, ...]) -> tuple[Vectors, Vectors]:
    lowest, highest = np.full(shape, -np.inf, "f4"), np.full(shape, np.inf, "f4")
    for row, name in enumerate(INPUTS):
        least = next((least for form, least in SENSES.items() if re.search(form, name)), None)
        if least is not None:
            lowest[row, 2:] = highest[row, 2:] = 0
            (lowest if least > 0 else highest)[row, :2] = least
    return lowest, highest


def untrained() -> Network:
    """For the first round: the terms, the crawl's own regression, and shallow, untried groups."""
    first = np.zeros((len(INPUTS) + 4, 2), "f4")
    first[[0, 1, 6, 7, len(MEASURES), len(MEASURES) + 3]] = 2
    first[len(MEASURES) + 6 + len(GROUPS) :][: len(GROUPS)] = 0.6
    first[MEASURES.index("level")], first[-1] = -3, -7
    return Network(np.stack([first] * 2), np.zeros((2, 0, 2), "f4"))


def without_each_fold(lessons: Sequence[Lesson]) -> list[Network]:
    return [fit([each for each in lessons if each.fold != fold]) for fold in range(FOLDS)]


def train_folds(*, ship: bool = False) -> None:
    random, networks, lessons = np.random.default_rng(0), [untrained()] * FOLDS, []
    for _ in range(ROUNDS):
        lessons += [lesson(each, networks[fold_of(each.name)], random) for each in all_episodes()]
        networks = without_each_fold(lessons)
    if ship:
        np.savez(SHIPPED, **fit(lessons)._asdict())
    for fold, network in enumerate(networks):
        np.savez(fold_path(fold), **network._asdict())


if __name__ == "__main__":
    train_folds(ship=True)
