import random
import threading

import pytest

from genrecrawl.llm.request import read_request
from genrecrawl.llm.service import Service
from genrecrawl.steering.search.queries import topic_queries
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.want.request import requested_topic
from tests.support.model_service import failure, page_of
from tests.support.recipes import recipe
from tests.support.sites import html

PARTS = "kind", "subject", "exclude", "languages", "where", "columns", "not_applied", "queries"
EMPTY = {part: [] for part in PARTS}
NO_TERMS = {"genre": "", "content": ""}


@pytest.fixture
def site(serve):
    def page(number):
        chance = random.Random(number)  # or they would be copies of each other
        own = " ".join("".join(chance.choices("aeioubdklmn", k=6)) for _ in range(60))
        markup = recipe(("soup", "chowder", "risotto")[number % 3])
        return markup.replace("</main>", f"<p>{own}. <a href=/{number + 1}>Next</a></main>")

    return serve({"/": html("Recipes", ["/0"])} | {f"/{n}": page(n) for n in range(60)})


def test_the_model_reads_the_request_and_its_answers_steer_while_the_crawl_goes_on(
    crawl, site, service
):
    service.wanted = {site.url(f"/{n}") for n in range(60) if n % 3 < 2}
    went_on, fetched = threading.Event(), []
    page = site.routes["/12"]
    site.routes["/12"] = lambda request: went_on.set() or page

    def reply(request):
        if not page_of(request):
            return EMPTY | {"kind": ["recipe"], "subject": ["soup"], "exclude": ["peanuts"]}
        assert went_on.wait(60)  # the first round begins before that page is asked for
        fetched.append(len(site.paths))
        return None

    service.reply = reply
    ended = crawl(site, want="Something warm in a bowl", llm=30, max_pages=56, **NO_TERMS)
    told = ended.stdout + ended.stderr
    assert "without:  peanuts" in told
    assert "30 calls, 3,000 tokens" in told
    assert (len(service.requests), fetched[0] < 20, fetched[-1]) == (30, True, 56)
    with Run.open(crawl.path) as run:
        early, late = (run.stored_page(site.url(path)).score for path in ("/1", "/52"))
        assert len(Answers(run).opinions()) == 29
    assert late > early + 0.1  # chowders, as scored on arrival


def test_a_crawl_outlives_its_model_but_does_not_start_with_a_wrong_key(crawl, site, service):
    service.reply = lambda request: failure(401, "No")
    assert "wants a key" in crawl(site, want="Soups", llm=9, status=2, **NO_TERMS).stderr
    assert (site.paths, crawl.path.exists()) == ([], False)
    assert "without the language model" in crawl(site, llm=20, max_pages=20).stderr
    assert len(site.paths) == 20


def test_the_parser_s_reading_stands_where_the_model_s_is_of_no_use(service):
    local = requested_topic(want="Soup recipes under 30 minutes, no mushrooms")

    def read(**parts):
        service.reply = lambda request: EMPTY | parts
        return read_request(Service.from_environment(), local)

    assert read() == local
    topic = read(subject=["broth"], where=["cheap", "rating >= 4"], queries=['"clear" broth'])
    assert (topic.subject, topic.content, topic.kind) == (("broth",), ("broth",), local.kind)
    assert (topic.where, topic.exclude) == ((*local.where, "rating >= 4"), local.exclude)
    assert (topic.not_applied, topic_queries(topic)[0]) == (("cheap",), "clear broth")
