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
        assert response.status_code == 200, response.text[-6000:]
        return Selector(response.text)

    def text(self, path, selector, **query):
        return " ".join(
            "".join(self.page(path, **query).css(f"{selector} ::text").getall()).split()
        )

    def listed(self, run="dinners", **query):
        return self.page(f"runs/{run}/results", **query).css("#list tr::attr(data-row)").getall()

    def answer(self, word, url=BEST, headers=OWN):
        return self.post("answer", headers, answer=word, url=url)
