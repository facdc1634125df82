"""A small made-up web, served on loopback as a proxy so that its URLs outlive the port.

Bread recipes hide in it among other recipes and other writing about bread. Its shop stands apart.
"""

import json
import re
import threading
import tomllib
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from zlib import crc32

DEMO_HOSTS = frozenset(f"{name}.demo.example" for name in ("www", "oven", "pot", "gazette", "shop"))


class DemoWeb(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = demo_pages() | shop_pages()
        self.updated_pages = demo_pages(updated=True) | shop_pages(updated=True)
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: DemoWeb

    def do_GET(self) -> None:
        is_revisit = "If-None-Match" in self.headers
        pages = self.server.updated_pages if is_revisit else self.server.pages
        body = pages.get(self.path, "").encode()
        etag, status = f'"{crc32(body)}"', 200 if body else 404
        if body and self.headers.get("If-None-Match") == etag:
            body, status = b"", 304
        self.send_response(status)
        self.send_header("ETag", etag)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def demo_pages(updated: bool = False) -> dict[str, str]:
    """Each URL's body."""
    sites = _load("demo.toml")
    pages = {}
    homes = {f"http://{name}.demo.example/": site["title"] for name, site in sites.items()}
    for home, site in zip(homes, sites.values(), strict=True):
        entries = {home + path: entry for path, entry in site["pages"].items()}
        menu = _links({home: "Home", f"{home}shop": "Shop", f"{home}account": "Your account"})
        for url, entry in entries.items():
            article = _article(entry, updated)
            pages[url] = _page(f"{entry['title']} | {site['title']}", menu, article)
        listing = _links({url: entry["title"] for url, entry in entries.items()})
        front = f"<h1>{site['title']}</h1><p>{site['about']}</p>{listing}{_links(homes)}"
        pages[home] = _page(site["title"], menu, front)
        pages[f"{home}robots.txt"] = "User-agent: *\nDisallow: /account\n"
    return pages


def shop_pages(updated: bool = False) -> dict[str, str]:
    shop, home = _load("demo_shop.toml"), "http://shop.demo.example/"
    products = {f"{home}products/{path}": entry for path, entry in shop["products"].items()}
    menu = _links({home: "Home"})
    listing = _links({url: entry["name"] for url, entry in products.items()})
    front = f"<h1>{shop['title']}</h1><p>{shop['about']}</p>{listing}"
    return {home: _page(shop["title"], menu, front)} | {
        url: _page(f"{entry['name']} | {shop['title']}", menu, _product(entry, updated))
        for url, entry in products.items()
    }


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files("genrecrawl").joinpath("data", name).read_text("utf-8"))


def _product(entry: dict[str, Any], updated: bool) -> str:
    price = entry.get("sale", entry["price"]) if updated else entry["price"]
    declared = {
        "@type": "Product",
        "name": entry["name"],
        "brand": entry["brand"],
        "offers": {"@type": "Offer", "price": price, "priceCurrency": "EUR"},
        "aggregateRating": {"@type": "AggregateRating", "ratingValue": entry["rating"]},
    }
    facts = "".join(f"<tr><th>{name}<td>{value}" for name, value in entry["facts"].items())
    return (
        f'<script type="application/ld+json">{json.dumps(declared)}</script>'
        f"<h1>{escape(entry['name'])}</h1><p>Price: €{price:.2f}</p><button>Add to cart</button>"
        f"<p>{escape(entry['text'])}</p><table>{facts}</table>"
    )


def _article(entry: dict[str, Any], updated: bool) -> str:
    markup = f"<h1>{escape(entry['title'])}</h1>"
    if day := entry.get("published"):
        markup += f'<p>Published <time datetime="{day}">{day.day} {day:%B %Y}</time></p>'
    markup += f"<p>{escape(entry['text'])}</p>"
    if updated and "update" in entry:
        markup += f"<p>{escape(entry['update'])}</p>"
    if "ingredients" in entry:
        ingredients = _items(entry["ingredients"].split(", "))
        steps = _items(re.split(r"(?<=\.) ", entry["method"]))
        markup += f"<p>Servings: {entry['servings']}</p><p>Total time: {entry['time']}</p>"
        markup += f"<h2>Ingredients</h2><ul>{ingredients}</ul><h2>Method</h2><ol>{steps}</ol>"
    return markup


def _items(texts: list[str]) -> str:
    return "".join(f"<li>{escape(text)}</li>" for text in texts)


def _links(titles: dict[str, str]) -> str:
    items = (f'<li><a href="{url}">{escape(title)}</a></li>' for url, title in titles.items())
    return f"<ul>{''.join(items)}</ul>"


def _page(title: str, menu: str, main: str) -> str:
    return f"<!doctype html><title>{escape(title)}</title><nav>{menu}</nav><main>{main}</main>"
