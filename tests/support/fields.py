"""The fields of a page whose kind is given."""

import json

from genrecrawl.fields.reading import read_fields
from genrecrawl.page.parsing import parse_page

PROSE = (
    "<p>The council met on the hill above the harbour, and talked for most of the evening about "
    "the new ferry, its timetable, and who is to pay for the longer pier that it needs.</p>"
)


def declared(type_, **properties):
    item = json.dumps({"@type": type_, **properties})
    return f"<script type=application/ld+json>{item}</script>"


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def fields(markup, kind="article", language="en", url="http://harbourpost.example/a"):
    page = parse_page(url, f"<html>{markup}".encode(), {"content-type": "text/html"})
    return read_fields(page, kind, language)
