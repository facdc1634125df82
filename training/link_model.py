"""Train the network that gives links their worth: `python -m training.link_model`.

It crawls the shared webs offline, and now and then notes the inputs of some queued links beside
their true worth. The next round crawls by what it has learnt, so that the network meets its own
mistakes (DAgger: Ross, Gordon and Bagnell 2011). The last rounds also teach how many wanted pages
a crawl has yet to find. A network for each fold of the requests is left in `.cache`, for the
benchmarks.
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
from scipy.optimize import least_squares
from scipy.sparse import csr_array

from benchmarks.cases import stored
from benchmarks.common import CACHE, ROOT
from benchmarks.episodes import (
    Episode,
    Web,
    episodes,
    harvest,
    queued_worth,
    seeds_of,
    topic_of,
    web,
)
from benchmarks.held_out import held_out
from genrecrawl.judge.contract import Score, Scorer
from genrecrawl.judge.model import Model
from genrecrawl.page.record import Page
from genrecrawl.steering.adaptive.experience import INPUTS
from genrecrawl.steering.adaptive.hints import GROUPS
from genrecrawl.steering.adaptive.network import MODEL_FILE, Network
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.outlook import signs
from genrecrawl.steering.steering import Steering
from genrecrawl.steering.traps import TrapGuard
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.text.vectors import Vectors
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.topic import Topic

SHIPPED = ROOT / "genrecrawl" / "data" / "models" / MODEL_FILE
FOLDS, ROUNDS = 3, 4  # a round has every other crawl
BUDGETS = {"sites": 1000, "manuals": 500, "webkb": 3400, "modern": 220}
WEIGHTS = {"modern": 2.0}  # most requests are for `sites`
SEARCH_BUDGET = 400
LOOKS = 24  # at the queue, in each crawl
SAMPLED = 30  # links a look: from the head, from the valuable ones, and from the rest
MEMBERS = 4  # networks that are averaged, as one alone crawls much by luck
UNITS, PENALTY, DROPOUT, STEPS, BATCH = 12, 1.2e-3, 0.08, 700, 512
MEANING_PENALTY = 4  # times the usual one, lest it learn these webs' words
DISCOUNT, REACH = 0.5, 4  # for each step towards wanted pages, and how many steps count
DIMINISHING = 0.3  # the power of a number of wanted pages
# What it is worth to find the way to a wanted page, beside fetching one that is in sight. It is
# most on the open web, and least where a search can find the page too.
WAY_IN_SITES, WAY_IN_THE_OPEN, WAY_WITH_SEARCH = 3.0, 6.0, 1.0
BORROWED = 0.1  # the weight of a lesson for the other set of weights
FAIRNESS = 0.9  # at 1, a look at a queue with many wanted pages counts as one with few
EARLY_PAGES = 256  # of a crawl, while the judge has seen few unwanted ones

# Inputs that can only raise a link's worth, each with its least direct weight. A queue seldom
# shows a link that names the request, as that is fetched at once.
RISING = {
    "^anchor letters subject": 2.0,
    "^anchor letters kind": 1.5,
    "^URL letters subject": 1.0,
    "^(anchor|URL) (letters|nearest)": 0.2,
    "^(anchor|URL) whole| (total|content|found|led to|promise)$": 0.0,
}
CURIOSITY = 0.3  # the least weight against a word that has been tried


class Lesson(NamedTuple):
    """Some queued links."""

    fold: int
    weight: float
    way: float
    outlooks: list[list[float]]  # at each look, the wanted pages still out and the signs of them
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
    """Those that follow webkb's links come twice, as they vary most."""
    for episode in _distinct_episodes():
        yield from [episode] * (2 if episode.web == "webkb" and episode.seeds else 1)


def _distinct_episodes() -> Iterator[Episode]:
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
            is_confined = name != "webkb" and number % 6 != 1
            lists = [tuple(row[key].split(", ")) for key in ("terms", "content") if key in row]
            topic = Topic(row["want"], *lists) if lists else topic_of(row["want"])
            yield Episode(row["want"], name, topic, gold, frozenset(), seeds, is_confined)


