"""A language model's answers during a crawl: rounds of questions, each in a thread beside it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property

from genrecrawl.crawl.loop.job import Parts
from genrecrawl.crawl.loop.spec import with_request
from genrecrawl.judge.contract import Scorer
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.llm.request import read_request
from genrecrawl.llm.service import NoAnswer, Service, ServiceError, usage_in_words
from genrecrawl.methods import build_scorer
from genrecrawl.results.asking import Interview
from genrecrawl.results.judgement import teach
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.terminal import warn
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.topic import Topic

# Each round has a tenth of the questions. The rest wait for the end, when all pages are in.
_ROUNDS, _TENTHS = 5, 10
_FIRST_ROUND = 40  # requests before it at most; that limit doubles for each later round


def as_a_model_reads(local: Topic, service: Service, arguments: Arguments) -> Topic:
    """The user's arguments overrule the model, as they do the parser."""
    try:
        topic = read_request(service, local)
    except NoAnswer as error:
        warn(f"The sentence was read without the language model. {error}")
        return local
    if "kind" in arguments:
        topic = replace(topic, kind=local.kind)
    if "language" in arguments:
        topic = replace(topic, languages=local.languages)
    return with_request(topic, arguments)


class ModelDriver:
    def __init__(self, parts: Parts, service: Service) -> None:
        self._parts, self._service = parts, service
        self._total = parts.setup.arguments.count("llm") or 0
        self._requests_read = min(service.usage["calls"], 1)  # it counts as a question
        self._round, self._is_busy = 1, False
        self._failure: ServiceError | None = None
        parts.setup.cleanup.callback(self._close)

    def may_lease(self, scorer: Scorer) -> bool:
        """Starts a round that is due. The crawl runs one round ahead of the answers at most."""
        if self._round > _ROUNDS or self._failure or not self._is_due():
            return True
        if self._is_busy:
            return False
        self._is_busy = True
        self._parts.supervisor.spawn(self._steer(scorer, self._total * self._round // _TENTHS))
        self._round += 1
        return True

    async def finish(self) -> None:
        if self._parts.run.spec and not (self._failure or self._parts.supervisor.failure):
            await self._beside(lambda: self._interview.teach(self._total))

    def progress(self) -> str:
        return f"model: {usage_in_words(self._service.usage)}"

    def summary(self) -> str:
        broke_off = f" It failed, so the crawl went on without it. {self._failure}"
        told = vars(self).get("_interview", f"{usage_in_words(self._service.usage)}.")
        return f"{told}{broke_off if self._failure else ''}"

    def _is_due(self) -> bool:
        frontier = self._parts.frontier
        share = (frontier.spent() + frontier.remaining()) * self._round / (_ROUNDS + 2)
        return frontier.spent() >= min(share, _FIRST_ROUND << (self._round - 1))

    async def _steer(self, scorer: Scorer, total: int) -> None:
        assert self._parts.run.spec
        pupil = build_scorer(self._parts.run.spec)  # the crawl's own is in use meanwhile

        def ask() -> None:
            self._interview.teach(total, fill=False)
            teach(self._run, pupil)

        await self._beside(ask)
        if self._failure:
            return
        if isinstance(scorer, AdaptiveScorer) and isinstance(pupil, AdaptiveScorer):
            scorer.adopt(pupil)
            self._parts.reader.needs_reading = scorer.first_look()

    async def _beside(self, work: Callable[[], None]) -> None:
        """Not in the loop's own threads, for which an interrupted crawl would have to wait."""
        done: Future[None] = Future()

        def run() -> None:
            try:
                work()
                done.set_result(None)
            except Exception as error:  # noqa: BLE001
                done.set_exception(error)

        self._is_busy = True
        done.set_running_or_notify_cancel()
        threading.Thread(target=run, daemon=True).start()
        try:
            await asyncio.wrap_future(done)
        except ServiceError as error:
            self._failure = error
            warn(f"The crawl goes on without the language model. {error}")
        self._is_busy = False

    @cached_property
    def _run(self) -> Run:
        """The threads' own connection."""
        return Run.open(self._parts.run.path)

    @cached_property
    def _interview(self) -> Interview:
        with self._run.transaction():
            answers = Answers(self._run)
            answers.set_questions(answers.questions() + self._requests_read)
        return Interview(self._run, self._service, quiet=True)

    def _close(self) -> None:
        self._service.close()
        if "_run" in vars(self) and not self._is_busy:
            self._run.close()
