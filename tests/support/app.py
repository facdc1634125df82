"""The app through Flask's test client."""

from parsel import Selector

from genrecrawl.app.server import create_app
from genrecrawl.app.workspace import Workspace
from tests.support.courses import BEST

OWN = {"Origin": "http://localhost"}


class Client:
    def __init__(self, folder, reviewed="", settings=()):
        self.workspace = Workspace(folder, settings, reviewed)
        self.http = create_app(self.workspace).test_client()
        self.root = f"/{self.workspace.token}/"

    def get(self, path="", headers=None, **query):
        options = {"query_string": query, "headers": headers, "follow_redirects": True}
        return self.http.get(self.root + path, **options)

    def post(self, path, headers=OWN, **form):
        return self.http.post(self.root + path, data=form, headers=headers)

    def page(self, path="", **query):
        response = self.get(path, **query)
        assert response.status_code == 200, Selector(response.text).css("#problem::text").get()
        return Selector(response.text)

    def text(self, path, selector, **query):
        return " ".join(
            "".join(self.page(path, **query).css(f"{selector} ::text").getall()).split()
        )

    def listed(self, run="dinners", **query):
        return self.page(f"runs/{run}/results", **query).css("#list tr::attr(data-row)").getall()

    def answer(self, word, url=BEST, headers=OWN):
        return self.post("answer", headers, answer=word, url=url)


def pan_page(name, price, weight, material):
    facts = {"Price": f"€{price}", "Weight": weight, "Material": material}
    rows = "".join(f"<tr><th>{key}<td>{value}" for key, value in facts.items() if value)
    text = f"Buy this {name} pan. " + " ".join(f"{name}{letter}" for letter in "abcdefghijklmnop")
    return f"<title>The {name} pan</title><h1>The {name} pan</h1><p>{text}<table>{rows}</table>"


PAN_FACTS = [
    ("frying", "42.00", "2.4 kg", "Cast iron"),
    ("pancake", "9.50", "900 g", "Aluminium"),
    ("copper", "120.00", "1.2 kg", "Copper"),
    ("grill", "19.00", "", "Enamelled iron"),
]
PANS = {f"http://shop.example/{facts[0]}": pan_page(*facts) for facts in PAN_FACTS}
