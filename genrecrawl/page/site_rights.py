"""What a site reserves against mining and training, in its robots.txt and its tdmrep.json."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from genrecrawl.page.charsets import decode
from genrecrawl.page.directives import ROBOT_NAME
from genrecrawl.page.robots import MAX_ROBOTS_BYTES, robots_lines
from genrecrawl.text.urls import origin_of

ROBOTS_PATH = "/robots.txt"
TDMREP_PATH = "/.well-known/tdmrep.json"
# Those that gather text to train on. Search crawlers, and agents that fetch for a user, do not.
TRAINING_CRAWLERS = (
    *("AI2Bot", "anthropic-ai", "Applebot-Extended", "Bytespider", "CCBot", "ClaudeBot"),
    *("cohere-training-data-crawler", "FacebookBot", "Google-Extended", "GPTBot"),
    *("meta-externalagent", "omgili", "PanguBot", "Webzio-Extended"),
)

_SIGNAL = re.compile(r"(?<![\w-])(ai-train|ai-input)\s*=\s*(yes|no)\b")
_FIELDS = {"allow", "disallow", "content-signal", "crawl-delay"}
_MOST_RULES = 5000  # for one crawler, and in a tdmrep.json

_Rules = list[tuple[str, str]]  # each a field's name and its value


class SiteRights:
    """A file that is missing or broken reserves nothing."""

    def __init__(self, robots_txt: bytes = b"", tdmrep_json: bytes = b"") -> None:
        self._groups = _read_groups(robots_txt)
        self._tdm_rules = _read_tdm_rules(tdmrep_json)

    def tdm_reservation(self, url: str) -> bool | None:
        """In tdmrep.json the first rule that matches counts, not the longest."""
        path = _path(url)
        return next((value for place, value in self._tdm_rules if _matches(place, path)), None)

    def bars_tdmrep(self) -> bool:
        """Whether robots.txt keeps us from the file in which the site may reserve its rights."""
        rules = self._groups.get(ROBOT_NAME, self._groups.get("*", []))
        return not self._tdm_rules and not _allows(rules, TDMREP_PATH)

    def content_signals(self, url: str) -> dict[str, bool]:
        """Whether each use is allowed. The line with the longest path wins, and then a "no"."""
        path, found = _path(url), []
        for name, value in self._groups.get(ROBOT_NAME, self._groups.get("*", [])):
            pattern = value.split()[0] if value.startswith(("/", "*")) else "/"
            if name == "content-signal" and _matches(pattern, path):
                found += [(len(pattern), not yes, use) for use, yes in signals_in(value).items()]
        return {use: not refused for _, refused, use in sorted(found)}

    def barred_crawlers(self, url: str) -> list[str]:
        """The training crawlers that robots.txt names and keeps from this URL."""
        path = _path(url)
        return [
            crawler
            for crawler in TRAINING_CRAWLERS
            if not _allows(self._groups.get(crawler.lower(), ()), path)
        ]


def is_site_file(url: str) -> bool:
    return url[len(origin_of(url)) :] in (ROBOTS_PATH, TDMREP_PATH)


def signals_in(value: str) -> dict[str, bool]:
    return {use: answer == "yes" for use, answer in _SIGNAL.findall(value.lower())}


def tdm_value(value: Any) -> bool | None:
    """TDMRep knows 1 and 0, and takes any other value for none."""
    return {"1": True, "0": False}.get(str(value).strip())


def _read_groups(robots_txt: bytes) -> dict[str, _Rules]:
    """The rules of the crawlers that matter here. RFC 9309 joins the groups that name one."""
    wanted = {"*", ROBOT_NAME, *map(str.lower, TRAINING_CRAWLERS)}
    groups: dict[str, _Rules] = defaultdict(list)
    agents: set[str] = set()
    is_first, in_rules = True, False
    for line in robots_lines(robots_txt):
        name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        name = name.lower()
        if name in ("user-agent", "useragent"):
            agents = set() if in_rules else agents
            is_first = in_rules = False
            if (agent := re.split(r"[^\w*-]", value.lower(), maxsplit=1)[0]) in wanted:
                agents.add(agent)
                groups.setdefault(agent, [])
        elif name in _FIELDS:
            in_rules = True
            for agent in ("*",) if is_first and name == "content-signal" else agents:
                if value and len(groups[agent]) < _MOST_RULES:
                    groups[agent].append((name, value))
    return dict(groups)


def _read_tdm_rules(tdmrep_json: bytes) -> list[tuple[str, bool | None]]:
    try:
        rules = json.loads(decode(tdmrep_json[:MAX_ROBOTS_BYTES])[0])
    except (ValueError, RecursionError):
        return []
    return [
        (rule["location"], tdm_value(rule.get("tdm-reservation")))
        for rule in (rules[:_MOST_RULES] if isinstance(rules, list) else [rules])
        if isinstance(rule, dict) and isinstance(rule.get("location"), str) and rule["location"]
    ]


def _allows(rules: Iterable[tuple[str, str]], path: str) -> bool:
    """The longest pattern wins, and then Allow."""
    matching = (
        (len(pattern), name == "allow")
        for name, pattern in rules
        if name in ("allow", "disallow") and _matches(pattern, path)
    )
    return max(matching, default=(0, True))[1]


def _path(url: str) -> str:
    return unquote(url[len(origin_of(url)) :])


def _matches(pattern: str, path: str) -> bool:
    """A prefix, with `*` and a final `$`. A regular expression could backtrack without end."""
    first, *others = map(unquote, pattern.removesuffix("$").split("*"))
    if pattern.endswith("$"):
        if not others:
            return path == first
        if not path.endswith(last := others.pop()):
            return False
        path = path.removesuffix(last)
    position = len(first) if path.startswith(first) else -1
    for part in others:
        if position < 0 or (position := path.find(part, position)) < 0:
            return False
        position += len(part)
    return position >= 0
