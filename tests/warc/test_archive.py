import random
import ssl

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.limits import MIB
from genrecrawl.warc.archive import Archive
from tests.support.archives import FORMATS, dictionary, download, gzipped, skippable, zstd_frames
from tests.support.documents import http_response, warc_record
from tests.support.sites import Reply, in_turn, redirect

BODIES = [random.Random(n).randbytes(60_000).hex().encode() for n in range(4)]


def records(bodies=BODIES):
    return [warc_record("http://a.example/", http_response(body)) for body in bodies]


def read(address):
    archive = Archive(str(address))
    return [response.raw_body for response in archive.responses()], archive.problem


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses that a download would make."""
    made = []
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("genrecrawl.warc.download.sleep", made.append)
    return made


@pytest.mark.parametrize("packing", FORMATS)
def test_each_format_on_disk_and_on_a_server(tmp_path, serve, packing):
    bodies = [*BODIES, b"x" * 3 * MIB, b"last"]
    data = FORMATS[packing](records(bodies))
    (tmp_path / "unnamed").write_bytes(data)
    assert read(tmp_path / "unnamed") == (bodies, "")
    assert read(serve({"/": download(data)}).url()) == (bodies, "")


@pytest.mark.parametrize("packing", FORMATS)
def test_a_file_that_was_cut_short_has_a_problem(tmp_path, packing):
    data = FORMATS[packing](records())
    (tmp_path / "a").write_bytes(data[: len(data) * 7 // 8])
    found, problem = read(tmp_path / "a")
    assert "damaged" in problem
    assert not found or f"({len(found)} records read)" in problem
    assert found == BODIES[: len(found)]


@given(seed=st.integers(0, 2**32), is_cut=st.booleans())
def test_damage_to_a_zstd_frame_spares_the_others(tmp_path_factory, seed, is_cut):
    chance, path = random.Random(seed), tmp_path_factory.getbasetemp() / "damaged.warc.zst"
    frames, victim = zstd_frames(records(), dictionary()), chance.randrange(len(BODIES))
    at = chance.randrange(20, len(frames[victim]) - 20)
    frames[victim] = frames[victim][:at] + (b"" if is_cut else b"????" + frames[victim][at + 4 :])
    path.write_bytes(skippable(dictionary().dict_content) + b"".join(frames))
    found, problem = read(path)
    assert found == BODIES[:victim] + BODIES[victim + 1 :]
    assert problem.startswith("ends early" if victim == 3 else "has 1 damaged record")


def test_a_download_is_one_request_that_names_us(serve):
    site = serve({"/a": download(gzipped(records()))})
    assert read(site.url("/a")) == (BODIES, "")
    [request] = site.log
    assert "Range" not in request.headers
    assert request.headers["User-Agent"].startswith("genrecrawl/")


def test_a_busy_server_is_asked_again_after_growing_pauses(serve, waits):
    busy = Reply(status=503), Reply(status=503), Reply(status=429, headers={"Retry-After": 30})
    site = serve({"/a": in_turn(*busy, download(gzipped(records())))})
    assert read(site.url("/a")) == (BODIES, "")
    assert waits == [1, 2, 30]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_goes_on_where_it_broke_off(serve, ranges):
    data = gzipped(records())
    broken = download(data, 100_000, ranges)
    site = serve({"/a": in_turn(broken, broken, download(data, None, ranges))})
    assert read(site.url("/a")) == (BODIES, "")
    assert len(site.log) == 3


def test_two_versions_of_a_file_are_never_joined(serve):
    versions = download(gzipped(records()), 100_000), download(gzipped(records(BODIES[1:])))
    assert "changed during the download" in read(serve({"/a": in_turn(*versions)}).url("/a"))[1]


@pytest.mark.parametrize(("status", "requests"), [(403, 1), (404, 1), (500, 8), (503, 120)])
def test_a_refusal_is_named(serve, status, requests):
    site = serve({"/a": Reply(status=status)})
    assert read(site.url("/a")) == ([], f"cannot be read: HTTP {status}")
    assert len(site.log) == requests


def test_a_server_that_is_down_is_named(serve):
    site = serve({})
    site.close()
    assert read(site.url("/a")) == ([], "cannot be read: cannot connect")


@pytest.mark.parametrize("packing", ["plain", "gzip by record", "zstd by record"])
def test_zeros_that_a_download_never_filled_are_no_padding(tmp_path, packing):
    first, rest = FORMATS[packing](records()[:2]), FORMATS[packing](records()[2:])
    for data, expected in [
        (first + bytes(100), (BODIES[:2], "")),
        (
            first + bytes(9000),
            (BODIES[:2], "ends early, or is damaged to its end (2 records read)"),
        ),
        (first + bytes(9000) + rest, (BODIES, "has 1 damaged record")),
    ]:
        (tmp_path / "a").write_bytes(data)
        assert read(tmp_path / "a") == expected


def test_a_cut_within_a_huge_record_is_noticed(tmp_path):
    (tmp_path / "a").write_bytes(records([b"x" * 36 * MIB])[0][:-MIB])
    assert "ends early" in read(tmp_path / "a")[1]


def test_a_login_goes_to_its_own_server_alone(serve):
    other = serve({"/a": download(gzipped(records()))})
    site = serve({"/a": redirect(other.url("/a"))})
    assert read(site.url("/a").replace("//", "//me:p%40w@")) == (BODIES, "")
    assert site.log[0].headers["Authorization"] == "Basic bWU6cEB3"
    assert "Authorization" not in other.log[0].headers


def test_a_proxy_is_used(serve, monkeypatch):
    url = serve({}).url("/a")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", serve({url: download(gzipped(records()))}).url(""))
    assert read(url) == (BODIES, "")


def test_a_certificate_is_checked(serve, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    site = serve({"/a": download(gzipped(records()))}, tls=tls)
    assert "certificate is not trusted" in read(site.url("/a"))[1]
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert read(site.url("/a")) == (BODIES, "")


def test_endless_redirects_are_named(serve):
    assert read(serve({"/a": redirect("/a")}).url("/a"))[1].endswith("too many redirects")
