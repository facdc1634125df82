"""A generated food and travel blog, laid out as WordPress does it. Bread recipes are wanted.

`python -m benchmarks.blog_site` serves it as a loopback proxy, and prints the proxy's address.

Its pages are posts and their listings: the front page's, and those of each category, tag, author
and month. Comment replies, sort orders, filters and German twins come on top. Half of the wanted
posts have no term of the topic in their title or URL, a quarter have no tag of their subject, and
as many other posts mention bread in their title. Listings and related posts know nothing of what
is wanted.
"""

import json
import random
import re
import threading
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from genrecrawl.want.topic import Topic

ORIGIN = "http://kitchen.example"
TOPIC = Topic(
    "bread-recipes",
    content=("bread", "loaf", "sourdough", "yeast", "dough", "knead", "baguette"),
    kind=("recipe",),
)
PERMALINKS = {
    "dated": "/{date:%Y/%m}/{slug}/",
    "folders": "/{folder}/{slug}/",
    "numbers": "/?p={number}",
}
PER_PAGE, PER_FEED, PER_SITEMAP = 10, 25, 2000
_PAGES_A_POST = 1.7  # the post, and a tenth of a page in each of its seven listings


class Subject(NamedTuple):
    category: str
    names: list[str]
    tags: list[str]
    words: list[str]


def _subject(category: str, *lists: str) -> Subject:
    return Subject(category, *(listed.split(", ") for listed in lists))


_BREAD = _subject(
    "baking",
    "bread, rye bread, sourdough, loaf, baguette",
    "bread, sourdough, slow-rise, oven-projects",
    "bread flour, yeast, dough, sourdough starter, water, rye, loaf, bread",
)
_OTHER_BREADS = ["challah", "focaccia", "bannock", "ciabatta", "brioche", "pumpernickel"]
_RECIPES = [
    _subject(*lists.split(" | "))
    for lists in [
        "baking | cake, brownies, tart | cake, oven-projects | sugar, eggs, cocoa, vanilla, flour",
        "baking | cookies, muffins, pie | cookies, fruit | butter, oats, apples, cinnamon, flour",
        "dinner | chicken, wings, curry | chicken, spicy | chicken, paprika, garlic, rice, lime",
        "dinner | pasta, lasagna, risotto | pasta, italian | tomatoes, basil, parmesan, olives",
        "dinner | salmon, prawns, fish stew | fish, grill | salmon, dill, lemon, capers, fennel",
        "lunch | soup, chowder, broth | soup, one-pot | stock, carrots, leeks, lentils, thyme",
        "lunch | salad, slaw, bowl | salad, no-cook | lettuce, cucumber, feta, vinegar, mint",
        "drinks | lemonade, smoothie, punch | drinks, fruit | ice, berries, ginger, honey, soda",
    ]
]
_ARTICLES = [
    _subject(*lists.split(" | "))
    for lists in [
        "travel | markets, road trip, city break | travel, europe | train, hotel, museum, harbour",
        "garden | seedlings, raised beds, compost | garden, herbs | soil, shade, frost, roots",
        "reviews | knives, mixers, pans | gear, gifts | handle, price, steel, warranty, motor",
        "life | reading list, diary, house move | family, books | morning, friends, school, novel",
    ]
]
_TAGS = "easy weekend budget summer winter autumn spring holidays kids quick classic favourites"
_AUTHORS = ("editor", "kitchen-team", "guest", "admin")
_MOODS = "easy rustic simple golden quick classic best cosy favourite little proper perfect"
_TIMES = "sunday monday winter summer harvest holiday midnight birthday picnic weekend rainy-day"
_VAGUE = "treat favourite tradition experiment classic surprise staple ritual discovery standby"
_DECOYS = ("with bread crumbs", "to go with bread", "without bread", "after a sourdough class")
_OPENINGS = "We found that,Last year,In the end,My neighbour says that,Most days,Oddly enough"
_LINKS = "goes well with,matters more than,can wait for,is better without,reminds us of,needs"
_STEPS = "Stir in the,Add the,Mix the,Warm the,Fold in the,Weigh the,Season the"
_PLATFORMS = ("www.facebook.com", "www.instagram.com", "www.pinterest.com", "www.youtube.com")
_SHARING = ("www.facebook.com/sharer.php?u", "www.pinterest.com/pin/create/button/?url")
_PLAIN_PAGES = ("about", "contact", "privacy-policy", "my-account", "cart", "wp-login.php")
_PAGE_NUMBER = re.compile(r"(.*/)page/(\d+)/")


class Post(NamedTuple):
    number: int
    path: str
    title: str
    subject: Subject
    date: datetime
    listings: list[str]  # their paths: the category, the author, the month, then the tags


