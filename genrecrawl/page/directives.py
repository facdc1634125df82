"""What a page asks of its reader, in a meta tag or a header: robots rules and refreshes."""

import re
from collections.abc import Iterable

from genrecrawl.limits import MAX_REFRESH_SECONDS
from genrecrawl.page.links import link_target
from genrecrawl.text.urls import normalise, resolve

ROBOT_NAME = "genrecrawl"

_RULE_WITH_VALUE = re.compile(
    r"max-(?:snippet|(?:image|video)-preview)\s*+:\s*+(?:-?\d+|none|standard|large)?"
    r"|unavailable_after\s*+:"
)
_ADDRESSEE = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(\d{0,9})(?:\.[\d.]*+)?(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?+(.+)",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_HEADER_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_RELATIONS = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)|([\w-]+))')


def robots_rules(values: Iterable[str]) -> set[str]:
    """The rules addressed to all robots or to ours. A line holds one tag's or header's value."""
    rules: set[str] = set()
    for line in "\n".join(values).lower().splitlines():
        addressed = True
        # "max-image-preview: none" is not "none", and sites leave out the comma after it.
        for part in _RULE_WITH_VALUE.sub(",", line).split(","):
            named = _ADDRESSEE.match(part)
            if named and named[1] not in ("noindex", "nofollow"):
                addressed, part = named[1] in (ROBOT_NAME, "robots", "all"), named[2]
            if addressed:
                rules.update(re.findall(r"[a-z]+", part))
    return rules | {"noindex", "nofollow"} if "none" in rules else rules


def header_links(header: str, relation: str) -> list[str]:
    """The addresses that a Link header (RFC 8288) gives for a relation, such as "canonical"."""
    return [
        href
        for href, parameters in _HEADER_LINK.findall(header)
        if (named := _RELATIONS.search(parameters.lower()))
        and relation in (named[1] or named[2] or "").split()
    ]


def refresh_href(content: str) -> str:
    """The address in a refresh such as `5; url='next.html'`, or "" if it names none."""
    refresh = _REFRESH.match(content)
    href = refresh[2].strip() if refresh else ""
    return href[1:].partition(href[0])[0] if href.startswith(("'", '"')) else href


def refresh_target(
    content: str, address: str, base: str | None = None, max_wait: int = MAX_REFRESH_SECONDS
) -> str | None:
    """Where a refresh leads, if that is another page and the wait is at most `max_wait`."""
    refresh = _REFRESH.match(content)
    if refresh is None or int(refresh[1] or 0) > max_wait:
        return None
    target = resolve(href, base or address) if (href := refresh_href(content)) else None
    return (
        target if target and link_target(target, None) not in (None, normalise(address)) else None
    )
