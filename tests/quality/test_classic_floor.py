"""The classic scorer against an independent implementation's figures for the two real webs."""

import pytest

from benchmarks.common import gold_path, topic_path
from genrecrawl.lab.metrics import oracle
from genrecrawl.published.genre.cosine import CosineScorer
from genrecrawl.results.gold import load_gold
from genrecrawl.store.run import Run
from genrecrawl.want.topics.files import load_topic

ORACLE_F1 = {
    "webkb": {
        "courses": 0.704,
        "faculty": 0.658,
        "database-courses": 0.426,
        "os-courses": 0.439,
        "architecture-courses": 0.385,
        "algorithms-courses": 0.406,
    },
    "manuals": {"clustering-examples": 0.873, "sql-commands": 0.901, "guias-de-planilha": 0.387},
}


@pytest.mark.parametrize("web", ORACLE_F1)
def test_oracle_f1_agrees_with_the_reference(web, request):
    with Run.open(request.getfixturevalue(f"{web}_run")) as run:
        pages = list(run.pages(full=False))
        found = {}
        for name in ORACLE_F1[web]:
            scorer = CosineScorer(load_topic(str(topic_path(web, name))))
            gold = load_gold(gold_path(web, name), run)
            scores = [scorer.score(page).total for page in pages]
            found[name] = oracle(scores, [page.url in gold for page in pages]).confusion.f1
    assert found == pytest.approx(ORACLE_F1[web], abs=0.03)
