# ruff: noqa: F811  (imported fixtures are named again as arguments)

from tests.support.courses import labels
from tests.support.firefox import firefox  # noqa: F401
from tests.support.processes import eventually

TITLES = "#list .title"


def saved(firefox, pattern):
    return eventually(lambda: "".join(f.read_text() for f in firefox.downloads.glob(pattern)))


def test_the_demo_is_crawled_corrected_reviewed_and_downloaded(firefox, open_app, tmp_path):
    app = open_app()
    firefox.goto(app.url)
    firefox.click("a[href$='?demo']")
    firefox.click("#start .primary")
    firefox.wait_for("#crawl", "Stopped")
    [run] = tmp_path.iterdir()

    firefox.type("#search", "“rye sourdough”")
    eventually(lambda: len(firefox.texts(TITLES)) == 1)
    firefox.click("#download summary")
    firefox.click("#download a[href*='format=csv']")
    assert "rye-sourdough" in saved(firefox, "demo*.csv")
    firefox.call("Refresh")
    firefox.click("#list .no")
    firefox.wait_for("#outcome", "You said no to “Rye sourdough")

    firefox.click("#tabs a[href$=review]")
    firefox.type("body", "y")
    firefox.wait_for("#yes", "1")
    firefox.type("body", "u")
    firefox.wait_for("#outcome", "Undone")
    assert labels(run) == {"http://oven.demo.example/recipes/rye-sourdough": False}
    app.close()
    firefox.type("body", "y")
    firefox.wait_for("#notice", "not saved")


def test_the_report_is_searched_and_saved(firefox, dinners, command, tmp_path):
    command("report", dinners, "-o", tmp_path / "report.html")
    firefox.goto((tmp_path / "report.html").as_uri())
    firefox.type("#search", "grandma’s")
    firefox.call("Refresh")
    assert firefox.texts(TITLES) == ["Grandma's fried chicken"]
    firefox.click("#csv")
    assert len(saved(firefox, "dinners.csv").splitlines()) == 2
