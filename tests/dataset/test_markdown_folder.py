import json
from pathlib import PureWindowsPath

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.dataset.markdown_folder import FRONT_MATTER, MANIFEST, file_name, write_folder
from genrecrawl.errors import UserError

SITE = "http://docs.example"


def row(path, markdown="Text", **fields):
    empty = {"duplicates": [], "redirected_from": []}
    return {"url": SITE + path, "title": "T", "markdown": markdown, **empty, **fields}


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*.md") if path.is_file())


STEPS = st.sampled_from(
    ["..", "%2e%2e", "%2F", "%5C", "CON", "nul.txt", "a.md", "a.", " ", "C:", "é"]
)


@given(st.lists(STEPS | st.text(max_size=90), max_size=8))
def test_any_url_gives_a_name_inside_the_folder_that_windows_takes(steps):
    path = PureWindowsPath(name := file_name(f"{SITE}:8080/{'/'.join(steps)}"))
    assert not path.anchor
    assert len(name) <= 170
    for part in path.parts:
        assert not (part.endswith((".", " ")) or PureWindowsPath(part).is_reserved())
        assert not set(part) & set('<>:"|?*\0')
        assert len(part.encode()) <= 255


def test_urls_that_give_one_name_get_distinct_files_and_keep_them(tmp_path):
    rows = [row(path) for path in ("/a", "/A", "/a.html", "/a/", "/a/index.html", "/a.md/b")]
    write_folder(rows, tmp_path, FRONT_MATTER)
    assert len({name.lower() for name in files(tmp_path)}) == len(rows)
    names = json.loads((tmp_path / MANIFEST).read_text())
    write_folder(rows[::-1], tmp_path, FRONT_MATTER)
    assert json.loads((tmp_path / MANIFEST).read_text()) == names


def test_links_lead_to_the_files_and_front_matter_stays_data(tmp_path):
    text = f"[b]({SITE}/old#part) [out]({SITE}/c) `[b]({SITE}/b)`\n\n```\n[b]({SITE}/b)\n```"
    title = 'x"\n---\ny: <b>\x85'
    rows = [row("/guide/a", text, title=title), row("/b", redirected_from=[f"{SITE}/old"])]
    write_folder(rows, tmp_path, FRONT_MATTER)
    _, head, body = (tmp_path / "docs.example/guide/a.md").read_text().split("---\n", 2)
    assert yaml.safe_load(head) == {"url": f"{SITE}/guide/a", "title": title[:-1] + " "}
    assert body.strip() == text.replace(f"{SITE}/old", "../b.md")


def test_only_its_own_files_are_replaced_or_removed(tmp_path):
    (folder := tmp_path / "out" / "docs.example").mkdir(parents=True)
    (folder / "mine.md").write_text("mine")
    (tmp_path / "elsewhere").mkdir()
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    write_folder([row("/mine"), row("/old/a"), row("/linked/a")], folder.parent, FRONT_MATTER)
    assert list((tmp_path / "elsewhere").iterdir()) == []
    (tmp_path / "outside.md").write_text("kept")
    listed = json.loads((folder.parent / MANIFEST).read_text()) | {"x": "../outside.md"}
    (folder.parent / MANIFEST).write_text(json.dumps(listed))
    write_folder([row("/new")], folder.parent, FRONT_MATTER)
    assert files(tmp_path) == ["out/docs.example/mine.md", "out/docs.example/new.md", "outside.md"]
    assert (folder / "mine.md").read_text() == "mine"
    assert not (folder / "old").exists()


def test_a_failure_changes_nothing(tmp_path):
    def failing():
        yield row("/a", "New")
        raise UserError("stop")

    write_folder([row("/a", "Old"), row("/b")], tmp_path, FRONT_MATTER)
    with pytest.raises(UserError):
        write_folder(failing(), tmp_path, FRONT_MATTER)
    assert len(files(tmp_path)) == 2
    assert "Old" in (tmp_path / "docs.example/a.md").read_text()
