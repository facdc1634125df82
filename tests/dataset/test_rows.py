import json

from genrecrawl.dataset.rows import FIELDS, page_fields
from genrecrawl.page.record import Page
from tests.support.pages import read_page

STEPS = ["Chop the leeks and fry them in the butter.", "Add the stock and simmer until soft."]
RECIPE = {
    "@type": "Recipe",
    "name": "Leek soup",
    "author": [{"name": "Test Kitchen"}, {"name": "Soup Desk"}],
    "datePublished": "2024-03-05T23:30:00-05:00",
    "recipeIngredient": ["2 <b>leeks</b>", "1 tbsp butter", "4 cups stock"],
    "recipeInstructions": [{"@type": "HowToStep", "text": step} for step in STEPS],
    "recipeYield": "4 servings",
    "totalTime": "PT1H5M",
}


def test_a_page_gives_its_fields_without_a_topic():
    markup = f"""<title>Leek soup recipe | Pots</title>
        <script type=application/ld+json>{json.dumps(RECIPE)}</script>
        <h1>Leek soup</h1><h2>Ingredients</h2><ul><li>2 leeks<li>1 tbsp butter<li>4 cups stock</ul>
        <h2>Instructions</h2><ol><li>{"<li>".join(STEPS)}</ol>"""
    row = page_fields(read_page("http://pots.example/recipes/leek-soup", markup.encode(), {}))
    assert set(row) <= set(FIELDS)
    assert (row["kind"], row["language"], row["headline"]) == ("recipe", "en", "Leek soup")
    assert (row["author"], row["published"]) == ("Test Kitchen; Soup Desk", "2024-03-05")
    assert row["data"] == {
        "ingredients": ["2 leeks", "1 tbsp butter", "4 cups stock"],
        "instructions": STEPS,
        "yields": "4 servings",
        "total_minutes": 65,
    }
    assert STEPS[0] in row["text"]


def test_what_a_page_does_not_tell_is_null():
    row = page_fields(Page("http://a.example/", blocks=["© 2021"]))
    assert [row[name] for name in ("headline", "author", "published", "data")] == [None] * 4
