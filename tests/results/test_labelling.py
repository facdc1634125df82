from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.results.labelling import Change

RESULTS = st.sets(st.sampled_from("abcde"))


def change(before, after):
    return Change(tuple(after - before), tuple(before - after))


@given(RESULTS, RESULTS, RESULTS)
def test_two_changes_add_up_to_their_net_effect(first, second, third):
    net = change(first, second).then(change(second, third))
    assert (sorted(net.added), sorted(net.removed)) == (
        sorted(third - first),
        sorted(first - third),
    )