class Response(NamedTuple):
    status: int
    content_type: str
    body: bytes


class BlogSite:
    """`wanted` holds the URLs of the bread recipes, and `requests` those asked for so far."""

    def __init__(
        self,
        pages: int = 20_000,
        wanted: int = 200,
        *,
        permalinks: str = "dated",
        sitemap: bool = True,
        feeds: bool = True,
        seed: int = 1,
    ) -> None:
        self.wanted: set[str] = set()
        self.requests: list[str] = []
        self.posts: dict[str, Post] = {}  # by path, the oldest first
        self._listings: dict[str, list[Post]] = defaultdict(list)
        self._permalink, self._has_sitemap, self._has_feeds = PERMALINKS[permalinks], sitemap, feeds
        self._rng = random.Random(seed)
        count = round(pages / _PAGES_A_POST)
        self._decoy_share = wanted / count
        self._rare_tags = [f"{a}-{b}" for a in _MOODS.split() for b in _TIMES.split()]
        self._rare_tags = self._rare_tags[: count // 80 + 1]
        start, span = datetime(2015, 1, 1, tzinfo=UTC), timedelta(days=3650)
        chosen = set(self._rng.sample(range(count), wanted))
        for number in range(count):
            self._add(number in chosen, start + span * (number / count))

    def publish(self, wanted: int, others: int = 0) -> list[str]:
        """Add posts of this moment, in random order. Gives the URLs of the wanted ones."""
        order = self._rng.sample([True] * wanted + [False] * others, wanted + others)
        urls = [self._add(is_wanted, datetime.now(UTC)) for is_wanted in order]
        return [url for url in urls if url in self.wanted]

    def respond(self, url: str) -> Response:
        self.requests.append(url)
        target = url.removeprefix(ORIGIN)
        if target == "/robots.txt":
            sitemap = f"Sitemap: {ORIGIN}/sitemap.xml\n" * self._has_sitemap
            rules = f"User-agent: *\nDisallow: /wp-admin/\n{sitemap}"
            return Response(200, "text/plain", rules.encode())
        if xml := self._sitemap(target) or self._feed(target):
            return Response(200, "application/xml", f'<?xml version="1.0"?>{xml}'.encode())
        html = self._page(target)
        return Response(200 if html else 404, "text/html; charset=utf-8", (html or "").encode())

    @contextmanager
    def served(self) -> Iterator[str]:
        """The address of a loopback proxy, which answers 404 for other hosts."""
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            wbufsize = -1  # one write a response

            def do_GET(self) -> None:
                status, content_type, body = respond(self.path)
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()

    def _add(self, is_wanted: bool, date: datetime) -> str:
        rng, number = self._rng, len(self.posts) + 1
        subject = _BREAD if is_wanted else rng.choice(rng.choice([_RECIPES, _ARTICLES]))
        luck, name = rng.random(), rng.choice(subject.names)
        if luck < 0.3:
            name = rng.choice(_VAGUE.split())
        elif luck < 0.5 and is_wanted:
            name = rng.choice(_OTHER_BREADS)
        if not is_wanted and rng.random() < self._decoy_share:
            name += f" {rng.choice(_DECOYS)}"
        title = f"{rng.choice(_MOODS.split())} {rng.choice(_TIMES.split())} {name}".capitalize()
        slug = title.lower().replace(" ", "-")
        folder = "blog" if subject in _ARTICLES else "recipes"
        path, copies = "", 0
        while not path or path in self.posts:
            copies += 1
            unique = f"{slug}-{copies}" if copies > 1 else slug
            path = self._permalink.format(date=date, slug=unique, folder=folder, number=number)
        first_tag = rng.choice(subject.tags if rng.random() < 0.75 else self._rare_tags)
        tags = dict.fromkeys([first_tag, rng.choice(_TAGS.split()), rng.choice(self._rare_tags)])
        listings = [
            f"/category/{subject.category if rng.random() < 0.85 else 'uncategorized'}/",
            f"/author/{rng.choice(_AUTHORS)}/",
            f"/{date:%Y/%m}/",
            *(f"/tag/{tag}/" for tag in tags),
        ]
        self.posts[path] = post = Post(number, path, title, subject, date, listings)
        for listing in "/", *listings:
            self._listings[listing].append(post)
        if is_wanted:
            self.wanted.add(ORIGIN + path)
        return ORIGIN + path

    def _page(self, target: str) -> str | None:
        if target.startswith("/de/"):
            post = self.posts.get(re.split("[?&]replytocom", target[3:])[0])
            text = "<p>Diese Seite wird gerade übersetzt. Bitte schauen Sie später wieder vorbei."
            return self._frame("/", post.title if post else "Übersicht", text, language="de")
        if post := self.posts.get(re.split("[?&]replytocom", target)[0]):
            return self._post(post)
        path, _, query = target.partition("?")
        if path.strip("/") in _PLAIN_PAGES:
            name = path.strip("/").replace("-", " ").capitalize()
            return self._frame(path, name, f"<p>{name}: write to the kitchen for details.</p>")
        paged = _PAGE_NUMBER.fullmatch(path)
        first, number = (paged[1], int(paged[2])) if paged else (path, 1)
        return self._listing(first, number, query) if first in self._listings else None

    def _post(self, post: Post) -> str:
        rng, words = random.Random(post.number), post.subject.words
        url, is_recipe = ORIGIN + post.path, post.subject not in _ARTICLES
        body = f"<p>{self._excerpt(post)}</p>"
        body += "".join(f"<p>{_prose(rng, words, 4)}</p>" for _ in range(2 if is_recipe else 7))
        data: dict[str, object] = {"@type": "BlogPosting", "datePublished": post.date.isoformat()}
        if is_recipe:
            amounts = [f"{rng.randint(1, 9)} tbsp {word}" for word in ["salt", *words[:5]]]
            steps = [
                f"{rng.choice(_STEPS.split(','))} {word} and cook for {rng.randint(2, 50)} minutes."
                for word in words[:4]
            ] + ["Knead the dough, let the loaf rise and bake the bread."] * (words is _BREAD.words)
            data |= {"@type": "Recipe", "recipeIngredient": amounts, "recipeInstructions": steps}
            body += (
                f'<div class="recipe"><p>Prep time: 20 minutes. Servings: {rng.randint(2, 8)}</p>'
                f"<h2>Ingredients</h2><ul><li>{'<li>'.join(amounts)}</ul>"
                f"<h2>Instructions</h2><ol><li>{'<li>'.join(steps)}</ol></div>"
            )
        related = [rng.choice(self._older(rng.choice(post.listings[3:]), post)) for _ in range(3)]
        neighbours = self._listings["/"][max(0, post.number - 2) : post.number + 1]
        reply = f"{post.path}{'&' if '?' in post.path else '?'}replytocom={post.number}"
        main = (
            f'<script type="application/ld+json">{json.dumps(data | {"name": post.title})}</script>'
            f'<article class="post"><time datetime="{post.date.isoformat()}">{post.date:%d %B %Y}'
            f'</time><div class="entry-content">{body}</div><footer>{_listing_links(post.listings)}'
            + "".join(_link(f"http://{button}={url}", "Share") for button in _SHARING)
            + f'</footer></article><div class="related">Related: {_post_links(related)}</div>'
            f'<nav class="post-navigation">{_post_links(neighbours)}</nav>'
            + f'<div id="comments"><p>Lovely, thank you!</p>{_link(reply, "Reply")}</div>'
            * (post.number % 3 == 0)
        )
        return self._frame(post.path, post.title, main)

    def _older(self, listing: str, post: Post) -> Sequence[Post]:
        """So that a post stays the same when others are published."""
        posts = self._listings[listing]
        return posts[: bisect(posts, post.number, key=lambda other: other.number)]

    def _excerpt(self, post: Post) -> str:
        return _prose(random.Random(-post.number), post.subject.words, 1)

    def _listing(self, first: str, number: int, query: str) -> str | None:
        posts = self._listings[first][::-1]
        if query:
            posts = sorted(posts, key=lambda post: post.title, reverse="title" not in query)
        last = -(-len(posts) // PER_PAGE)
        if not 1 <= number <= last:
            return None
        main = "".join(
            f"<article><header><h2>{_link(post.path, post.title)}</h2></header>"
            f"<p>{self._excerpt(post)} {_link(post.path, 'Read more')}</p>"
            f"<footer>{_listing_links(post.listings[:3])}</footer></article>"
            for post in posts[(number - 1) * PER_PAGE : number * PER_PAGE]
        )

        def page(other: int) -> str:
            return first + f"page/{other}/" * (other > 1) + f"?{query}" * bool(query)

        near = sorted({1, last, *range(max(1, number - 2), min(last, number + 2) + 1)} - {number})
        main += '<nav class="pagination">' + "".join(_link(page(n), str(n)) for n in near)
        main += _link(page(number + 1), "Next") * (number < last) + "</nav>"
        if first.startswith("/category/"):
            main += _link(f"{first}?orderby=title", "A to Z")
            main += _link(f"{first}?filter_time=30", "Under 30 minutes")
        title = _name(first) + f", page {number}" * (number > 1)
        return self._frame(first + f"page/{number}/" * (number > 1), title, main, feed=first)

    def _frame(
        self, path: str, title: str, main: str, language: str = "en", feed: str = "/"
    ) -> str:
        categories = [name for name in self._listings if name.startswith("/category/")]
        months = [name for name in self._listings if name[1:2].isdigit()][-12:]
        feeds = "".join(
            f'<link rel="alternate" type="application/rss+xml" href="{listing}feed/">'
            for listing in dict.fromkeys(["/", feed])
            if self._has_feeds
        )
        is_translated = path == "/" or (path in self.posts and self.posts[path].number % 10 == 0)
        twin = _link(f"/de{path}", "Deutsch") * is_translated
        return (
            f'<!doctype html><html lang="{language}"><head><title>{title} - Kitchen</title>{feeds}'
            f"</head><body><header><nav>{_link('/', 'Home')}{_listing_links(categories)}{twin}"
            f"</nav></header><main><h1>{title}</h1>{main}</main><aside><h3>Recent posts</h3>"
            f"{_post_links(self._listings['/'][-5:])}<h3>Archives</h3>{_listing_links(months)}"
            f"{_listing_links([f'/tag/{tag}/' for tag in _TAGS.split()])}</aside><footer>"
            + "".join(_link(f"/{page}" + "/" * ("." not in page), page) for page in _PLAIN_PAGES)
            + "".join(_link(f"http://{host}/kitchen", host[4:-4]) for host in _PLATFORMS)
            + "</footer></body></html>"
        )

    def _sitemap(self, target: str) -> str | None:
        """An index, with files of posts, oldest first, and one of categories and tags."""
        if not self._has_sitemap or not target.endswith(".xml"):
            return None
        posts = self._listings["/"]
        files = {
            f"/post-sitemap{start // PER_SITEMAP + 1}.xml": [
                (post.path, post.date) for post in posts[start : start + PER_SITEMAP]
            ]
            for start in range(0, len(posts), PER_SITEMAP)
        }
        files["/taxonomy-sitemap.xml"] = [
            (path, listed[-1].date)
            for path, listed in self._listings.items()
            if path.startswith(("/tag/", "/category/"))
        ]
        if target == "/sitemap.xml":
            dates = [(path, max(date for _, date in listed)) for path, listed in files.items()]
            return _sitemap_xml("sitemapindex", "sitemap", dates)
        return _sitemap_xml("urlset", "url", files[target]) if target in files else None

    def _feed(self, target: str) -> str | None:
        listing = target.removesuffix("feed/")
        if not self._has_feeds or listing == target or listing not in self._listings:
            return None
        items = "".join(
            f"<item><title>{post.title}</title><link>{ORIGIN}{post.path}</link>"
            f"<pubDate>{format_datetime(post.date)}</pubDate>"
            f"<description>{self._excerpt(post)}</description></item>"
            for post in self._listings[listing][: -PER_FEED - 1 : -1]
        )
        return f'<rss version="2.0"><channel><title>Kitchen</title>{items}</channel></rss>'


def _sitemap_xml(root: str, tag: str, entries: Sequence[tuple[str, datetime]]) -> str:
    listed = "".join(
        f"<{tag}><loc>{ORIGIN}{path}</loc><lastmod>{date.isoformat(timespec='seconds')}</lastmod>"
        f"</{tag}>"
        for path, date in entries
    )
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{root}>'


def _prose(rng: random.Random, words: Sequence[str], sentences: int) -> str:
    return " ".join(
        f"{rng.choice(_OPENINGS.split(','))} the {rng.choice(_MOODS.split())} {rng.choice(words)} "
        f"{rng.choice(_LINKS.split(','))} a {rng.choice(_TIMES.split())} "
        f"{rng.choice(_VAGUE.split())}."
        for _ in range(sentences)
    )


def _link(href: str, anchor: str) -> str:
    return f'<a href="{href}">{anchor}</a> '


def _post_links(posts: Sequence[Post]) -> str:
    return "".join(_link(post.path, post.title) for post in posts)


def _listing_links(paths: Sequence[str]) -> str:
    return "".join(_link(path, _name(path)) for path in paths)


@cache
def _name(listing: str) -> str:
    if listing[1:2].isdigit():
        return f"{datetime.strptime(listing, '/%Y/%m/'):%B %Y}"
    return listing.split("/")[-2].replace("-", " ").capitalize() or "Latest posts"


if __name__ == "__main__":
    with BlogSite().served() as address:
        print(address, flush=True)
        threading.Event().wait()
