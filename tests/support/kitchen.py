"""Sixty recipes on three hosts, in two languages, and a few other pages."""

from genrecrawl.want.topic import Topic
from tests.support.sites import html

TOPIC = Topic(
    "dinners", ("recipe", "ingredients", "oven", "salt", "minutes", "serves"), ("chicken",)
)
CHOICES = {"method": "classic", "threshold": 0.2}
FRIED, SOUP = "http://a.example/0", "http://b.example/1"
BOATS = "http://boats.example/0"

_TITLES = {0: "Grandma's fried chicken", 1: "Chicken soup with fried bread", 2: "=1+1 chicken"}
_ENGLISH = "Put the pieces in a dish and leave them there until they are done, then eat at once."
_GERMAN = "Die Stücke in eine Form legen und dort lassen, bis sie gar sind, dann sofort essen. " * 4


def _recipe(n):
    filler = " ".join(f"{letter}{'x' * (n // 8)}{'y' * (n % 8)}" for letter in "bcdfghjklmnpqrst")
    text = f"A chicken recipe. Ingredients: salt. Serves two, 40 minutes in the oven. {filler}."
    ending = {3: "Sprinkle with za’atar and São Jorge cheese.", 4: "最后加入宫保鸡丁的酱汁。"}
    return html(
        f"{text}</p><p>{_GERMAN if n == 5 else _ENGLISH * 4} {ending.get(n, '')}",
        title=_TITLES.get(n, f"Chicken dish {n}"),
        head=f'<meta property="article:published_time" content="{2010 + n}-05-04">' * (n < 10),
    )


PAGES = {f"http://{'abc'[n % 3]}.example/{n}": _recipe(n) for n in range(60)} | {
    f"http://boats.example/{n}": html(f"Boat {n}a {n}b {n}c is for hire.", title=f"Boat {n}")
    for n in range(5)
}
