from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.page import charsets
from genrecrawl.page.responses import read_response
from genrecrawl.store.packing import compress, decompress, pack_body, stored_charset
from genrecrawl.store.run import Run


@given(st.binary(), st.sampled_from(["", "utf-8", "shift_jis_2004"]))
def test_a_body_comes_back_with_its_charset(body, charset):
    stored = pack_body(body, charset)
    assert (decompress(stored), stored_charset(stored)) == (body, charset)
    assert stored_charset(compress(body)) == ""


def test_a_stored_page_is_read_in_the_charset_that_it_was_found_in(tmp_path, monkeypatch):
    url, text = "http://a.test/", "Przepis na żurek: zakwas, kiełbasa i jajko."
    headers = {"content-type": "text/html; charset=iso-8859-2"}
    with Run.create(tmp_path, None) as run:
        run.add_visit(*read_response(url, 200, headers, f"<p>{text}".encode("iso8859-2"), 0))
        monkeypatch.delattr(charsets, "chardet")
        assert run.page(url).text == text
