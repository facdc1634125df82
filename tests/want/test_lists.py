import codecs
import csv
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.judge.examples.reading import read_examples
from genrecrawl.want.dates import parse_date
from genrecrawl.want.lists import (
    read_changes,
    read_gold,
    read_labels,
    read_seeds,
    read_urls,
)
from genrecrawl.want.text import read_text

A, B, C = "http://a.example/", "http://b.example/caf%C3%A9", "http://c.example/x,y"
LABELS = (
    'url,relevant\nhttp://a.example/,yes\nhttp://b.example/café,no\n"http://c.example/x,y",yes\n'
)
MOMENT = datetime(2023, 2, 18, 14, 30, tzinfo=UTC)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_any_encoding_and_line_end(saved, encoding, newline):
    assert read_text(saved(LABELS.replace("\n", newline).encode(encoding))) == LABELS


@pytest.mark.parametrize(
    ("text", "encoding", "warns"),
    [
        ("хлеб, тесто", "cp1251", True),
        ("mąka, bułki", "cp1250", True),
        ("面包, 酵母", "gbk", True),
        ("“bread” – dough", "cp1252", False),
        ("хлеб, mąka", "utf-8", False),
        ("хлеб, mąka", "utf-16", False),
    ],
)
def test_a_code_page_is_never_assumed_in_silence(saved, capsys, text, encoding, warns):
    read_text(saved(f'content = "{text}"\n'.encode(encoding)))
    assert ("save it as UTF-8" in capsys.readouterr().err) == warns


def test_lines_from_two_editors(saved):
    mixed = codecs.BOM_UTF8 + "ação\n".encode() + "ação".encode("cp1252")
    with pytest.raises(UserError, match="as UTF-8"):
        read_text(saved(mixed))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text", ["não", "größe", "niño", "5 €", "“a”", "url\n" * 99_999 + "São"], ids=len
)
def test_a_few_accents_are_enough(saved, text, encoding):
    assert read_text(saved(f"{text}\n".encode(encoding))) == f"{text}\n"


@pytest.mark.parametrize(
    "text",
    [
        "{a},yes\n{b},no\n{c},yes",
        "URL;Relevante\n{a};Sim\n{b};NÃO\n{c};s\n;\n",
        "{a}\t1\n{b}\t0\n{c}\t1.0",
        "{a} TRUE\n{b}   FALSE\n{c} True",
        "sep=;\nMy labels;;\n;;\n url ; relevant ;\n {a} ; y ;\n\n{b};n;\n{c};y;",
        "Pages, judged on Monday\n\nurl,relevant\n{a},1\n{b},0\n{c},1\n",
        'relevant,note,url\nyes,"two\nlines",{a}\nno,,{b}\nyes,"a, b","{c}"',
        'rank,url,score,relevant\n1,{a},1,true\n2,{b},0,false\n3,"{c}",0.5,true',
        ",Page URL,Is relevant?\n0,{a},yes\n1,{b},no\n2,{c},yes",
        'rank,url,relevant,label\n1,{a},false,yes\n2,{b},true,no\n3,"{c}",true,y\n4,d.example,true,',
        'url,title,relevant\n{a},Issue # 5,yes\n{b},,no\n"{c}",,yes',
        'url,label,relevant\n{a},Home,yes\n{b},Menu,no\n"{c}",Other,yes',
        '{{"{a}": true, "{b}": false, "{c}": true}}',
        "yes {a}\nno {b}\nyes {c}",
        'n,url,relevant\n#N/A,{a},yes\n#2,{b},no\n#REF!,"{c}",yes',
        "url,verdict\n{a},yes\n{b},no\n{c},yes",
        "```csv\n# mine\nurl,relevant\n{a},yes  # sure\nurl,relevant\n{b},no\n{c},yes\n{a},1\n```",
        "HTTP://A.example:80/#top,yes\nb.example/cafe\u0301,no\n<{c}>,yes",
        "url,relevant\n{a},yes\n{b},no\n{c},yes\nhttp://unjudged.example/,\n",
    ],
)
def test_labels_and_gold_as_people_write_them(saved, text):
    path = saved(text.format(a=A, b=B, c=C))
    assert read_labels(path) == {A: True, B: False, C: True}
    assert read_gold(path) == [A, C]


def test_a_list_of_suggestions_only_partly_judged(saved):
    others = "".join(f"{A}{number}\n" for number in range(9))
    assert read_labels(saved(f"{others}{B},no\n")) == {B: False}


