"""A few pages whose order under the classic method is plain to see, and ways to add to a run."""

import json
from html import escape

from genrecrawl.page.visit import Visit
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.sites import html

TOPIC = Topic("courses", ("syllabus", "office hours", "quiz"), ("database", "sql", "índice"))
CLASSIC = {"method": "classic", "threshold": 0.3}
MARKUP = '<script>window.hacked = 1</script><img src="http://elsewhere.example/x.png">'

BEST, GOOD, MARKED, WEAK, OTHER = (f"http://uni.example/{n}" for n in range(1, 6))
PAGES = {
    WEAK: html("Rowing club. Our boats are listed in a database.", title="Rowing"),
    GOOD: html("Syllabus and office hours. We study SQL on one database.", title="Advanced topics"),
    OTHER: html("The canteen serves soup on Mondays.", title="Canteen"),
    BEST: html(
        "Syllabus, with office hours on Friday. A database, its índice and SQL for São Paulo.",
        title="Zebra course",
    ),
    MARKED: html(
        f"Syllabus for SQL. {escape(MARKUP)}</p>{MARKUP}<p>Bring a pen.", title=escape(MARKUP)
    ),
}


def label(path, labels):
    with Run.open(path) as run:
        run.set_labels(labels)


def labels(path):
    with Run.open(path) as run:
        return run.labels()


def write_groups(path, members):
    """As the cluster command would, from each group's one term and its URLs."""
    groups = [
        {"number": number, "terms": [term], "summary": f"About {term}.", "urls": urls}
        for number, (term, urls) in enumerate(members.items(), 1)
    ]
    (path / "clusters").mkdir(exist_ok=True)
    (path / "clusters/clusters.json").write_text(json.dumps({"version": 1, "groups": groups}))


def add_visit(path, url, outcome, **facts):
    with Run.open(path) as run:
        run.add_visit(Visit(url, outcome, 1_700_000_000.0, **facts))


def set_origin(path, url, source, found_on):
    with Run.open(path) as run:
        query = "UPDATE visits SET source = ?, found_on = ? WHERE url = ?"
        run.db.execute(query, (source, found_on, url))
