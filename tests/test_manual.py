"""The manual holds together, and agrees with the code. test_guides.py runs its commands."""

import re
import subprocess
import sys

import pytest

from genrecrawl.api import ExamplesSpider, GenreSpider, MonitorSpider, SiteSpider
from genrecrawl.commands._crawl_help import ARGUMENTS, SETTINGS
from tests.support.processes import ROOT
from tools import reference

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_site_builds_with_search_and_no_warning(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    assert "sourdough" in (tmp_path / "search" / "search_index.json").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_is_that_of_the_code():
    for path, text in reference.pages().items():
        assert path.read_text() == text, "Run: python -m tools.reference"


def test_every_argument_and_setting_has_its_help():
    for spider in GenreSpider, ExamplesSpider, SiteSpider, MonitorSpider:
        described = {
            name
            for heading, meanings in ARGUMENTS.items()
            if spider.name in heading.partition(":")[2]
            for names in meanings
            for name in names.split(", ")
        }
        assert described == set(spider().argument_names()), "See commands/_crawl_help.py"
    source = "".join(path.read_text() for path in (ROOT / "genrecrawl").rglob("*.py"))
    assert set(re.findall(r"GENRECRAWL_[A-Z_]+", source)) == set(SETTINGS)