@pytest.mark.parametrize(
    "text",
    [
        "{a}\n{b}\n{c}\n{a}",
        "Seeds for my crawl\n\nURL\n  a.example \n\n{b}\n# old\n{c}\n",
        '{a},,\n{b},,\n"{c}",,\n,,',
        "{a};\n{b};\n{c};",
        "name;link\nFirst;{a}\nSecond;{b}\nThird;{c}",
        'url,title\n{a},One\n{b},Two\n"{c}",Three',
        "{a}\tOne\n{b}\n{c}",
        "{a}, {b}, {c}",
        "{a},{b}\n{c}",
        "{a} {b}\n{c}",
        "- {a}\n- {b}\n- {c}",
        "1. {a}\n2. {b}\n3. {c}",
        "{a} my first site\n{b} (the second)\n{c}",
        '- {a}\n- {b} - my favourite, by far\n- "{c}"  # long',
        '{a},North College\n{b},South College\n"{c}",West College',
        "North College,{a}\nSouth College,{b}\nWest College,{c}",
        "{a};North\n{b};South\n{c};West",
        "{a}|north\n{b}|south\n{c}|west",
        "{a};12\n{b};7\n{c};130",
        '{a}\n{b},South College\n"{c}"',
        "{a}\n{b},South\n{c}",
        "North College: {a}\n{b}\nWest College - {c} (new)",
        "# Mine\n* [North]({a})\n* [South College]({b}) is good\n* <{c}>",
        "| Name | URL |\n|---|---|\n| North | {a} |\n| South | {b} |\n| West | {c} |",
        "Saved from http://tool.example/ today\nname;url\nNorth;{a}\nSouth;{b}\nWest;{c}",
        "- url: {a}\n- url: {b}\n- url: {c}",
        'seeds = ["{a}", "{b}", "{c}"]',
        '["{a}", "{b}", "{c}"]',
        '{{"seeds": [\n  "{a}",\n  "{b}",\n  "{c}"\n]}}',
        '[{{"name": "North", "url": "{a}"}}, {{"url": "{b}"}}, {{"url": "{c}"}}]',
        '{{"url": "{a}", "text": "a\\nb"}}\n{{"url": "{b}"}}\n{{"url": "{c}"}}\n',
    ],
)
def test_lists_of_urls(saved, text):
    path = saved(text.format(a=A, b=B, c=C))
    assert read_urls(path) == read_seeds(str(path)) == read_gold(path) == [A, B, C]
    assert read_examples(str(path)).urls == [A, B, C]


def test_a_url_that_ends_like_a_label_stays_whole(saved):
    assert read_gold(saved(f"{A}\n{B}\n{A}page,1\n")) == [A, B, f"{A}page,1"]


def test_a_url_that_holds_another_or_a_space_stays_whole(saved):
    urls = read_urls(saved(f"{A}go?to=http://b.example/\n{A}my notes.pdf"))
    assert len(urls) == 2
    assert urls[1] == f"{A}my%20notes.pdf"


@pytest.mark.parametrize(
    "argument",
    [f"{A},{B},{C}", f" {A} , {B}, {C},", "a.example,b.example/café,c.example/x,y", f"{A};{B} {C}"],
)
def test_seeds_on_the_command_line(argument):
    assert read_seeds(argument) == [A, B, C]


def test_many_seeds_and_local_ones():
    assert len(read_seeds(",".join(f"{A}{number}" for number in range(500)))) == 500
    assert read_seeds("localhost:8000/a.txt") == ["http://localhost:8000/a.txt"]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("sedes.txt", "no file sedes.txt"),
        ("lists/seeds", "no file"),
        ("seeds", "neither a file nor"),
        (f"{A},ftp://b.example/", "ftp://b.example/"),
        ("", "neither a file nor"),
    ],
)
def test_wrong_seeds(argument, cause):
    with pytest.raises(UserError, match=cause):
        read_seeds(argument)


@pytest.mark.parametrize(
    ("reader", "content", "cause"),
    [
        (read_urls, "", "is empty"),
        (read_text, "\ufeff\r\n", "is empty"),
        (read_urls, f"{A}\n\nnot a url\n", "line 3"),
        (read_urls, f"North: {A}\nOther sites\n{B}", "line 2"),
        (read_urls, f"htp://a.example/\n{B}", "line 1"),
        (read_urls, b"PK\x03\x04...", "Excel"),
        (read_urls, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"x" * 99, "not text"),
        (read_urls, A + "x" * 200_000, "too long"),
        (read_labels, f"{A}\n{B}", "no labels"),
        (read_labels, f"{A},yes\n{B},maybe", "line 2: 'maybe'"),
        (read_labels, f"{A},yes\n{B},no\na.example,no", "lines 1 and 3 disagree"),
        (read_labels, f"{A},yes,no\n{B},no,no", "several columns"),
        (read_labels, f'url,relevant,note\n{A},yes,"open\n{B},no,', "line 2.*quote"),
        (read_gold, f"{A},no", "marks no URL"),
        (read_gold, f"url,keep\n{A},x\n{B},\n{A}c,", "'x' in column 'keep'"),
        (read_gold, f"{A};good\n{B};bad", "'good' in column '2'"),
        (read_gold, f"{A} ✓\n{B}", "after the URL"),
        (read_gold, f"- [x] {A}\n- [ ] {B}", "before the URL"),
        (read_labels, f"rank,url,relevant,label\n1,{A},true,", "empty `label` column"),
        (read_labels, f"rank,url,relevant,mine\n1,{A},true,no", "'mine' is yours"),
        (read_labels, f"rank,url,relevant,label,mine\n1,{A},true,,no", "'mine' is yours"),
        (read_urls, f"['{A}', '{B}']", "not valid JSON"),
        (read_urls, f'{{"good": ["{A}"], "bad": ["{B}"]}}', "not one list"),
        (read_urls, f"<urlset><url><loc>{A}</loc></url></urlset>", "HTML or XML"),
        (read_changes, f"{A}\n{B}", "no changed_at column"),
        (read_changes, f"url,changed_at\n{A},01/01/2023\n{A},03/04/2023", "line 3.*day or the"),
        (read_changes, f"url,changed_at\n{A},13/01/2023\n{A},01/13/2023", "line 3.*not a date"),
        (read_changes, f"url,changed_at\n{A},March 2023", "line 2.*not a date"),
    ],
)
def test_a_message_names_the_cause(saved, reader, content, cause):
    with pytest.raises(UserError, match=cause):
        reader(saved(content))


