import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.judge.examples.reading import MAX_EXAMPLES, read_examples
from tests.support.sites import html

CORPUS = """<ext id=1 cad="Cotidiano" sec="cot" sem="94a">
<s><t> Chuva alaga a estação </t></s>
<s><a> Da Redação </a></s>
<p><s> Os trens pararam . </s>
<s> Ninguém se feriu . </s></p>
</ext>
<ext id=2 cad="Esporte" sec="des" sem="94a">
<p><s> O jogo acabou empatado . </s></p>
</ext>
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def titles(argument):
    return [page.title for page in read_examples(argument).pages]


def test_files_folders_and_urls_mix(folder):
    (folder / "saved" / "b_files").mkdir(parents=True)
    (folder / "saved" / "b.html").write_text(html("Toast", title="Breakfast"))
    (folder / "saved" / "b_files" / "script.txt").write_text("var x")
    (folder / "saved" / ".hidden").write_text("Hidden")
    (folder / "tea, cake.txt").write_text("Tea time\n\nScones")
    examples = read_examples("tea, cake.txt, saved,http://a.example/0,,12.html,b.example/page")
    assert [page.title for page in examples.pages] == ["Tea time", "Breakfast"]
    assert [url.partition("//")[2] for url in examples.urls] == [
        "a.example/0,,12.html",
        "b.example/page",
    ]
    assert not examples.problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_corpus_gives_an_example_for_each_extract(folder, encoding):
    (folder / "corpus").write_bytes(CORPUS.replace("\n", "\r\n").encode(encoding))
    first, second = read_examples("corpus").pages
    assert first.title == "Chuva alaga a estação"
    assert first.blocks == [first.title, "Os trens pararam . Ninguém se feriu ."]
    assert (second.title, second.text) == ("", "O jogo acabou empatado .")


def test_a_long_corpus_is_cut_and_the_user_told(folder):
    extracts = (f"<ext id={n}><p><s>Notícia {n}</s></p></ext>" for n in range(300))
    (folder / "corpus.txt").write_text("\n".join(extracts), encoding="utf-8")
    examples = read_examples("corpus.txt")
    assert len(examples.pages) == MAX_EXAMPLES
    [problem] = examples.problems
    assert "extract 101" in problem


def test_a_file_of_urls_lists_examples(folder):
    (folder / "urls.txt").write_text("url\n\nhttp://a.example/1\n# old\nhttp://a.example/2\n")
    assert read_examples("urls.txt").urls == ["http://a.example/1", "http://a.example/2"]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("empty.txt", b" \n", "empty"),
        ("blank.html", b"<html><body><img src=x></body></html>", "no text"),
        ("photo.jpg", bytes(range(32)) * 9, "binary"),
        ("letter.docx", b"PK\x03\x04...", "office"),
        ("broken.pdf", b"%PDF-1.4 nothing", "PDF"),
        ("missing.html", None, "no such file"),
        ("nowhere/page", None, "no such file"),
    ],
)
def test_an_unusable_example_is_named_and_the_others_are_kept(folder, name, body, cause):
    (folder / "good.txt").write_text("Good")
    if body:
        (folder / name).write_bytes(body)
    examples = read_examples(f"{name},good.txt")
    assert [page.title for page in examples.pages] == ["Good"]
    [problem] = examples.problems
    assert name in problem
    assert cause in problem.partition("left out")[2]


def test_copies_count_once(folder):
    for name in "ab":
        (folder / f"{name}.txt").write_text("Same")
    assert titles(".") == ["Same"]


def test_nothing_at_all_is_refused():
    with pytest.raises(UserError, match="-a examples="):
        read_examples(" , ")


@given(body=st.binary(max_size=200) | st.text("<>ext id=tp/a\n", max_size=80).map(str.encode))
def test_any_file_is_read_or_named(tmp_path_factory, body):
    path = tmp_path_factory.mktemp("any") / "example"
    path.write_bytes(body)
    examples = read_examples(str(path))
    assert examples.pages or examples.urls or examples.problems
