"""Each guide prints what it shows, from the installed wheel, in an empty folder.

`console` and `pycon` blocks are run in order, and `...` stands for lines or part of one.
`sh` blocks need the network or a server, and are not run.
"""

import os
import re
import subprocess

import pytest

from tests.support.installed import OUR_PACKAGES, packages_of
from tests.support.processes import ROOT

GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
NEED_EXTRAS = {"common-crawl", "products"}

BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.S | re.M)
COMMAND = r"[^\n]*<<'END'\n.*?^END|(?:[^\n]*\\\n)*[^\n]*"  # a here-document, or joined lines
STEP = re.compile(rf"^\$ ({COMMAND})\n(.*?)(?=^\$ |\Z)", re.S | re.M)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_the_guide_works_as_written(guide, home, tmp_path):
    options = options_for(home, tmp_path, has_extras=guide.stem in NEED_EXTRAS)
    text = guide.read_text()
    assert re.search(r"```(\w*)", text)[1] in ("console", "pycon"), "Open with the commands"
    for language, block in BLOCK.findall(text):
        if language == "pycon":
            (tmp_path / "block.txt").write_text(block)
            check("python -m doctest -o ELLIPSIS block.txt", "...", options)
        else:
            for command, shown in STEP.findall(block):
                check(command, shown, options)


def test_the_readme_shows_what_the_product_gives(home, tmp_path):
    options, text = options_for(home, tmp_path), (ROOT / "README.md").read_text()
    crawl, audit = (STEP.findall(block) for _, block in BLOCK.findall(text))
    for command, shown in *crawl, audit[0]:
        check(command, shown, options)
    rows = (tmp_path / "pans.csv").read_text("utf-8-sig").splitlines()
    assert len(rows) == 4
    assert all(f"| {row.replace(',', ' | ')} |" in text for row in rows)
    urls = (tmp_path / "sample.csv").read_text().split()
    wanted = [url.endswith("-pan") and "steel" not in url for url in urls]  # that one is too dear
    (tmp_path / "sample.csv").write_text("".join(map("{},{}\n".format, urls, wanted)))
    for command, shown in audit[1:]:
        check(command, shown, options)


def options_for(home, folder, has_extras=False):
    env = {"PATH": f"{home / 'bin'}:{os.defpath}", "HOME": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    if has_extras:
        env["PYTHONPATH"] = f"{packages_of(home)}:{OUR_PACKAGES}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return {"cwd": folder, "env": env, "text": True, **pipes}


def check(command, shown, options):
    if command == "genrecrawl app":  # it serves until it is stopped
        with subprocess.Popen(command.split(), **options) as server:
            printed = server.stdout.readline()
            server.kill()
    else:
        ended = subprocess.run(command, shell=True, **options)
        printed = ended.stdout
        assert ended.returncode == 0, f"{command}\n{printed}"
    pattern = "".join(map(line_pattern, shown.splitlines()))
    matches = re.fullmatch(pattern + r"\s*", printed)
    assert matches, f"$ {command}\nThe guide shows:\n{shown}\nIt printed:\n{printed}"


def line_pattern(line):
    if line == "...":
        return r"(?:.*\n)*?"
    return re.escape(line).replace(re.escape("..."), ".*") + r"\n"
