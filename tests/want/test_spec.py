import pytest

from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

ALL = {"policy": "sibling", "heuristic": "unionOR", "count": 5, "replace_boost": False}


@pytest.mark.parametrize("options", [{}, ALL | {"genre_weight": 0.0, "url_weight": 0.2}])
def test_stored_options_load_and_are_stored_again_unchanged(options):
    stored = Spec(Topic("bread", ("recipe",), ())).to_dict() | {"options": options}
    spec = Spec.from_dict(stored)
    assert spec.to_dict() == stored
    assert spec.options.genre_weight == options.get("genre_weight")
