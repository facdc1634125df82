import gzip
import json
import random
import zlib

import brotli
import pytest

from genrecrawl.batch.ingest import Ingested, ingest
from genrecrawl.limits import MAX_BODY_BYTES, MAX_UNPACKED_BYTES, MIB
from genrecrawl.store.packing import compress
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.archives import FORMATS
from tests.support.documents import http_response, warc_record

SITE = "http://a.example"
BODY = b"<title>T</title><p>Some text"
PACKINGS = ["plain", "gzip by record", "gzip as a whole", "zstd by record"]


def page(name, text=None, **options):
    return warc_record(f"{SITE}/{name}", http_response(f"<p>{text or name}".encode()), **options)


@pytest.fixture
def load(tmp_path):
    """load(archive) gives the counts, and each page's text by its path."""

    def run(archive, name="run"):
        (tmp_path / "a.warc").write_bytes(archive)
        counts = ingest(tmp_path / "a.warc", tmp_path / name)
        with Run.open(tmp_path / name) as log:
            return counts, {page.url.removeprefix(f"{SITE}/"): page.text for page in log.pages()}

    return run


@pytest.mark.parametrize("packing", FORMATS)
def test_records_of_every_kind(load, tmp_path, packing):
    digest = "WARC-Payload-Digest: sha1:X\r\n"
    records = [
        warc_record("", b"software: any", "warcinfo"),
        warc_record("dns:a.example", b"192.0.2.1"),
        warc_record(f"{SITE}/a", b"GET /a HTTP/1.1\r\n\r\n", "request"),
        warc_record(f"{SITE}/robots.txt", http_response(b"User-agent: *")),
        page("a", extra=digest),
        warc_record(f"<{SITE}/b>", b"HTTP/1.1 100 Continue\r\n\r\n" + http_response(b"b")),
        warc_record(f"{SITE}/c", b"c", "resource", extra="Content-Type: text/plain\r\n"),
        warc_record(f"{SITE}/d", http_response(b""), "revisit", extra=digest),
        warc_record(f"{SITE}/old", http_response(b"", "301 Moved", "location: /a")),
        warc_record(f"{SITE}/gone", http_response(b"gone", "404")),
        warc_record(f"{SITE}/logo", http_response(b"GIF89a", headers="Content-Type: image/gif")),
    ]
    counts, texts = load(FORMATS[packing](records))
    assert counts == Ingested(pages=4, redirects=1, errors=1, unreadable=1)
    assert texts == {"a": "a", "b": "b", "c": "c", "d": "a"}
    with Run.open(tmp_path / "run") as run:
        assert run.resolve(f"{SITE}/old") == f"{SITE}/a"
        assert run.visit(f"{SITE}/a").fetched_at == 1714557600


def chunked(body):
    return b"5;x=y\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


@pytest.mark.parametrize(
    ("headers", "encode"),
    [
        ("Transfer-Encoding: chunked", chunked),
        (
            "Content-Encoding: GZIP\r\nTransfer-Encoding: chunked",
            lambda b: chunked(gzip.compress(b)),
        ),
        ("Content-Encoding: deflate", zlib.compress),
        ("Content-Encoding: deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("Content-Encoding: br", brotli.compress),
        ("Content-Encoding: zstd", compress),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", bytes),
        ("Content-Encoding: br", bytes),
    ],
)
def test_encoded_bodies(load, headers, encode):
    record = warc_record(f"{SITE}/a", http_response(encode(BODY), headers=headers))
    assert load(record)[1] == {"a": "Some text"}


@pytest.mark.parametrize(
    ("coding", "pack"),
    [("gzip", gzip.compress), ("br", lambda b: brotli.compress(b, quality=1)), ("zstd", compress)],
)
def test_a_bomb_is_cut(load, tmp_path, coding, pack):
    bomb = http_response(
        pack(bytes(MAX_UNPACKED_BYTES + MIB)), headers=f"Content-Encoding: {coding}"
    )
    assert load(warc_record(f"{SITE}/bomb", bomb) + page("a"))[1] == {"a": "a"}
    with Run.open(tmp_path / "run") as run:
        assert run.visit(f"{SITE}/bomb").detail == "body too large"


def test_a_huge_record_is_passed_over(load):
    huge = warc_record(f"{SITE}/huge", http_response(b"x" * (MAX_BODY_BYTES + 2 * MIB)))
    assert load(huge + page("a")) == (Ingested(pages=1, unreadable=1), {"a": "a"})


def test_the_latest_page_of_a_url_stays(load):
    records = [
        page("a", "new", date="2024-06-01T00:00:00Z"),
        page("a", "old"),
        warc_record(f"{SITE}/a", http_response(b"", "503 Busy"), date="2025-01-01T00:00:00Z"),
        warc_record(f"{SITE}/a?utm_source=x", http_response(b"", "302 Found", "Location: /a")),
    ]
    assert load(b"".join(records)) == (Ingested(pages=1, repeated=3), {"a": "new"})


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    "damaged",
    [
        page("x", length=10),
        page("x", length=5000),
        page("x", length=10**12),
        page("x", length="many"),
        page("x")[:40],
        page("x")[:-20],
        page("x").replace(b"WARC/1.0", b"????"),
        warc_record(f"{SITE}/x", b"no HTTP"),
    ],
    ids=["short", "long", "huge", "no number", "cut head", "cut body", "no start", "no HTTP"],
)
def test_a_damaged_record_is_counted_and_skipped(load, packing, damaged):
    archive = FORMATS[packing]([page("a"), damaged, page("b")])
    assert load(archive) == (Ingested(pages=2, damaged=1), {"a": "a", "b": "b"})


