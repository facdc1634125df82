"""A made-up web of recipes on five subjects, with markup that tells their kind, and its search."""

import json
import random
from itertools import product
from urllib.parse import parse_qs, urlsplit

from genrecrawl.steering.policy import Hit
from genrecrawl.text.tokens import words
from tests.support.pages import read_page
from tests.support.sites import Reply

# For each subject: the dish, and two things that go into it.
DISHES = {
    "en": {
        "soup": "soup broth leeks",
        "sweet": "cheesecake chocolate vanilla",
        "fish": "salmon dill capers",
        "salad": "salad lettuce vinegar",
        "roast": "beef mustard thyme",
    },
    "de": {
        "soup": "Suppe Brühe Lauch",
        "sweet": "Torte Schokolade Vanille",
        "fish": "Lachs Dill Kapern",
        "salad": "Salat Gurke Essig",
        "roast": "Rindfleisch Senf Thymian",
    },
}
TEXTS = {
    "en": "{0} recipe|Ingredients|1 cup {1}|2 tablespoons {2}|1 pinch of {3}|Instructions|"
    "Stir the {1} and the {2} in a bowl, and cook them for {4} minutes.|Serve the {0} with {3}.",
    "de": "{0} Rezept|Zutaten|200 g {1}|2 EL {2}|1 Prise {3}|Zubereitung|"
    "{1} und {2} in einer Schüssel verrühren und {4} Minuten garen.|{0} mit {3} servieren.",
}
STAPLES = {"en": "salt pepper butter oil parsley", "de": "Salz Pfeffer Butter Öl Petersilie"}
PAGE = (
    '<html lang="{8}"><meta charset="utf-8"><title>{0}</title><script type="application/ld+json">'
    '{{"@type": "Recipe", "recipeIngredient": ["{2}", "{3}"]}}</script><main class="recipe">'
    '<h1>{0}</h1><h2>{1}</h2><ul class="ingredients"><li>{2}<li>{3}<li>{4}</ul><h2>{5}</h2>'
    '<ol class="instructions"><li>{6}<li>{7}</ol><p>{9}</main>'
)


class RecipeWeb:
    def __init__(self, language="en"):
        self.language, self.subjects, self.markup = language, list(DISHES[language]), {}
        chance = random.Random(0)
        for number, (copy, subject) in enumerate(product(range(6), self.subjects)):
            staple = chance.choice(STAPLES[language].split())
            text = TEXTS[language].format(*DISHES[language][subject].split(), staple, 10 + number)
            own_words = " ".join("".join(chance.choices("aeiklmnorst", k=7)) for _ in range(12))
            url = f"http://site{number}.example/{self.subjects.index(subject)}/{copy}"
            self.markup[url] = PAGE.format(*text.split("|"), language, own_words)
        headers = {"content-type": "text/html"}
        self.pages = {u: read_page(u, html.encode(), headers) for u, html in self.markup.items()}

    def about(self, subject):
        return {url for url in self.pages if f"/{self.subjects.index(subject)}/" in url}

    def results(self, text, page):
        found = {u: len({*words(text)} & {*words(p.text)}) for u, p in self.pages.items()}
        ranked = sorted(filter(found.get, found), key=found.get, reverse=True)
        return ranked[10 * page - 10 : 10 * page]

    def search_route(self, request):
        """SearXNG's interface."""
        parts = urlsplit(request.path)
        if parts.path != "/search":
            return Reply(status=404)
        asked = {name: values[0] for name, values in parse_qs(parts.query).items()}
        found = self.results(asked["q"], int(asked["pageno"]))
        return json.dumps({"results": [{"url": url} for url in found]})

    async def search(self, query):
        return [Hit(url) for url in self.results(*query)]

    async def fetch(self, urls, source, found_on):
        return [self.pages.get(url) for url in urls]
