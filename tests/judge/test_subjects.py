from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.judge.features import page_features, read_heads
from genrecrawl.judge.subjects import SubjectSpace, space
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic
from tests.support.subjects import DISHES, dish, dishes, results, urls


def placed(pages):
    return space().of_pages(read_heads(list(map(page_features, pages))))


def test_a_wording_lies_nearest_to_pages_that_lack_its_words():
    pages = placed(map(dish, DISHES))
    for wording, word in [("a treat after dinner", "cake"), ("caught in the ocean", "shrimp")]:
        nearest = space().cosines(pages, space().of_phrases([wording]))[:, 0].argmax()
        assert word in list(DISHES)[nearest].lower()


def test_an_exclusion_spares_the_kindred_dishes():
    topic = Topic("t", kind=("recipe",), subject=("soup",), exclude=("leek soup",))
    assert results(dishes(4), topic) == urls(dishes(4, "Pea soup"))


def test_a_kind_can_be_left_out():
    recipe, thread = (dish("Rye bread", kind=kind) for kind in ("recipe", "forum"))
    topic = Topic("t", subject=("bread",), exclude=("forum threads",))
    assert results([recipe, thread], topic) == {recipe.url}


def test_a_saved_space_places_alike():
    loaded = SubjectSpace.from_bytes(space().to_bytes())
    assert (loaded.of_phrases(["soup"]).vectors == space().of_phrases(["soup"]).vectors).all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text(max_size=60), st.text(max_size=200))
def test_any_wording_and_page_have_a_cosine(wording, text):
    page = placed([Page("http://a.test/", wording, [text])])
    assert abs(space().cosines(page, space().of_phrases([wording]))[0, 0]) <= 1.001
