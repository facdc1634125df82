import gzip

import pytest

from genrecrawl.errors import UserError
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.sources import find_archives
from tests.support.archives import CRAWL, common_crawl, s3_bucket, wacz
from tests.support.documents import http_response, warc_record
from tests.support.sites import html

FILES = ["a.warc.gz", "b[1].WARC", "deep/c.wacz", "deep/d.warc.wet.gz"]
OTHERS = ["._a.warc.gz", "notes.md", "deep/d.warc.wat.gz", "deep/index.cdx"]


def found(*arguments):
    return [archive.address for archive in find_archives(*arguments)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "deep").mkdir()
    for name in FILES + OTHERS:
        (tmp_path / name).touch()


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        ([".", "a.warc.gz", "./deep/../a.warc.gz"], FILES),
        (["*"], FILES),
        (["**/*.wacz"], ["deep/c.wacz"]),
        (["b[1].WARC", "notes.md", "gone.warc"], ["b[1].WARC", "notes.md", "gone.warc"]),
    ],
)
def test_local_sources_give_each_archive_once(tmp_path, sources, names):
    assert found(sources) == [str(tmp_path / name) for name in names]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gone.warc", "There is no file"),
        ("*.zst", "Found no archive"),
        ("htp://a.example/a.warc", "Use https"),
    ],
)
def test_a_source_without_archives_is_refused(source, message):
    with pytest.raises(UserError, match=message):
        found(source)


def test_a_link_counts_by_its_own_name_and_only_once(tmp_path):
    (tmp_path / "links").mkdir()
    for name in "a.warc", "b.warc":
        (tmp_path / "links" / name).symlink_to(tmp_path / "notes.md")
    assert found("links") == [str(tmp_path / "links" / "a.warc")]


def test_common_crawls_list_is_read_from_the_root_of_its_server(serve):
    routes = common_crawl(["", ""])
    site = serve({f"/mirror{path}": route for path, route in routes.items()})
    *archives, paths = (site.url(f"/mirror{path}") for path in routes)
    assert found(paths) == archives
    with pytest.raises(UserError, match="HTTP 404"):
        found(site.url("/warc.paths.gz"))


def test_a_list_on_disk_needs_its_files_or_a_base(tmp_path):
    path = f"{CRAWL}/segments/1/warc/a.warc.gz"
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).touch()
    for place in CRAWL, ".", "deep":
        (tmp_path / place / "warc.paths.gz").write_bytes(gzip.compress(f"{path}\r\n\r\n".encode()))
    assert found([f"{CRAWL}/warc.paths.gz", "warc.paths.gz"]) == [str(tmp_path / path)]
    assert found("deep/warc.paths.gz", "http://a.example") == [f"http://a.example/{path}"]
    with pytest.raises(UserError, match="--base"):
        found("deep/warc.paths.gz")


def test_a_list_of_something_else_is_refused(tmp_path):
    (tmp_path / "seeds.txt").write_text("http://a.example/page.html")
    with pytest.raises(UserError, match="which is no archive"):
        found("seeds.txt")


def test_a_servers_folder_is_the_archives_that_its_index_links_to(serve):
    index = html(links=["a.warc.gz", "b.wacz", "notes.txt"])
    site = serve({"/files/": index, "/files": index})
    assert found(site.url("/files/")) == [
        site.url("/files/a.warc.gz"),
        site.url("/files/b.wacz"),
    ]
    assert found(site.url("/files/*.wacz")) == [site.url("/files/b.wacz")]


def test_s3_objects_folders_globs_and_lists(serve, monkeypatch):
    pytest.importorskip("s3fs")
    record = warc_record("http://a.example/", http_response(b"<p>a"))
    objects = {f"{CRAWL}/a.warc": record, f"{CRAWL}/b.wacz": wacz([record])}
    listed = {f"{CRAWL}/warc.paths.gz": gzip.compress("\n".join(objects).encode())}
    s3_bucket(serve, monkeypatch, objects | listed)
    archives = [f"s3://bucket/{key}" for key in objects]
    for source in CRAWL, f"{CRAWL}/*.wa*", *listed:
        assert found(f"s3://bucket/{source}") == archives
    for address in archives:
        assert [response.raw_body for response in Archive(address).responses()] == [b"<p>a"]
    gone = Archive("s3://bucket/gone.warc")
    assert (list(gone.responses()), gone.problem) == ([], "cannot be read: no such file")


def test_a_glob_on_a_server_goes_through_its_folders_and_keeps_the_login(serve):
    folders = {"/": ["x/", "y/", "../"], "/x/": ["a.warc", "z/"], "/y/": [], "/x/z/": ["b.warc"]}
    site = serve({path: html(links=links) for path, links in folders.items()})
    root = site.url("/").replace("//", "//me:pw@")
    assert found(f"{root}*/*.warc") == [f"{root}x/a.warc"]
    assert found(f"{root}**/*.warc") == [f"{root}x/a.warc", f"{root}x/z/b.warc"]


def test_files_that_only_a_token_tells_apart_get_names_of_their_own():
    urls = [f"http://a.example/get?token={token}" for token in ("one", "two")]
    names = [archive.name for archive in find_archives(urls)]
    assert names == [f"http://a.example/get?token=REDACTED{end}" for end in ("", "#2")]
    assert [archive.name for archive in find_archives(urls[::-1])] == names[::-1]


@pytest.mark.parametrize("path", ["/gone.txt", "/odd.txt", "/odd.paths.gz", "/empty/", "/*.warc"])
def test_no_error_quotes_a_secret(serve, path):
    odd = {"/odd.txt": "http://me:SECRET@a.example/?sig=SECRET", "/odd.paths.gz": "\x1f"}
    site = serve(odd | {"/empty/": html()})
    with pytest.raises(UserError) as raised:
        found(site.url(path).replace("//", "//me:SECRET@"))
    assert "SECRET" not in str(raised.value)
