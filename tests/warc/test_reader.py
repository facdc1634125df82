import gzip
import io
import random

from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.limits import MIB
from genrecrawl.page.record import Page
from genrecrawl.warc.reader import WarcReader
from genrecrawl.warc.records import read_records
from tests.support.documents import http_response, warc_record

SITE = "http://a.example"


class Download:
    """A stream that cannot seek, and gives fewer bytes than were asked for."""

    def __init__(self, data, most):
        self._file, self._most = io.BytesIO(data), most

    def read(self, size):
        return self._file.read(min(size, self._most))


def member(name, body):
    return gzip.compress(warc_record(f"{SITE}/{name}", http_response(body)), 1, mtime=0)


def test_a_response_can_be_seen_before_it_is_decoded():
    packed = gzip.compress(b"<title>T</title><p>Some text")
    headers = "Content-Encoding: gzip\r\nLink: <a>\r\nLINK: <b>"
    archive = warc_record(f"{SITE}/a#top", http_response(packed, headers=headers))
    (response,) = WarcReader(io.BytesIO(archive)).responses()
    assert response.read()[1].title == "T"
    assert (response.url, response.status, response.raw_body) == (f"{SITE}/a", 200, packed)
    assert response.headers == {"content-encoding": "gzip", "link": "<a>\n<b>"}


def test_only_pages_are_pages():
    records = [
        warc_record(f"{SITE}/a", http_response(b"<p>a")),
        warc_record(f"{SITE}/b", http_response(b""), "revisit"),
        warc_record(f"{SITE}/c", http_response(b"<p>gone", "404")),
        warc_record(f"{SITE}/d", http_response(b'<meta http-equiv=refresh content="0;url=/a">')),
    ]
    captures = WarcReader(io.BytesIO(b"".join(records))).responses()
    found = (capture.read() for capture in captures if not capture.is_revisit)
    pages = [(visit, page) for visit, page in found if isinstance(page, Page)]
    assert [(visit.url, page.text) for visit, page in pages] == [(f"{SITE}/a", "a")]


@given(st.integers(0, 2**32), st.sampled_from([100, 5000, 70_000]), st.sampled_from([97, MIB]))
def test_a_download_goes_on_after_a_member_that_was_cut(seed, size, most):
    chance = random.Random(seed)
    bodies = {name: chance.randbytes(size).hex().encode() for name in "abcd"}
    members = {name: member(name, body) for name, body in bodies.items()}
    victim = chance.choice("abcd")
    members[victim] = members[victim][: chance.randrange(12, len(members[victim]) - 20)]
    reader = WarcReader(Download(b"".join(members.values()), most))
    found = {response.url[-1]: response.raw_body for response in reader.responses()}
    del bodies[victim]
    assert (found, reader.damaged) == (bodies, 1)


@given(st.lists(st.integers(-400, 400), min_size=1, max_size=3), st.sampled_from([1, 2]))
def test_records_about_the_size_of_an_inflate_step_are_whole(excesses, steps):
    blocks = [b"x" * (steps * MIB + excess) for excess in excesses]
    archive = b"".join(gzip.compress(warc_record(SITE, block), 1) for block in blocks)
    assert [record and record.block for record in read_records(io.BytesIO(archive))] == blocks


def test_an_error_is_named_by_its_body_or_else_its_status():
    def detail(body):
        block = http_response(body, "403 No", "Content-Type: text/html\r\nContent-Encoding: gzip")
        (response,) = WarcReader(io.BytesIO(warc_record(SITE, block))).responses()
        return response.read()[0].detail

    check = b"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue"
    assert detail(gzip.compress(check)) == "bot check"
    assert detail(b"\x1f\x8b broken") == "HTTP 403"