@cache
def _judged(web: str, topic: Topic, gold: frozenset[str]) -> list[tuple[float, Vectors]]:
    """The threshold and all pages' scores, by a judge early in a crawl and by one late in it."""
    pages, random = stored(web), np.random.default_rng(0)
    model = Model.from_topic(topic)
    sheet = model.request.read((page.url, page.score.features) for page in pages)
    wanted = [number for number, page in enumerate(pages) if page.url in gold]
    best, stages = random.permutation(wanted)[: min(30, len(wanted) // 2)], []
    for others in 100, 400:
        seen = (pages[number] for number in {*best, *random.choice(len(pages), others)})
        model, _ = model.fit(model.request.read((page.url, page.score.features) for page in seen))
        total, genre, content, in_language = model.predict(sheet)
        scores = total * in_language, genre, content * model.has_subject
        stages.append((model.threshold, np.column_stack(scores).astype("f4")))
        best = np.argsort(-total)[:200:2]
    return stages


@cache
def _rows(web: str) -> dict[str, int]:
    return {page.url: number for number, page in enumerate(stored(web))}


class KnownScores:
    """It stands in for the judge, and spares scoring each page in each round."""

    def __init__(self, episode: Episode) -> None:
        self._stages = _judged(episode.web, episode.topic, episode.gold)
        self._rows, self._seen = _rows(episode.web), 0
        self.threshold = self._stages[0][0]

    def score(self, page: Page) -> Score:
        self._seen += 1
        self.threshold, scores = self._stages[self._seen > EARLY_PAGES]
        row = self._rows.get(page.url)
        return Score(0.0) if row is None else Score(*scores[row].tolist())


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


class _NoTraps(TrapGuard):
    """These webs have none."""

    def admits(self, url: str, found_on: str | None = None) -> bool:
        return True

    def observe(self, page: Page, fingerprint: bytes) -> None:
        pass


def lesson(episode: Episode, network: Network, random: np.random.Generator, late: bool) -> Lesson:
    """A `late` crawl of sites goes on after its last wanted page, to teach the outlook."""
    budget = BUDGETS[episode.web] if episode.seeds else SEARCH_BUDGET
    policy = AdaptivePolicy(with_genre_terms(episode.topic), network)
    steering = episode.steering(policy, budget, cast(Scorer, KnownScores(episode)))
    steering.frontier, steering.traps = _LiveLinks.in_memory(budget), _NoTraps()
    steering.frontier.web = web(episode.web)
    teaches_outlook = late and episode.is_confined
    arrivals, looks, outlooks, next_look = [], [], [], len(episode.seeds) / 2
    for arrival in episode.crawl(steering):
        arrivals.append(arrival)
        if arrival.requests < next_look:
            continue
        gap = 2 * (arrival.requests * budget) ** 0.5 / LOOKS
        next_look += 1 + random.uniform(0.5, 1.5) * gap
        fetched, queue = [each.url for each in arrivals], steering.frontier
        if out := len(episode.gold.difference(fetched)):
            looks += _look(episode, steering, fetched, random)
        elif not teaches_outlook:
            break
        if teaches_outlook and arrival.requests >= 60:
            outlooks.append([out, *signs(harvest(arrivals), queue.queued(), queued_worth(queue))])
    looks = looks or [(np.zeros((0, len(INPUTS) + len(policy.of_run))), *[np.zeros(0)] * 4)]
    numbers = np.repeat(range(len(looks)), [len(look[0]) for look in looks])
    weight, way = WEIGHTS.get(episode.web, 1.0), WAY_IN_SITES
    if episode.searches_blindly or not episode.seeds:
        weight, way = 1.0, WAY_WITH_SEARCH
    elif episode.web == "webkb":
        way = WAY_IN_THE_OPEN
    columns = map(np.concatenate, zip(*looks, strict=True))
    return Lesson(fold_of(episode.name), weight, way, outlooks, *columns, numbers)  # type: ignore[call-arg]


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
    gain = np.minimum(gain, gain**DIMINISHING) * np.where(lesson.wanted, 1, lesson.way)
    in_queue = np.bincount(lesson.look, gain * lesson.stands_for)[lesson.look]
    weights = (lesson.weight * lesson.stands_for / (in_queue + 1) ** FAIRNESS)[:, None]
    return weights * np.column_stack([gain, lesson.wanted]), weights * (1 - lesson.wanted[:, None])


def fit(lessons: Sequence[Lesson], left_out: Iterable[int], members: int) -> Iterator[Network]:
    """A network without each of these folds. Its members' hidden units stand side by side."""
    rows = np.concatenate([lesson.inputs for lesson in lessons], dtype="f4")
    good, bad = map(np.concatenate, zip(*map(targets, lessons), strict=True))
    folds = np.concatenate([np.full(len(each.inputs), each.fold) for each in lessons])
    sets, mean = rows[:, len(INPUTS)].copy(), np.append(rows.mean(axis=0), 0)
    rows = np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
    rows -= mean
    for fold in left_out:
        firsts, seconds, random = [], [], np.random.default_rng(0)
        for number in 0, 1:
            share = (np.where(sets == number, 1, BORROWED) * (folds != fold))[:, None]
            fitted = (_fit(rows, good * share, bad * share, random) for _ in range(members))
            first, second = map(np.array, zip(*fitted, strict=True))
            first[:, -1] -= mean @ first
            firsts.append(np.hstack([first[..., :2].mean(axis=0), *first[..., 2:]]))
            seconds.append(np.vstack(second) / members)
        outlooks = [row for each in lessons if each.fold != fold for row in each.outlooks]
        yield Network(np.stack(firsts), np.stack(seconds), _fit_outlook(outlooks))


def _fit(
    rows: Vectors, good: Vectors, bad: Vectors, random: np.random.Generator
) -> tuple[Vectors, Vectors]:
    """One member, by Adam. No batch is spent on hopeless links: rows are drawn by importance."""
    importance = good[:, :1] + 0.015 * bad + 1e-12
    ends = importance.cumsum(dtype=float)
    drawn = ends.searchsorted(np.linspace(0, ends[-1], STEPS * BATCH + 2)[1:-1])
    good, bad = ((weights / importance / BATCH).astype("f4") for weights in (good, bad))
    first = random.normal(0, 0.15, (rows.shape[1], 2 + UNITS)).astype("f4")
    second = random.normal(0, 0.1, (UNITS, 2)).astype("f4")
    first[:, :2], first[-1, :2] = 0, -4
    lowest, highest, penalties = _constraints(first.shape)
    masks = (random.random((13, BATCH, rows.shape[1]), "f4") > DROPOUT) / np.float32(1 - DROPOUT)
    masks[..., len(INPUTS) :] = 1
    moments: list[list[Any]] = [[0.0, 0.0], [0.0, 0.0]]
    for step, batch in enumerate(random.permutation(drawn).reshape(STEPS, BATCH)):
        sums = (some := rows.take(batch, axis=0) * masks[step % len(masks)]) @ first
        active = np.tanh(sums[:, 2:])
        chances = 1 / (1 + np.exp(-sums[:, :2] - active @ second))
        errors = chances * bad[batch] - (1 - chances) * good[batch]
        back = np.hstack([errors, errors @ second.T * (1 - active**2)])
        slopes = some.T @ back + penalties * first, active.T @ errors + PENALTY * second
        for part, slope, moment in zip((first, second), slopes, moments, strict=True):
            moment[:] = 0.9 * moment[0] + 0.1 * slope, 0.99 * moment[1] + 0.01 * slope**2
            part -= 0.02 * (1 - step / STEPS) * moment[0] / (moment[1] ** 0.5 + 1e-8)
        first.clip(lowest, highest, out=first)
        np.abs(second, out=second)  # so that what is `RISING` rises by every path
    return first, second


def _constraints(shape: tuple[int, ...]) -> tuple[Vectors, Vectors, Vectors]:
    """The first layer's least and greatest weights, and their penalties."""
    lowest, highest, penalties = (np.full(shape, x, "f4") for x in (-np.inf, np.inf, PENALTY))
    penalties[len(INPUTS) :], penalties[-1] = PENALTY / 4, 0
    for row, name in enumerate(INPUTS):
        if leasts := [least for form, least in RISING.items() if re.search(form, name)]:
            lowest[row], lowest[row, :2] = 0, max(leasts)
        elif name == "certainty":
            highest[row], highest[row, :2] = 0, -CURIOSITY
        elif name.startswith("meaning"):
            penalties[row] *= MEANING_PENALTY
    return lowest, highest, penalties


def _fit_outlook(outlooks: Sequence[Sequence[float]]) -> Vectors:
    """An estimate errs by a factor. No weight is negative, so that it holds for larger crawls."""
    if not outlooks:
        return np.zeros(0, "f4")
    out, seen = np.hsplit(np.array(outlooks), [1])
    fitted = least_squares(
        lambda weights: np.log((seen @ weights + 2) / (out[:, 0] + 2)),
        np.ones(seen.shape[1]),
        bounds=(0, np.inf),
        loss="soft_l1",
    )
    return np.asarray(fitted.x, "f4")


def untrained() -> Network:
    """For the first round: the terms, the crawl's own regression, and shallow, untried groups."""
    first = np.zeros((len(INPUTS) + 4, 2), "f4")
    guesses = {"letters|expected (total|promise)": 2, ". links$": 0.6, "^level": -3}
    for form, weight in guesses.items():
        first[[row for row, name in enumerate(INPUTS) if re.search(form, name)]] = weight
    first[-1] = -7
    return Network(np.stack([first] * 2), np.zeros((2, 0, 2), "f4"), np.zeros(0, "f4"))


def gather_lessons() -> list[Lesson]:
    """Each crawl is steered by a network that has not learnt from its request."""
    random, networks, lessons = np.random.default_rng(0), [untrained()] * FOLDS, []
    crawls = list(all_episodes())
    for number in range(ROUNDS):
        if lessons:
            networks = list(fit(lessons, range(FOLDS), 1))
        for each in crawls[number % 2 :: 2]:
            lessons.append(lesson(each, networks[fold_of(each.name)], random, number >= ROUNDS - 2))
    return lessons


def train_folds(*, ship: bool = False) -> None:
    with held_out():
        *networks, whole = fit(gather_lessons(), range(FOLDS + 1), MEMBERS)
    if ship:
        np.savez(SHIPPED, **whole._asdict())
    for fold, network in enumerate(networks):
        np.savez(fold_path(fold), **network._asdict())


if __name__ == "__main__":
    train_folds(ship=True)
