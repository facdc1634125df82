import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.page.charsets import decode, to_utf8
from genrecrawl.page.document import Document

SCRIPTS = "<script>var a = function (b) { return b + 1 };</script>\n" * 5000


@pytest.mark.parametrize(
    ("text", "actual", "declared"),
    [
        ("avaliações e “exercícios”", "cp1252", "iso-8859-1"),
        ("avaliações e “exercícios”", "utf-8", "iso-8859-1"),
        ("książki są dostępne w środę", "iso-8859-2", "iso-8859-2"),
        ("Программа курса", "cp1251", "windows-1251"),
        ("数据库系统课程大纲", "gbk", "gb2312"),
        ("데이터베이스 강의 계획서", "euc-kr", "euc-kr"),
        ("データベースの講義", "shift_jis", "shift_jis"),
    ],
)
def test_text_after_a_long_head(text, actual, declared):
    page = f'<html><meta charset="{declared}">{SCRIPTS}<p>{text}</p>'
    assert decode(page.encode(actual))[0][-50:] == page[-50:]


@given(st.binary(), st.sampled_from(["", "text/html; charset=big5", "text/html; charset=idna"]))
def test_any_bytes_become_utf8(body, content_type):
    utf8, charset = to_utf8(body, content_type)
    assert utf8.decode() == decode(body, content_type)[0] == body.decode(charset, "replace")
    assert "a".encode(Document("http://a.test/", utf8, {}, charset=charset)._encoding) == b"a"
