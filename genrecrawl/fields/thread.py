"""The posts of a forum thread."""

import re
from collections import defaultdict
from itertools import accumulate

from genrecrawl.fields.data import Post, Thread
from genrecrawl.fields.dates import read_date
from genrecrawl.fields.items import MOST_VALUES, Item
from genrecrawl.fields.sources import Sources
from genrecrawl.fields.text import lines_of, names_of
from genrecrawl.page.boilerplate import Mark
from genrecrawl.page.layout import Box

_TYPES = ("discussionforumposting", "socialmediaposting", "question", "answer", "comment")
_POST = re.compile(r"post|message|comment|reply|answer|msg|beitrag")
_BODY = re.compile(r"body|content|te?xt|prose|cooked|markdown|message_?$|^post$")
_NO_BODY = re.compile(
    r"sig|user|author|head|foot|title|meta|info|quote|form|editor|list|excerpt|option|cookie"
)
_AUTHOR = (
    ":is([itemprop=author],[class*=username i],[class*=user-name i],[class*=author i],"
    '[class*=creator i],[class*=user-details],a[class*=user i],a[href*="member"],a[href*="/user"],'
    'a[href*="/u/"],a[href*="profile"])'
)
_NUMBER = re.compile(r"(?<=[a-z_-])\d{3,}")
_LONGEST_NAME, _SHORTEST_PROSE = 40, 40


def read_thread(page: Sources, headline: int | None) -> Thread:
    """Markup often declares only the first post, so the page's own count where they are more."""
    return Thread(posts=max(_declared_posts(page), _shown_posts(page), key=len) or None)


def _declared_posts(page: Sources) -> list[Post]:
    posts: dict[str, Post] = {}
    for item in list(page.items(*_TYPES))[:MOST_VALUES]:
        if text := item.passage("text", "articlebody"):
            posts.setdefault("".join(text.split())[:200], _declared_post(item, text))
    return list(posts.values())


def _declared_post(item: Item, text: str) -> Post:
    day = read_date(item.text("datepublished", "datecreated"))
    return Post(author=item.text("author", "creator"), published=day, text=text)


def _shown_posts(page: Sources) -> list[Post]:
    bodies = _bodies(page)[:MOST_VALUES]
    posts: list[Post] = []
    for at, body in enumerate(bodies):
        earliest = bodies[at - 1].end if at else 0
        latest = bodies[at + 1].start if at + 1 < len(bodies) else len(page.blocks)
        whole = body  # with the author's name and the date
        for box in page.boxes_around(body.start, 30):
            if (
                box.start < earliest
                or box.end > latest
                or box.end - box.start > body.end - body.start + 60
            ):
                break
            whole = box
        text = "\n".join(page.written(body.start, body.end))
        post = Post(author=_author(whole), published=_day(page, whole, body), text=text)
        # The first post may stand twice, once for small screens.
        if posts and posts[-1]["text"][:200] == text[:200] and len(text) > _SHORTEST_PROSE:
            posts.pop()
        posts.append(post)
    return posts


def _bodies(page: Sources) -> list[Box]:
    """Of the classes that hold most of the prose, the one with the least beside it."""
    by_name: dict[str, list[Box]] = defaultdict(list)
    for box in page.layout.boxes[1:]:
        for name in _NUMBER.sub("", names_of(box.node)).split()[:20]:
            boxes = by_name[name]
            if not boxes or boxes[-1].end <= box.start:
                boxes.append(box)
    is_notice = page.document.marks.has(Mark.NOTICE)
    lengths = (
        len(text) - linked for text, linked in zip(page.blocks, page.layout.linked, strict=False)
    )
    prose = [
        0,
        *accumulate(
            n * (n > _SHORTEST_PROSE and not skip)
            for n, skip in zip(lengths, is_notice.tolist(), strict=False)
        ),
    ]
    sized = [
        (sum(prose[box.end] - prose[box.start] for box in boxes), boxes, name)
        for name, boxes in by_name.items()
        if (_POST.search(name) or (boxes[1:] and _BODY.search(name))) and not _NO_BODY.search(name)
    ]
    most = max((size for size, _, _ in sized), default=0)
    repeated = [found for found in sized if found[1][1:] and found[0] > 0.4 * most]

    def purity(candidate: tuple[int, list[Box], str]) -> float:
        size, boxes, name = candidate
        is_body = _POST.search(name) and _BODY.search(name)
        return size**2 * (1.5 if is_body else 1) / sum(box.end - box.start for box in boxes)

    good = repeated or [found for found in sized if found[0] > 0.6 * most]
    return max(good, key=purity)[1] if good else []


def _author(post: Box) -> str | None:
    if name := post.node.attributes.get("data-author"):
        return " ".join(name.split())
    for node in post.node.css(_AUTHOR)[:8]:
        if node.mem_id != post.node.mem_id and "avatar" not in names_of(node):
            for line in lines_of(node.css_first("a") or node)[:1]:
                if 1 < len(line) <= _LONGEST_NAME and not read_date(line, True):
                    return line
    return None


def _day(page: Sources, post: Box, body: Box) -> str | None:
    stamps = (time.attrs.sget("datetime") for time in post.node.css("time[datetime]")[:1])
    around = [*range(post.start, body.start)[::-1], *range(body.end, post.end)]
    texts = [*stamps, *map(page.spaced, around)]
    days = (read_date(text, page.day_first) for text in texts if not text.startswith("Join"))
    return next(filter(None, days), None)
