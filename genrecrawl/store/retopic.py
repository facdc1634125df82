"""Taking out of a run what held only for its topic, and keeping the user's labels for later."""

from collections.abc import Mapping, Sequence
from typing import Any

from genrecrawl.judge.contract import Score
from genrecrawl.store.run import Run

_LEARNT = ("steering", "search_plan", "seeded", "original_topic", "judgement")
_ASKED = ("example_arguments", "pending_arguments")


def forget_topic(run: Run, scores: Mapping[str, Score]) -> None:
    """Pages get these scores, by URL, and the rest none. Call it in a transaction."""
    db = run.db
    db.executemany("DELETE FROM meta WHERE key = ?", zip((*_LEARNT, *_ASKED)))
    columns = "relevant = 0, score = ?, genre_score = ?, content_score = ?, url_score = ?"
    db.execute(f"UPDATE pages SET {columns}", Score(0.0)[:4])  # the features suit any request
    db.executemany(
        f"UPDATE pages SET {columns}, features = ? "
        "WHERE id = (SELECT id FROM visits WHERE url = ?)",
        ((*score, url) for url, score in scores.items()),
    )
    # The next crawl ranks the links of every stored page anew.
    db.execute("UPDATE frontier SET priority = 0, hint = x'' WHERE state < 3 AND source != 'seed'")
    for table in "verdicts", "parents", "families":
        db.execute(f"DELETE FROM {table}")
    run.put("topic_is_new", True)


def label_rows(run: Run) -> list[Any]:
    return run.db.execute("SELECT * FROM labels ORDER BY rowid").fetchall()


def replace_label_rows(run: Run, rows: Sequence[Any]) -> None:
    """Those of pages that have been purged meanwhile are dropped."""
    run.db.execute("DELETE FROM labels")
    for row in rows:
        if run.visit(row[0], body=False):
            run.db.execute(f"REPLACE INTO labels VALUES ({', '.join('?' * len(row))})", row)
