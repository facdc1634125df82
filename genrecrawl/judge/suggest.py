"""Which pages are most worth an answer."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import count

import numpy as np

from genrecrawl.judge.contract import Verdict
from genrecrawl.judge.learning import Floats, logit

_PROBE_EVERY = 5
_SETTLED = 0.01  # a score so near 0 or 1 leaves little to learn
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, however many are taken


def suggest(
    verdicts: Sequence[Verdict],
    threshold: float,
    answered: int,
    admits: Callable[[Verdict], bool] = lambda verdict: True,
    undecided: Container[str] = (),
    has_found: bool = True,
) -> Iterator[str]:
    """Of pages without an answer, best first. `undecided` are wanted if they meet some condition.

    Most are those nearest the threshold. Some are results, as a misread request makes the judge
    sure and wrong. Once little is in doubt, every other one explores: a page of the right kind
    whatever its subject, or the reverse. Nearly all do if answers have found nothing so far.
    """
    if not verdicts:
        return
    scores, genre, content = np.array([verdict[1:4] for verdict in verdicts]).T
    by_request = logit((genre + 0.01) * (content + 0.003) / 1.02, 3e-5)
    odds = logit(scores, 3e-5) + 1e-3 * by_request  # scores are rounded, and many are 0
    distances = abs(odds - logit(threshold))
    is_undecided = np.array([verdict.url in undecided for verdict in verdicts])
    distances[is_undecided] = 1 - scores[is_undecided]
    taught = 0.5 * (odds - by_request)
    by_kind = np.log(genre + 0.01) + 0.3 * np.log(content + 1e-4) + taught
    by_subject = np.log(content + 1e-4) + 0.15 * np.log(genre + 1e-3) + taught
    results = np.flatnonzero([verdict.relevant for verdict in verdicts])
    results = results[np.argsort(-odds[results], kind="stable")]
    taken: set[int] = set()

    def is_open(row: int) -> bool:
        return row not in taken and admits(verdicts[row])

    def in_order(keys: Floats) -> Iterator[int]:
        yield from filter(is_open, map(int, np.argsort(keys, kind="stable")))

    nearest, explorers = in_order(distances), [in_order(-by_kind), in_order(-by_subject)]
    is_lost = not has_found and answered >= _PROBE_EVERY
    is_in_doubt = True
    for turn in count(answered):
        row = None
        if turn % _PROBE_EVERY == 2:
            probed = results[int(turn * _GOLDEN % 1 * len(results)) :][:1]
            row = next(filter(is_open, map(int, probed)), None)
        elif is_lost or (turn % 2 and not is_in_doubt):
            row = next(explorers[(turn if is_lost else turn // 2) % 2], None)
        if row is None:
            if (row := next(nearest, None)) is None:
                return
            is_in_doubt = is_undecided[row] or _SETTLED < scores[row] < 1 - _SETTLED
        taken.add(row)
        yield verdicts[row].url
