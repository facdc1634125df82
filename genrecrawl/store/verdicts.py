"""A run's last judgement, cached under a digest of all that it depends on."""

import hashlib
import json
import sqlite3
from contextlib import suppress
from typing import Any

from genrecrawl import __version__
from genrecrawl.judge.contract import Judgement, Verdict
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run

_JUDGE = 2  # it rises when the same pages would get other verdicts


def cache_key(run: Run) -> str:
    query = "SELECT count(*), total(fetched_at - ?) FROM visits WHERE outcome = 'page'"
    pages = run.db.execute(query, (run.get("created_at"),)).fetchone()
    answers = Answers(run)
    taught = [sorted(answers.teaching_labels().items()), answers.opinions(teaching=True)]
    facts = [__version__, _JUDGE, run.get("spec"), pages, taught]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def load(run: Run, key: str) -> Judgement | None:
    cached = run.get("judgement", {})
    if cached.get("basis") != key:
        return None
    rows = run.db.execute("SELECT * FROM verdicts ORDER BY rowid")
    verdicts = [
        Verdict(url, score, genre, content, bool(relevant), band, part_of)
        for url, score, genre, content, relevant, band, part_of in rows
    ]
    return Judgement(cached["threshold"], verdicts, cached["why_nothing"], cached["left_out"])


def save(run: Run, key: str, judgement: Judgement, scorer: dict[str, Any] | None) -> None:
    """`scorer` is the state of the one that judged, by which a verdict is explained."""
    with suppress(sqlite3.OperationalError), run.transaction():  # the run may be read-only
        run.db.execute("DELETE FROM verdicts")
        run.db.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", judgement.verdicts)
        facts = {name: value for name, value in judgement._asdict().items() if name != "verdicts"}
        run.put("judgement", {"basis": key, "scorer": scorer, **facts})
