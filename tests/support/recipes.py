"""Archives of recipes and other pages, for sifting."""

import gzip
import json

from tests.support.archives import gzipped
from tests.support.documents import http_response, warc_record

TOPIC = 'kind = "recipe"\nlanguage = "en"\ncontent = ["soup", "broth"]'
_MENU = "<a href='/about'>Read more about the people who write for us</a> " * 40


def recipe(dish, head=""):
    steps = [
        f"Chop the onions and the carrots for the {dish}, and fry them in the butter until soft.",
        f"Add the water and the salt, and let the {dish} simmer for twenty minutes.",
        f"Taste the {dish}, add some pepper if it needs any, and serve it hot with fresh bread.",
    ]
    ingredients = [
        "2 onions",
        "3 carrots",
        "1 tablespoon butter",
        "4 cups water",
        "1 teaspoon salt",
    ]
    data = {"@type": "Recipe", "name": dish, "recipeIngredient": ingredients}
    return (
        f"<html lang=en><title>Easy {dish} recipe</title>{head}<script type=application/ld+json>"
        f"{json.dumps(data | {'recipeInstructions': steps})}</script><nav>{_MENU}</nav>"
        f"<main><h1>Easy {dish}</h1><p>Prep time: 10 minutes. Cook time: 20 minutes. Serves 4."
        f"<h2>Ingredients</h2><ul><li>{'<li>'.join(ingredients)}</ul>"
        f"<h2>Instructions</h2><ol><li>{'<li>'.join(steps)}</ol></main>"
    )


def record(name, markup, status="200 OK", headers="Content-Type: text/html"):
    body = markup if isinstance(markup, bytes) else markup.encode()
    return warc_record(f"http://a.example/{name}", http_response(body, status, headers))


def soup(number):
    """With a title of its own, so that it is no copy of another."""
    return recipe("soup").replace(" recipe</title>", f" recipe {number}</title>")


def dishes(first, count=1):
    """Soup recipes, each named by its number and followed by a recipe for something else."""
    numbers = range(first, first + count)
    pairs = ((record(n, soup(n)), record(f"other-{n}", recipe("risotto"))) for n in numbers)
    return [entry for pair in pairs for entry in pair]


def write_archives(folder, files, soups_a_file=1):
    folder.mkdir(exist_ok=True)
    for number in range(files):
        records = dishes(number * soups_a_file, soups_a_file)
        (folder / f"{number}.warc.gz").write_bytes(gzipped(records))
    return folder


def rows_in(folder):
    lines = (gzip.decompress(path.read_bytes()) for path in (folder / "data").iterdir())
    return sorted(map(json.loads, b"".join(lines).splitlines()), key=str)


def names_in(folder):
    return sorted(row["url"].rpartition("/")[2] for row in rows_in(folder))
