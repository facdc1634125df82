import pytest

from genrecrawl.limits import MAX_ATTRIBUTES
from genrecrawl.page import tree


def test_the_end_tags_added_to_xhtml_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(tree, "MAX_TAGS", 21)
    markup = b'<html xmlns="http://www.w3.org/1999/xhtml">' + b"<script/>" * 15
    assert len(tree.build_tree(markup).tags("script")) == 10


@pytest.mark.parametrize("value", ["1", '">"', "'>'", ' ">"', """"'x'>\"""", """'"x"><p>'"""])
@pytest.mark.parametrize("before", ["", "<p title='it'>text</p>" * 500])
def test_attributes_are_cut_at_their_limit_whatever_their_values_hold(value, before):
    attributes = " ".join(f"a{number}={value}" for number in range(4 * MAX_ATTRIBUTES))
    parsed = tree.build_tree(f"{before}<div {attributes}>text</div><p>last".encode())
    assert len(parsed.css_first("div").attributes) == MAX_ATTRIBUTES
    assert parsed.css("p")[-1].text() == "last"
