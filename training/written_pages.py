"""Pages that the real data lacks: logins, errors and the like, and small plain pages of each kind.

Each is made from a template and one real page, which lends its words and sometimes its site's
menus and markup. It stays in that page's fold.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from html import escape
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from genrecrawl.page.document import Document
from genrecrawl.page.kinds.names import JUNK, OTHER

TEMPLATES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["page"]
_PLAIN = (
    "<title>$title</title>{<nav>$menu</nav>|<header>$menu</header>|<div>$menu</div>|}"
    "{<main>$content</main>|<article>$content</article>|<div>$content</div>|$content}"
    "{<footer>© $site. Privacy. Terms. Contact.</footer>|}"
)
_PARTS = {
    "menu": '<a href="/">Home</a> <a href="/a">$word</a> <a href="/b">{About|Shop|Log in}</a>',
    "teasers": '{[[<article><h2><a href="/a">$other</a></h2><p>$date</p><p>$sentence…</p>'
    "</article>]]"
    '|[[<div><h3><a href="/a">$other</a></h3><p>$sentence</p><a href="/a">Read more</a></div>]]}',
    "cards": '<ul>{[[<li><img><a href="/p">$word $word</a> $price</li>]]|[[<li><img><h3>'
    '<a href="/p">$word $word</a></h3><p>$price</p><button>Add to cart</button></li>]]}</ul>',
    "price": "{$$number.99|£$number|$number,90 €}",
    "date": "{12 March 2021|March 3, 2024|2019-07-21|04.11.2023}",
}
_CHOICE = re.compile(r"\{([^{}]*)\}")
_REPEAT = re.compile(r"\[\[(.*?)\]\]", re.DOTALL)
_FIELD = re.compile(r"\$([a-z_]+)")
_ON_ANY_SITE = (*JUNK, OTHER, "legal", "job", "event")
_HOME_LIKE = ("listing", "collection")


def written_pages(real: Document, row: Mapping[str, Any]) -> Iterator[tuple[str, Document]]:
    """The kinds and pages made from one real page, the same every time."""
    random = Random(real.url)
    writer = _Writer(real, row["truth"], random)
    if not writer.paragraphs:
        return
    is_common = row["kind"] in ("article", "recipe")
    if random.random() < (0.3 if is_common else 0.7):
        template = random.choice([page for page in TEMPLATES if page["kind"] in _ON_ANY_SITE])
        yield template["kind"], writer.write(template, in_site=random.random() < 0.6)
    if row["kind"] in _HOME_LIKE and random.random() < 0.3:
        yield "home", writer.as_front_page()
    if row["kind"] == "recipe" and not {"ingredients", "instructions"} <= row["truth"].keys():
        return
    for template in TEMPLATES:
        if template["kind"] == row["kind"] != OTHER and random.random() < (
            0.3 if is_common else 0.6
        ):
            yield row["kind"], writer.write(template, in_site=False)


class _Writer:
    def __init__(self, real: Document, truth: Mapping[str, Any], random: Random) -> None:
        self._real, self._truth, self._random = real, truth, random
        self._address = urlsplit(real.url)
        self._site = (self._address.hostname or "").removeprefix("www.").split(".")[0].title()
        lines = (truth.get("main_text") or real.text).splitlines()
        self.paragraphs = [_inert(line[:900]) for line in lines if len(line) > 90]
        self._words = re.findall(r"[^\W\d]{3,}", " ".join(self.paragraphs)) or ["thing"]

    def write(self, template: Mapping[str, str], *, in_site: bool) -> Document:
        own_name = _inert(self._truth.get("title") or self._real.title)
        name = self._expand(template.get("name", own_name))
        slug = "-".join(re.findall(r"\w+", name.lower())[:5])
        paths = "{$path|$path|$slug|$slug.html|$word/$slug|$number|p/$number|$word|}"
        path = self._expand(template.get("path", paths), slug=slug)
        title = self._expand(f"{name}{{| - $site| $bar $site}}", bar="|")
        heading = self._expand(
            f"{{<h1>{name}</h1>|<h1>{name}</h1>|<h1>{name}</h1>|<h2>{name}</h2>}}"
        )
        content = heading + self._expand(template["body"])
        if in_site:
            return self._page(path, self._in_site(title, content))
        return self._page(path, self._expand(_PLAIN, title=title, content=content))

    def as_front_page(self) -> Document:
        title = self._expand("{$site|Home - $site|$site - $other}")
        return self._page("", self._in_site(title, None))

    def _page(self, path: str, markup: str) -> Document:
        return Document(f"http://{self._address.netloc}/{path}", markup.encode(), {})

    def _in_site(self, title: str, content: str | None) -> str:
        """The real page without its metadata, and with any content in place of its own."""
        tree = self._real.tree
        if content:
            headers = [node for node in tree.css("header, footer") if not node.css_first("h1")]
            frame = "".join(node.html or "" for node in headers[:3])
            names = [node.attrs.get("class") or "" for node in tree.css("body > div, main")[:3]]
            classes = escape(" ".join(names))
            return f'<title>{title}</title><div class="{classes}">{content}</div>{frame}'
        tree = LexborHTMLParser(tree.html or "")
        tree.strip_tags(["script", "style", "meta", "title"])
        return f"<title>{title}</title>{tree.html}"

    def _expand(self, text: str, **given: str) -> str:
        random = self._random
        text = _REPEAT.sub(lambda found: found[1] * random.choice((3, 4, 6, 10, 20)), text)
        while (chosen := _CHOICE.sub(lambda m: random.choice(m[1].split("|")), text)) != text:
            text = chosen
        return _FIELD.sub(lambda found: given.get(found[1]) or self._field(found[1]), text)

    def _field(self, name: str) -> str:
        if name in _PARTS:
            return self._expand(_PARTS[name])
        random, truth = self._random, self._truth
        fields: dict[str, Callable[[], str]] = {
            "site": lambda: self._site,
            "path": lambda: self._address.path[1:],
            "slug": lambda: "page",
            "number": lambda: str(random.randint(2, 300)),
            "word": lambda: random.choice(self._words).lower(),
            "other": lambda: " ".join(self._field("sentence").split()[: random.randint(2, 9)]),
            "sentence": lambda: random.choice(self.paragraphs).partition(". ")[0][:200],
            "paragraph": lambda: random.choice(self.paragraphs),
            "paragraphs": lambda: _each("p", self.paragraphs[: random.choice((1, 2, 3, 5, 9))]),
            "ingredients": lambda: _each("li", _lines(truth["ingredients"])[:8]),
            "ingredient_line": lambda: ", ".join(_lines(truth["ingredients"])[:8]),
            "steps": lambda: _each("li", _lines(truth["instructions"])[: random.randint(2, 6)]),
            "step_line": lambda: " ".join(_lines(truth["instructions"])[:2]),
        }
        return fields[name]()


def _lines(value: str | list[str]) -> list[str]:
    return list(map(_inert, value.splitlines() if isinstance(value, str) else value))


def _each(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def _inert(text: str) -> str:
    """Text that is neither markup nor a template."""
    return re.sub(r"[{}|$\[\]<>]", " ", text)
