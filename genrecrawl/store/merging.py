"""Copying the tables of several runs into one."""

from collections.abc import Sequence

from genrecrawl.page.visit import Outcome
from genrecrawl.store.answers import TABLES as ANSWERS
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run

# A URL that two workers tried keeps the better outcome, and then the later one.
_PRECEDENCE = {Outcome.PAGE: 3, Outcome.REDIRECT: 2, Outcome.FAILED: 0, Outcome.REFUSED: 0}


def copy_visits(runs: Sequence[Run], merged: Run) -> int:
    """Copy in the order of time, and count the repeats. SQLite sorts: there may be millions."""
    db = merged.db
    db.execute("CREATE TEMP TABLE offered (url, worth, fetched_at, run, id)")
    for number, run in enumerate(runs):
        rows = run.db.execute("SELECT url, outcome, fetched_at, id FROM visits")
        offers = (
            (url, _PRECEDENCE.get(outcome, 1), at, number, row) for url, outcome, at, row in rows
        )
        db.executemany("INSERT INTO offered VALUES (?, ?, ?, ?, ?)", offers)
    chosen = db.execute(
        "SELECT run, id FROM (SELECT *, row_number() OVER "
        "(PARTITION BY url ORDER BY worth DESC, fetched_at DESC) AS place FROM offered) "
        "WHERE place = 1 ORDER BY fetched_at"
    )
    new_id = 0
    for new_id, (number, old_id) in enumerate(chosen, 1):
        for table in "visits", "pages", "bodies", "readings":
            row = (
                runs[number].db.execute(f"SELECT * FROM {table} WHERE id = ?", (old_id,)).fetchone()
            )
            if row:
                db.execute(
                    f"INSERT INTO {table} VALUES (?{', ?' * len(row[1:])})", (new_id, *row[1:])
                )
    return int(db.execute("SELECT count(*) FROM offered").fetchone()[0]) - new_id


def copy_searches_and_answers(runs: Sequence[Run], merged: Run) -> None:
    for run in runs:
        searches = run.db.execute("SELECT * FROM searches")
        merged.db.executemany("REPLACE INTO searches VALUES (?, ?, ?, ?)", searches)
        for table in ANSWERS:
            for row in run.db.execute(f"SELECT * FROM {table} ORDER BY rowid"):
                marks = ", ".join("?" * len(row))
                merged.db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)
        Answers(merged).add_usage(Answers(run).usage())
    labels = [row for run in runs for row in run.db.execute("SELECT * FROM labels")]
    merged.db.executemany(
        "REPLACE INTO labels VALUES (?, ?, ?)", sorted(labels, key=lambda row: row[2])
    )
