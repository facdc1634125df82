"""Putting questions about a run's pages to a language model. Each answer is stored as it comes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import Any, Self

from tqdm import tqdm

from genrecrawl.dataset.rows import page_fields
from genrecrawl.dataset.table import Table
from genrecrawl.errors import UserError
from genrecrawl.llm.pages import Answer, Question, ask
from genrecrawl.llm.service import NoAnswer, Service, ServiceError, TimedOut, usage_in_words
from genrecrawl.results.audit import draw_sample, last_sample
from genrecrawl.results.collection import Collection
from genrecrawl.results.labelling import doubtful
from genrecrawl.store.answers import Answers, Opinion
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted

_AT_ONCE = 4  # calls
_SMALLEST_ROUND, _GROWTH = 5, 4  # between rounds the judge learns; they grow by a quarter
_PATIENCE = 12  # questions in a row without an answer


class Interview:
    """Use it in a `with` block. A ServiceError ends it, and the answers so far stay in the run."""

    def __init__(self, run: Run, service: Service, *, quiet: bool = False) -> None:
        self._run, self._service, self._quiet = run, service, quiet
        self._opinions: Counter[bool] = Counter()
        self._passed: set[str] = set()  # pages that got no answer
        self._failures: list[NoAnswer] = []  # since the last answer
        self._stored_usage: Counter[str] = Counter()
        self._empty: dict[str, list[str]] = {}  # columns, by URL

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._service.close()
        if isinstance(error, ServiceError) and self.answered:
            kept = f"Kept: {counted(self.answered, 'answer')}. The same command goes on from there."
            raise ServiceError(f"{error}\n{kept}") from None

    @property
    def answered(self) -> int:
        return self._opinions.total()

    def figures(self) -> dict[str, Any]:
        counts = {"relevant": self._opinions[True], "irrelevant": self._opinions[False]}
        usage = {name: self._service.usage[name] for name in ("calls", "tokens")}
        return {"model": self._service.model, **counts, "unanswered": len(self._passed), **usage}

    def __str__(self) -> str:
        passed = f", {len(self._passed):,} without an answer" * bool(self._passed)
        return (
            f"Model-labelled by {self._service.model}: {self._opinions[True]:,} yes, "
            f"{self._opinions[False]:,} no{passed} ({usage_in_words(self._service.usage)})."
        )

    def teach(self, total: int, *, fill: bool = True) -> None:
        """Until the run has had `total` questions. With `fill`, up to half go to empty columns."""
        answers = self._answers()
        with self._progress(total - answers.questions() - len(self._passed)) as bar:
            while (left := total - (spent := answers.questions()) - len(self._passed)) > 0:
                collection = Collection(self._run)
                gaps = list(islice(self._with_gaps(collection), min(left, total // 2) * fill))
                count = min(left - len(gaps), max(_SMALLEST_ROUND, spent // _GROWTH))
                asked = {*answers.opinions(), *self._passed}
                urls = doubtful(self._run, collection, count, asked) if count else []
                if self.has_given_up or not (urls := urls or gaps):
                    break
                self._ask(urls, bar, teaches=True)

    def measure(self, total: int) -> None:
        """Until `total` pages have been judged for the audit since the run last got new ones."""
        answers = self._answers()
        done = len(last_sample(self._run).keys() & {*answers.opinions(), *self._run.labels()})
        if total > done:
            urls = draw_sample(self._run, total - done, for_model=True)
            with self._progress(len(urls)) as bar:
                self._ask(urls, bar, teaches=False)

    def _answers(self) -> Answers:
        if self._run.spec is None:
            raise UserError(
                f"{self._run.path} has no topic to ask about. Give it one with `topic set`."
            )
        return Answers(self._run)

    def _progress(self, total: int) -> "tqdm[Any]":
        return tqdm(desc="Asking", total=max(total, 0), leave=False, disable=self._quiet or None)

    def _with_gaps(self, collection: Collection) -> Iterator[str]:
        urls = (entry.url for entry in collection.results if entry.url not in self._passed)
        return filter(self._empty_columns, urls)

    def _empty_columns(self, url: str) -> list[str]:
        """Those of the table and of the conditions, unless a model has looked for them."""
        assert self._run.spec
        topic = self._run.spec.topic
        names = [*topic.columns, *(condition.column for condition in topic.conditions)]
        if names and url not in self._empty and (page := self._run.page(url)):
            stated = [name for name in names if name not in dict(topic.selectors)]
            table, asked = Table(stated), Answers(self._run).cells(url)
            empty = table.empty(table.cells(page_fields(page), page))
            self._empty[url] = [name for name in empty if name.lower() not in asked]
        return self._empty.get(url, [])

    def _ask(self, urls: Sequence[str], bar: "tqdm[Any]", *, teaches: bool) -> None:
        assert self._run.spec
        topic, service, answers = self._run.spec.topic, self._service, Answers(self._run)

        def reply(question: Question) -> Answer | Exception:
            try:
                return ask(service, topic, question)
            except (NoAnswer, ServiceError) as error:
                return error

        waiting, sample = iter(urls), answers.sample()
        # One at a time while the service is in doubt, so that a wrong key costs one call.
        with ThreadPool(_AT_ONCE) as pool:
            while some := list(islice(waiting, _AT_ONCE if self._is_going_well else 1)):
                self._passed.update(some)
                pages = filter(None, map(self._run.page, some))
                questions = [
                    Question(page, self._empty_columns(page.url) * teaches) for page in pages
                ]
                failure = None
                for answer in pool.imap_unordered(reply, questions):
                    with self._run.transaction():
                        if isinstance(answer, Answer):
                            self._store(answers, answer, teaches, answer.url in sample)
                        usage = service.usage.copy()
                        answers.add_usage(usage - self._stored_usage)
                        self._stored_usage = usage
                    if isinstance(answer, NoAnswer):
                        self._failures.append(answer)
                        service.warn_once(str(answer))
                    elif isinstance(answer, ServiceError):
                        failure = answer
                    bar.set_postfix_str(usage_in_words(usage), refresh=False)
                    bar.update()
                if failure := failure or self._too_slow():
                    raise failure
                if self.has_given_up:
                    service.warn_once(
                        f"{_PATIENCE} questions in a row got no answer, so no more are asked."
                    )
                    return

    @property
    def has_given_up(self) -> bool:
        return len(self._failures) >= _PATIENCE

    @property
    def _is_going_well(self) -> bool:
        return bool(self.answered and not self._failures)

    def _too_slow(self) -> ServiceError | None:
        """One page may stall a model that has answered others."""
        late = [failure for failure in self._failures if isinstance(failure, TimedOut)]
        return ServiceError(str(late[0])) if len(late) > bool(self.answered) else None

    def _store(self, answers: Answers, answer: Answer, teaches: bool, is_sampled: bool) -> None:
        if teaches:
            answers.set_questions(answers.questions() + 1)
        if teaches != is_sampled:  # no page of the audit's sample may teach
            opinion = Opinion(answer.relevant, self._service.model, answer.reason, teaches)
            answers.add_opinion(answer.url, opinion)
        answers.add_cells(answer.url, answer.cells)
        self._empty.pop(answer.url, None)
        self._passed.remove(answer.url)
        self._opinions[answer.relevant] += 1
        self._failures.clear()
