"""The revisit policies on three years of real changes.

python -m benchmarks.revisit_policies
"""

from datetime import UTC, datetime

from benchmarks.common import SHARED, print_table
from genrecrawl.published.revisit.changelog import ChangeLog, day_of
from genrecrawl.published.revisit.policies import ALLOCATIONS, POLICIES
from genrecrawl.published.revisit.scenarios import TraceScenario
from genrecrawl.text.urls import host_of
from genrecrawl.want.lists import read_changes

DATES = ("2023-04-01", "2023-07-01", "2024-01-01", "2024-07-01", "2025-01-01", "2025-07-01")
BUDGETS = (1, 2, 5, 10, 15, 50, 100)


def leads(log: ChangeLog, date: str, budgets: tuple[int, ...]) -> list[str]:
    """The default policy's freshness less that of the best other."""
    scenario = TraceScenario(log, day_of(datetime.fromisoformat(date).replace(tzinfo=UTC)))
    best = [max(scenario.mean_freshness(name, n) for name in ALLOCATIONS) for n in budgets]
    ours = [scenario.mean_freshness("default", n) for n in budgets]
    return [f"{one - other:+.3f}" for one, other in zip(ours, best, strict=True)]


def main() -> None:
    rows = read_changes(SHARED / "changes" / "changes.csv")
    log = ChangeLog.from_dates(rows)
    scenario = TraceScenario(log, day_of(datetime(2024, 1, 1, tzinfo=UTC)))
    table = [[n, *(scenario.mean_freshness(name, n) for name in POLICIES)] for n in (5, 15, 50)]
    print_table(["Requests a day", *POLICIES], table)
    print()
    header = ["Learnt until", *(f"{n} a day" for n in BUDGETS)]
    print_table(header, [[date, *leads(log, date, BUDGETS)] for date in DATES])
    print()
    servers = sorted({host_of(url) for url, _ in rows})
    halves = []
    for name, half in ("even", set(servers[::2])), ("odd", set(servers[1::2])):
        part = ChangeLog.from_dates(row for row in rows if host_of(row[0]) in half)
        halves.append([name, *leads(part, "2024-01-01", (3, 8, 25))])
    print_table(["Servers", "3 a day", "8 a day", "25 a day"], halves)


if __name__ == "__main__":
    main()