def test_any_damage_to_a_gzip_member_spares_the_others(load):
    chance = random.Random(0)
    for trial in range(30):
        members = [gzip.compress(page(name), mtime=0) for name in "abc"]
        victim = trial % 3
        at = chance.randrange(12, len(members[victim]) - 10)
        rest = b"" if trial % 2 else chance.randbytes(4) + members[victim][at + 4 :]
        members[victim] = members[victim][:at] + rest
        counts, texts = load(b"".join(members), f"run{trial}")
        assert counts == Ingested(pages=2, damaged=1)
        assert set(texts) == set("abc") - {"abc"[victim]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "There is no file"),
        (b"", "is empty"),
        (b"<html>no archive</html>", "is not a WARC file"),
        (gzip.compress(b"no archive", mtime=0), "is not a WARC file"),
        (warc_record("", b"software: any", "warcinfo"), "holds no HTTP responses"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_archive_changes_nothing(command, tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.warc").write_bytes(content)
    before = set(tmp_path.iterdir())
    result = command("ingest", tmp_path / "a.warc", "--run", tmp_path / "runs" / "new")
    assert (result.returncode, set(tmp_path.iterdir())) == (2, before)
    assert message in result.stderr


def test_the_command_prints_figures_and_spares_an_existing_run(command, tmp_path):
    (tmp_path / "a.warc").write_bytes(page("a"))
    arguments = "ingest", tmp_path / "a.warc", "--run", tmp_path / "run", "--json"
    assert json.loads(command(*arguments).stdout)["pages"] == 1
    again = command(*arguments)
    assert again.returncode == 2
    assert "already holds a run" in again.stderr


def test_our_own_export_comes_back_whole(command, make_run, load, tmp_path):
    pages = {f"{SITE}/a": "<p>curso de computação", f"{SITE}/b": "<p>outro curso de computação"}
    run = make_run(pages, Topic("t", ("curso",), ("computação",)), name="first")
    assert command("export", run, "--all", "-o", tmp_path / "out.warc.gz").returncode == 0
    counts, texts = load((tmp_path / "out.warc.gz").read_bytes())
    assert counts == Ingested(pages=2)
    assert texts == {"a": "curso de computação", "b": "outro curso de computação"}


def revisit(name, extra, date="2024-07-01T00:00:00Z"):
    return warc_record(f"{SITE}/{name}", http_response(b""), "revisit", date, f"{extra}\r\n")


@pytest.mark.parametrize("order", [1, -1])
def test_a_revisit_finds_its_original_in_any_file(tmp_path, order):
    old = "WARC-Payload-Digest: sha1:OLD\r\nWARC-Record-ID: <urn:uuid:1>\r\n"
    by_url = f"WARC-Refers-To-Target-URI: {SITE}/a"
    records = [
        revisit("digest", "WARC-Payload-Digest: sha1:OLD"),
        revisit("id", "WARC-Refers-To: <urn:uuid:1>"),
        revisit("dated", f"{by_url}\r\nWARC-Refers-To-Date: 2024-05-01T10:00:00Z"),
        revisit("url", by_url),
        revisit("a", "WARC-Payload-Digest: sha1:NEW"),
        revisit("lost", "WARC-Payload-Digest: sha1:LOST"),
        page("a", "old", extra=old),
        page("a", "new", date="2024-06-01T00:00:00Z", extra="WARC-Payload-Digest: sha1:NEW\r\n"),
    ]
    for number, record in enumerate(records[::order]):
        (tmp_path / f"{number}.warc").write_bytes(record)
    assert ingest(tmp_path, tmp_path / "run") == Ingested(pages=5, repeated=2, unresolved=1)
    with Run.open(tmp_path / "run") as run:
        texts = {page.url.removeprefix(f"{SITE}/"): page.text for page in run.pages()}
    assert texts == {"a": "new", "url": "new", "digest": "old", "id": "old", "dated": "old"}


def test_wet_text_is_a_page_unless_the_page_itself_is_there(load):
    text, plain = "Café\nA line".encode(), "Content-Type: text/plain\r\n"
    wet = [warc_record(f"{SITE}/{name}", text, "conversion", extra=plain) for name in "ab"]
    assert load(page("a") + b"".join(wet))[1] == {"a": "a", "b": "Café\nA line"}


def test_a_bad_file_among_several_is_named_and_the_run_is_incomplete(command, tmp_path):
    (tmp_path / "a.warc").write_bytes(page("a"))
    (tmp_path / "b.warc").write_bytes(b"no archive")
    result = command("ingest", tmp_path / "*.warc", "--run", tmp_path / "run", "--json")
    figures = json.loads(result.stdout)
    assert (result.returncode, figures["pages"]) == (1, 1)
    assert list(figures["failed"]) == [str(tmp_path / "b.warc")]
    assert "b.warc is not a WARC file" in result.stderr


LONG = b"<title>T</title>" + b"".join(b"<p>Paragraph %d of this text" % n for n in range(9000))


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Encoding: gzip", gzip.compress(LONG)),
        ("Content-Encoding: gzip", gzip.compress(LONG[:100]) + gzip.compress(LONG[100:])),
        ("Content-Encoding: deflate", zlib.compress(LONG)),
        ("Content-Encoding: br", brotli.compress(LONG, quality=1)),
        ("Content-Encoding: zstd", compress(LONG)),
        ("Transfer-Encoding: chunked", chunked(LONG)),
        (f"Content-Length: {len(LONG)}", LONG),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_body_is_marked(load, tmp_path, headers, body):
    whole, cut = (http_response(part, headers=headers) for part in (body, body[:-200]))
    records = [
        warc_record(f"{SITE}/whole", whole),
        warc_record(f"{SITE}/whole", cut, date="2025-01-01T00:00:00Z"),
        warc_record(f"{SITE}/cut", cut, extra="WARC-Payload-Digest: sha1:CUT\r\n"),
        revisit("again", "WARC-Payload-Digest: sha1:CUT"),
        page("said", extra="WARC-Truncated: length\r\n"),
    ]
    texts = load(b"".join(records))[1]
    assert texts["cut"].startswith("Paragraph 0 ")
    assert texts["whole"].endswith("8999 of this text")
    with Run.open(tmp_path / "run") as run:
        assert [page.url for page in run.pages() if not page.truncated] == [f"{SITE}/whole"]


@pytest.mark.parametrize("fault", ["half", "zeros", "one stream"])
def test_a_file_that_cannot_be_read_to_its_end_says_how_much_was(command, tmp_path, fault):
    records = [page(n, random.Random(n).randbytes(1000).hex()) for n in range(100)]
    stream = gzip.compress(b"".join(records))
    faulty = {
        "half": FORMATS["gzip by record"](records[:51])[:-100],
        "zeros": FORMATS["gzip by record"](records[:50]) + bytes(50_000),
        "one stream": stream[:80_000] + b"\xff" * 8 + stream[80_008:],
    }
    (tmp_path / "a.warc.gz").write_bytes(faulty[fault])
    result = command("ingest", tmp_path / "a.warc.gz", "--run", tmp_path / "run", "--json")
    assert result.returncode == 1
    assert f"to its end ({json.loads(result.stdout)['pages']} records read)" in result.stderr


def test_odd_urls_are_no_damage(load):
    invalid = warc_record("http://[a/", http_response(b"<p>b"))
    long = Ingested(pages=1, unreadable=1), {"x" * 3000: "a"}
    assert load(page("x" * 3000, "a") + invalid) == long


def test_no_login_or_cookie_is_kept_or_shown(command, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    record = warc_record(f"{SITE}/a", http_response(b"<p>a", headers="Set-Cookie: id=SECRET"))
    root = serve({"/a.warc": record.decode()}).url("/").replace("//", "//me:SECRET@")
    sources = f"{root}a.warc", f"{root}gone.warc?X-Amz-Signature=SECRET"
    result = command("ingest", *sources, "--run", tmp_path / "run", "--json")
    assert "gone.warc" in result.stderr
    assert "SECRET" not in result.stderr + result.stdout
    assert b"SECRET" not in (tmp_path / "run" / "run.sqlite").read_bytes()
