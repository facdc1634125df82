"""Short pages in plain prose on a few subjects. They state their kind, so no test hangs on it."""

import random

from genrecrawl.judge.contract import Score, ScoredPage
from genrecrawl.judge.features import page_features
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.page.record import Page

DISHES = {
    "Rye bread": "rye flour, yeast, water, salt|Knead the dough and let it rise overnight.|"
    "Shape the loaf and bake the bread until its crust is dark.|Cool the bread before slicing.",
    "Leek soup": "leeks, garlic, stock, cream|Simmer the leeks in the stock until they are soft.|"
    "Blend the soup and ladle it into bowls.|The soup freezes well.",
    "Pea soup": "peas, mint, stock, onion|Boil the peas in the stock with the onion.|"
    "Blend the soup with the mint.|Serve the soup hot or chilled.",
    "Chocolate cake": "chocolate, cocoa, sugar, eggs, flour|Melt the chocolate and beat the eggs.|"
    "Bake the cake for an hour.|Cover the cake with chocolate frosting.",
    "Lemon cake": "lemons, sugar, eggs, flour, butter|Zest the lemons and beat the eggs.|"
    "Bake the cake for an hour.|Pour the lemon syrup over the warm cake.",
    "Grilled steak": "beef steak, pepper, oil, rosemary|Season the steak and heat the grill.|"
    "Sear the beef on both sides.|Rest the steak before you carve it.",
    "Garlic shrimp": "shrimp, garlic, butter, parsley|Peel the shrimp and crush the garlic.|"
    "Fry the shrimp until they are pink.|Serve the shrimp with rice.",
}
_ASIDES = [
    *("My family asks for this every week.", "It takes very little time.", "You need one pan."),
    *("I first made it on holiday.", "Leftovers keep for three days.", "Tell me how it went."),
    *("Measure everything first.", "It serves four people.", "Guests always want more."),
    *("The photos show each step.", "You can double the amounts.", "Read it through once."),
]


def dish(name, number=0, *, kind="recipe", language="en", more="", url=None):
    listed, *steps = DISHES[name].split("|")
    asides = random.Random(f"{name}{number}").sample(_ASIDES, 6)
    ingredients = listed.split(", ")
    return Page(
        url or f"http://{kind}{number}.test/{language}/{list(DISHES).index(name)}-{number}",
        name,
        [name, *asides[:3], "Ingredients", *ingredients, "Directions", *steps, *asides[3:], more],
        [name, "Ingredients", "Directions"],
        language=language,
        kinds={kind: 0.97, "other": 0.03},
        declared=(kind,),
        fields={"data": {"ingredients": ingredients}} if kind == "recipe" else {},
    )


def dishes(count, *names, **options):
    return [dish(name, number, **options) for name in names or DISHES for number in range(count)]


def stored(pages):
    return [ScoredPage(p.url, p.title, Score(0.0, features=page_features(p))) for p in pages]


def judge(pages, topic, labels=None, **options):
    return AdaptiveScorer(topic, **options).judge(stored(pages), labels or {})


def results(pages, topic, labels=None, **options):
    verdicts = judge(pages, topic, labels, **options).verdicts
    return {verdict.url for verdict in verdicts if verdict.relevant}


def urls(pages):
    return {page.url for page in pages}