@pytest.mark.parametrize(("first", "cause"), [("", "lists no URLs"), (f"{A}\n", "line 2:")])
def test_a_long_file_is_refused_at_its_first_wrong_line(saved, first, cause):
    with pytest.raises(UserError, match=cause):  # and not for its last, which is too long
        read_urls(saved(first + "some words\n" * 1000 + "x" * 200_000))
    with pytest.raises(UserError, match="over 2,000,000 lines"):
        read_urls(saved("a" + "\n" * 2_000_001))


def test_a_text_that_mentions_urls_is_an_example_itself(saved):
    examples = read_examples(str(saved(f"Bread\n\nKnead it, as {A} shows.\nBake it.\nEat it.")))
    assert ([page.title for page in examples.pages], examples.urls) == (["Bread"], [])


def test_files_that_cannot_be_read(saved, tmp_path):
    path = saved("x" * 11)
    with pytest.raises(UserError, match="over the limit"):
        read_text(path, limit=10)
    with pytest.raises(UserError, match="is a folder"):
        read_text(tmp_path)
    with pytest.raises(UserError, match=r"Did you mean .*file\.csv"):
        read_text(tmp_path / "fille.csv")


@pytest.mark.parametrize(
    "date",
    [
        "2023-02-18T14:30:00Z",
        "2023-02-18 14:30",
        "2023-02-18T11:30:00-03:00",
        "2023/02/18 14:30:00 UTC",
        "18/02/2023 14:30",
        "2/18/23 2:30 PM",
        "18.02.2023 14:30",
        "18-Feb-2023 11:30 GMT-3",
        "Feb 18, 2023 14:30",
        "Sat, 18 Feb 2023 14:30:00 GMT",
        "18 de fevereiro de 2023 às 14h30",
        "20230218143000",
        "1676730600",
        "1676730600000",
        "44975.6041666667",
    ],
)
@pytest.mark.parametrize("header", ["", "url,changed_at\n"])
def test_spellings_of_a_date(saved, header, date):
    path = saved(f"{header}{A},\n{B},{date}\n")
    assert read_changes(path) == [(A, None), (B, MOMENT)]


def test_one_clear_date_settles_the_order_of_the_rest(saved):
    for clear, month in ("25/12/2023", 4), ("12/25/2023", 3):
        changes = read_changes(saved(f"{A};03/04/2023\n{A};{clear}"))
        assert changes[0][1].month == month


PIECES = [A, "b.example", "url", "relevant", "yes", "0", "2023-01-02", "1/2/23", "9" * 20, "é"]
PIECES += [*",;\t|\"' #\n\n\r\\:/[", "\x00", "\x0c", "\x85", "\ufeff", "sep=", "http://", "- "]
PIECES += ["label", "rank", *"]{}()<", '["', '"]', '{"url":']


@settings(max_examples=400)
@given(st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join).map(str.encode))
def test_any_file_gives_a_result_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_bytes(content)
    with suppress(UserError):
        assert all(url.startswith("http") for url in read_urls(path))
    for reader in read_gold, read_labels, read_changes:
        with suppress(UserError):
            assert reader(path)
    with suppress(UserError):
        assert read_seeds(content.decode(errors="surrogateescape"))


@settings(max_examples=300)
@given(st.text("0123456789/-.:+ TZhJanmar,²", max_size=28))
def test_any_text_is_a_date_in_utc_or_none(text):
    moment = parse_date(text)
    assert moment is None or moment.tzinfo is UTC


@pytest.mark.parametrize(
    ("delimiter", "charset"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_labels_are_read_from_an_export_of_any_size(tmp_path, monkeypatch, delimiter, charset):
    monkeypatch.setattr("genrecrawl.want.text.read_text.__defaults__", (1000,))
    text = 'Crème, "brûlée";\n' * 12_000
    with (tmp_path / "rows.csv").open("w", encoding=charset, newline="") as file:
        rows = [[1, A, True, "no", text], [2, C, True, "", text], [3, B, False, "yes", text]]
        csv.writer(file, delimiter=delimiter).writerows(
            [["rank", "url", "relevant", "label", "text"], *rows]
        )
    assert read_labels(tmp_path / "rows.csv") == {A: False, B: True}
