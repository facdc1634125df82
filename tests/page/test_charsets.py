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
    assert utf8.decode() == decode(body, content_type)[0]
    assert "a".encode(Document("http://a.test/", utf8, {}, charset=charset)._encoding) == b"a"


@pytest.mark.parametrize(
    "text", ["Neue Bäume für die Wiese", "Программа курса", "数据库系统课程大纲"]
)
@pytest.mark.parametrize("stray", [b"\xa9", b"\xe2\x80", b"\x81", b"\xff"])
@pytest.mark.parametrize(("header", "meta"), [("utf-8", ""), ("", "utf-8"), ("latin1", "utf-8")])
def test_a_bad_byte_spoils_only_itself(text, stray, header, meta):
    body = f'<meta charset="{meta}"><p>{text} '.encode() + stray + f" {text}".encode()
    assert decode(body, f"text/html; charset={header}")[0].count(text) == 2


def test_undeclared_chinese_after_a_long_head():
    page = f"<html>{SCRIPTS}<p>本课程介绍数据库系统的基本概念，包括查询语言和事务处理。</p>"
    assert decode(page.encode("gbk"))[0][-50:] == page[-50:]


@pytest.mark.parametrize(
    ("text", "actual", "declared"),
    [
        ("Программа курса по базам данных и список литературы для студентов", "cp1251", "utf-8"),
        ("Программа курса по базам данных и список литературы для студентов", "cp1251", "latin1"),
        ("Программа курса по базам данных", "utf-8", "windows-1251"),
        ("本课程介绍数据库系统的基本概念，包括查询语言和事务处理。", "gbk", "utf-8"),
        ("本课程介绍数据库系统的基本概念", "utf-8", "gb2312"),
        (
            "Não há informação sobre a avaliação, as lições e as férias após março",
            "cp1252",
            "utf-8",
        ),
    ],
)
def test_a_wrong_declaration_gives_way_to_the_bytes(text, actual, declared):
    page = f"<html><title>{text}</title><p>{text}"
    assert decode(page.encode(actual), f"text/html; charset={declared}")[0] == page
