# ruff: noqa: F811  (imported fixtures are named again as arguments)

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from genrecrawl.api import read_results
from genrecrawl.demo import demo_pages
from genrecrawl.store import signals
from genrecrawl.store.run import Run
from tests.support import kitchen
from tests.support.browser import browser, fits_a_phone, tab  # noqa: F401
from tests.support.courses import BEST, CLASSIC, MARKED, MARKUP, PAGES, TOPIC, label, labels
from tests.support.crawls import recipe
from tests.support.processes import eventually
from tests.support.sites import Reply

ROWS = "#list tbody tr"


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC, **CLASSIC)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def press(tab, key):
    """Give an answer, and wait for what follows it."""
    before = tab.url
    tab.keyboard.press(key)
    expect(tab).not_to_have_url(before)
    expect(tab.locator("body")).to_have_attribute("aria-busy", "false")


def result_urls(path):
    return {row["url"] for row in read_results(path)}


def test_from_a_sentence_to_a_file(tab, open_app, tmp_path):
    tab.may_fail = True
    tab.goto(open_app().url)
    expect(tab.get_by_text("None yet")).to_be_visible()
    tab.keyboard.type("Recipes for bread.\n")
    expect(tab.get_by_label("Kind of page")).to_have_value("recipe")
    expect(tab.get_by_label("Subject", exact=True)).to_have_value("bread")
    tab.get_by_label("Kind of page").clear()
    tab.get_by_text("Your own lists of words").click()
    tab.get_by_label("Words of the kind").fill("recipe, ingredients, method, servings")
    tab.get_by_label("Words of the subject").fill("bread, dough, yeast, loaf")
    tab.get_by_label("Search service").select_option("none")
    button(tab, "Start the crawl").click()
    expect(tab.get_by_role("alert").first).to_contain_text("nowhere to start")
    tab.get_by_label("Seeds").fill("www.demo.example\nhttp://oven.demo.example/")
    tab.get_by_label("Budget").press("Enter")
    expect(tab.locator("#crawl")).to_contain_text("no link is left", timeout=120_000)
    expect(tab.locator("#list")).to_contain_text("Rye sourdough bread")

    tab.get_by_text(re.compile(r"Download \d+ rows")).click()
    with tab.expect_download() as saving:
        tab.get_by_role("link", name=".csv").click()
    assert "rye-sourdough" in saving.value.path().read_text()
    [path] = tmp_path.iterdir()
    with Run.open(path) as made:
        expect(tab.locator("#crumb")).to_have_text(made.spec.topic.name)
        assert made.spec.topic.content == ("bread", "dough", "yeast", "loaf")

    tab.get_by_role("link", name="Overview").click()
    expect(tab.locator("#advice")).to_contain_text("More budget would find no more")
    button(tab, "Group the results").click()
    tab.locator("#clusters h3 a").first.click(timeout=120_000)
    expect(tab.get_by_label("Group")).to_have_value("1")
    expect(tab.locator("#app")).to_have_attribute("data-refresh", "5")  # grouping has ended
    assert "demo.example" not in (path / "cluster.log").read_text()


def test_a_crawl_is_followed_answered_stopped_and_resumed(tab, open_app, serve, tmp_path):
    def page(request):
        number = int(request.path.strip("/") or 0)
        return recipe("n" + "x" * number, [f"/{number + 1}"])

    site = serve({"/robots.txt": "", "/.well-known/tdmrep.json": Reply(status=404), "*": page})
    app = open_app("DOWNLOAD_DELAY=0.4", "USER_AGENT=from-the-app")
    form = {"genre": "recipe, ingredients", "content": "bread, yeast", "seeds": site.url()}
    tab.goto(f"{app.url}new?{urlencode(form | {'search': 'none'})}")
    button(tab, "Start the crawl").click()
    expect(tab.locator(ROWS).nth(2)).to_be_visible(timeout=120_000)
    button(tab.locator(ROWS).first, "Yes").click()
    expect(tab.locator("#outcome")).to_contain_text("You said yes")
    [path] = tmp_path.iterdir()
    assert list(labels(path).values()) == [True]

    tab.goto("about:blank")
    app.close()
    assert signals.is_locked(path)
    tab.goto(open_app().url)
    expect(tab.locator("#runs")).to_contain_text("crawling")
    tab.get_by_role("link", name="bread pages", exact=True).click()
    button(tab, "Stop").click()
    expect(tab.locator("#crawl")).to_contain_text("Stopped")
    with Run.open(path) as stopped:
        spent = stopped.spent()
    assert site.log[0].headers["User-Agent"] == "from-the-app"
    tab.get_by_label("more requests").fill("3")
    tab.keyboard.press("Enter")
    said = f"Stopped after {spent + 3} requests: the budget is spent"
    expect(tab.locator("#crawl")).to_contain_text(said, timeout=120_000)


def test_examples_start_a_crawl_and_a_failed_one_can_be_edited(tab, open_app, serve, tmp_path):
    empty, loaf = serve({}), "http://oven.demo.example/recipes/rye-sourdough"
    tab.may_fail = True
    tab.goto(f"{open_app().url}new?spider=examples")
    tab.get_by_label("Addresses").fill(empty.url("/gone"))
    tab.get_by_label("Search service").select_option("none")
    button(tab, "Start the crawl").click()
    expect(tab.get_by_role("main")).to_contain_text("404", timeout=120_000)
    expect(tab.get_by_role("main")).not_to_contain_text("-a ")
    tab.get_by_role("link", name="Edit and try again").click()
    expect(tab.get_by_label("Addresses")).to_have_value(empty.url("/gone"))

    tab.get_by_label("Addresses").fill("http://oven.demo.example/recipes/country-loaf")
    upload = {"name": "../rye.html", "mimeType": "text/html", "buffer": demo_pages()[loaf].encode()}
    tab.get_by_label("Or files").set_input_files(upload)
    tab.get_by_label("Name").fill("My loaves")
    tab.get_by_label("Seeds").fill("no address")
    button(tab, "Start the crawl").click()  # refused, and the file stays chosen
    expect(tab.locator("#problem")).to_contain_text("is no web address")
    tab.get_by_label("Seeds").fill("www.demo.example")
    button(tab, "Start the crawl").click()
    expect(tab.locator("#crawl")).to_contain_text("Stopped", timeout=120_000)
    expect(tab.locator("h1")).to_have_text("My loaves")
    expect(tab.locator("#list")).to_contain_text("Rye sourdough bread")
    assert len(list(tmp_path.glob("my-loaves*/examples/*"))) == 2


def test_any_row_is_one_click_and_the_view_is_in_the_url(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/results")
    rows = tab.locator(ROWS)
    rejected = rows.nth(22).locator(".address").inner_text()
    button(rows.nth(22), "No").click()
    expect(tab.locator("#status")).to_have_text("1–50 of 59")
    assert labels(dinners) == {rejected: False}
    expect(rows.nth(22).locator(".title a")).to_be_focused()

    tab.keyboard.press("/")
    tab.keyboard.type('"fried chicken"')
    expect(rows).to_have_count(1)
    tab.reload()
    expect(rows).to_have_count(1)
    tab.get_by_role("link", name="Grandma's fried chicken").click()
    expect(tab.locator("#fields")).to_contain_text("2010-05-04")
    expect(tab.locator("#why")).to_contain_text("Threshold")
    tab.get_by_role("link", name="Back").click()
    expect(tab.get_by_role("searchbox")).to_have_value('"fried chicken"')

    tab.get_by_role("searchbox").fill("boat")
    tab.get_by_role("radio", name="Left out").check()
    expect(rows).to_have_count(5)
    tab.keyboard.press("j")
    tab.keyboard.press("j")
    kept = rows.nth(1).locator(".address").inner_text()
    press(tab, "y")
    assert labels(dinners) == {rejected: False, kept: True}


def idle(tab):
    expect(tab.locator("body")).to_have_attribute("aria-busy", "false")


def selected(tab):
    return tab.evaluate("document.activeElement.closest('[data-row]')?.dataset.row")


def hold_answers(tab):
    """Keeps each answer from the server until the function that this gives is called."""
    held = []
    tab.route("**", lambda r: held.append(r) if r.request.method == "POST" else r.continue_())

    def release():
        while not held:
            tab.wait_for_timeout(20)
        held.pop().continue_()

    return release


@pytest.mark.parametrize("screen", ["results", "review", f"page?url={kitchen.FRIED}"])
def test_space_after_a_click_answers_nothing(tab, dinners, open_app, screen):
    tab.set_viewport_size({"width": 1000, "height": 400})
    tab.goto(f"{open_app().url}runs/dinners/{screen}")
    button(tab, "No").first.click()
    expect(tab.locator("#outcome")).to_contain_text("You said no")
    idle(tab)
    before = tab.evaluate("scrollY")
    tab.keyboard.press("Space")
    eventually(lambda: tab.evaluate("scrollY") > before)
    idle(tab)
    assert list(labels(dinners).values()) == [False]


def test_the_selection_stays_on_its_page_while_rows_move(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/results")
    for key in "jjj":
        tab.keyboard.press(key)
    chosen, first = selected(tab), tab.locator(ROWS).first.get_attribute("data-row")
    label(dinners, {first: False})
    tab.evaluate("document.getElementById('app').dataset.refresh = 1")
    expect(tab.locator("#status")).to_contain_text("of 59")
    assert selected(tab) == chosen
    press(tab, "y")
    assert labels(dinners) == {first: False, chosen: True}
    assert selected(tab) == chosen


def test_keys_during_a_save_count_for_the_rows_that_were_seen(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/results")
    urls = [tab.locator(ROWS).nth(n).get_attribute("data-row") for n in range(5)]
    release = hold_answers(tab)
    for key in "jnjjyjnuj":
        tab.keyboard.press(key)
    for _ in range(4):
        release()
    idle(tab)
    assert labels(dinners) == {urls[0]: False, urls[2]: True}
    assert selected(tab) == urls[4]


def test_a_key_for_a_page_not_yet_shown_is_refused_aloud(tab, run, open_app):
    tab.goto(open_app(reviewed="run").url)
    seen, release = tab.locator("#address").inner_text(), hold_answers(tab)
    tab.keyboard.press("y")
    tab.keyboard.press("n")
    release()
    expect(tab.get_by_role("alert")).to_contain_text("not counted")
    assert labels(run) == {seen: True}


def test_the_reader_steps_through_the_list_as_it_was_filtered(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/results?host=b.example&sort=title")
    urls = [tab.locator(ROWS).nth(n).get_attribute("data-row") for n in range(3)]
    tab.locator(".title a").first.click()
    expect(tab.locator("#address")).to_have_text(urls[0])
    for key in "jnj":
        press(tab, key)
    expect(tab.locator("#address")).to_have_text(urls[2])
    assert labels(dinners) == {urls[1]: False}
    tab.get_by_role("link", name="Back").click()
    expect(tab.locator("#status")).to_have_text("1–19 of 19")


def test_a_run_is_copied_renamed_and_deleted_by_keyboard(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/manage")
    button(tab, "Make a copy").press("Enter")
    tab.get_by_role("link", name="Rename, copy or delete dinners (copy)").press("Enter")
    tab.get_by_label("Name").fill("Suppers")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Rename, copy or delete dinners").press("Enter")
    button(tab, "Delete").press("Enter")  # not without the tick
    tab.get_by_label("I no longer need it").press("Space")
    button(tab, "Delete").press("Enter")
    expect(tab.locator("#runs .title")).to_have_text(["Suppers"])
    assert not dinners.exists()


def test_a_slow_double_click_answers_one_row(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/results")
    button(tab.locator(ROWS).first, "No").click()
    expect(tab.locator("#status")).to_have_text("1–50 of 59")
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    expect(tab.locator("body")).to_have_attribute("aria-busy", "false")
    assert len(labels(dinners)) == 1


def test_a_dropped_host_lists_its_pages_and_each_can_be_kept(tab, dinners, open_app):
    tab.goto(f"{open_app().url}runs/dinners/results")
    button(tab.locator(ROWS, has_text="b.example").first, "drop this host").click()
    removed = tab.locator(".removed li")
    expect(removed).to_have_count(20)
    button(removed.first, "Keep").click()
    expect(tab.locator("#status")).to_have_text("1–41 of 41")
    expect(removed).to_have_count(19)
    expect(tab.locator(".kept li")).to_have_count(1)
    button(tab, "Keep all").click()
    expect(tab.locator("#status")).to_have_text("1–50 of 60")
    assert labels(dinners) == {}
    for total in 41, 40, 60:
        press(tab, "u")
        expect(tab.locator("#status")).to_contain_text(f"of {total}")
    assert labels(dinners) == {}


def test_what_an_answer_moves_is_named(tab, make_run, open_app):
    mirror = "http://mirror.example/of/the/course"
    run = make_run(PAGES | {mirror: PAGES[BEST]}, TOPIC, **CLASSIC)
    before = result_urls(run)
    tab.goto(f"{open_app().url}runs/run/page?url={mirror}")
    press(tab, "y")  # which makes the other address the copy
    assert before - result_urls(run) == {BEST}
    expect(tab.locator(".removed a")).to_have_text(["Zebra course"])
    expect(tab.locator(".added")).to_have_count(0)
    button(tab, "Keep").click()
    expect(tab.locator("#outcome")).to_contain_text("You kept 1 other result")
    expect(tab.locator("#outcome")).not_to_contain_text("removed")
    assert labels(run) == {mirror: True}
    assert result_urls(run) == before | {mirror}


def test_keys_label_skip_and_undo_across_reloads(tab, run, open_app):
    tab.goto(open_app(reviewed="run").url)
    address, seen = tab.locator("#address"), []
    for key in "yns":
        seen.append(address.inner_text())
        press(tab, key)
    assert len({*seen, address.inner_text()}) == 4
    assert labels(run) == {seen[0]: True, seen[1]: False}

    waiting = address.inner_text()
    tab.reload()
    expect(address).to_have_text(waiting)
    for url, left in zip(seen[::-1], (2, 1, 0), strict=True):
        press(tab, "u")
        expect(address).to_have_text(url)
        assert len(labels(run)) == left
    expect(button(tab, "Undo")).to_be_disabled()


def test_undo_means_this_tabs_answer(tab, run, open_app):
    url, other = open_app(reviewed="run").url, tab.context.new_page()
    tab.goto(url)
    title = tab.locator("h1").inner_text()
    press(tab, "y")
    other.goto(url)
    theirs = other.locator("#address").inner_text()
    press(other, "n")
    expect(button(tab, "Undo")).to_have_accessible_description(f"You said yes to “{title}”.")
    press(tab, "u")
    assert labels(run) == {theirs: False}


def test_an_answer_to_a_stopped_app_is_not_saved_and_old_ones_can_be_changed(tab, run, open_app):
    app, tab.may_fail = open_app(reviewed="run"), True
    tab.goto(app.url)
    wrong = tab.locator("#address").inner_text()
    press(tab, "n")
    app.close()
    tab.keyboard.press("y")
    expect(tab.get_by_role("alert")).to_contain_text("Your answer was not saved")
    expect(tab.locator("article")).to_be_visible()

    tab.goto(open_app(reviewed="run").url)
    tab.get_by_role("link", name="Answers").click()
    expect(tab.locator("#answers .address")).to_have_text([wrong])
    button(tab, "Yes").click()
    expect(button(tab, "Yes")).to_have_attribute("aria-pressed", "true")
    assert labels(run) == {wrong: True}
    button(tab, "Yes").click()
    expect(tab.get_by_text("None yet")).to_be_visible()


def test_on_a_phone_the_verdict_the_text_and_the_controls_are_in_view(tab, make_run, open_app):
    menu = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(80))
    article = kitchen.PAGES[kitchen.FRIED].replace("<body>", f"<body><nav><ul>{menu}</ul></nav>")
    make_run({kitchen.FRIED: article}, kitchen.TOPIC, **kitchen.CHOICES)
    tab.goto(open_app(reviewed="run").url)
    assert fits_a_phone(tab)
    for part in tab.locator("#verdict"), tab.locator(".text p").first, button(tab, "Yes"):
        expect(part).to_be_in_viewport()
    tab.get_by_text("Fields, and why").click()
    expect(tab.locator("#fields")).to_be_in_viewport()
    expect(tab.locator(".text")).not_to_contain_text("Section")


def test_every_screen_is_dark_narrow_inert_and_local(tab, run, open_app):
    label(run, {MARKED: True})
    url = open_app().url
    tab.emulate_media(color_scheme="dark")
    screens = [f"runs/run/{name}?url={MARKED}" for name in ("results", "page", "review", "answers")]
    for path in "", "new", "new?spider=examples", "runs/run/overview", "runs/run/manage", *screens:
        tab.goto(url + path)
        tab.set_viewport_size({"width": 790, "height": 700})
        assert tab.evaluate("document.documentElement.scrollWidth") <= 790, path
        assert fits_a_phone(tab), path
        expect(tab.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")
        assert (MARKUP in tab.locator("body").inner_text()) == (path in screens)
        assert tab.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert all(requested.startswith(url) for requested in tab.requested)


def test_the_table_is_steered_by_keyboard(tab, pans, open_app):
    tab.goto(f"{open_app().url}runs/pans/results")
    tab.keyboard.press("c")
    tab.keyboard.type("material\n")
    materials = tab.locator('td[data-label="material"]')
    expect(materials).to_have_count(4)
    button(tab, "price").press("Enter")
    expect(materials.first).to_have_text("Aluminium")
    tab.keyboard.press("Enter")
    expect(materials.first).to_have_text("Copper")
    tab.get_by_label("Filter by material").press_sequentially("iron")
    expect(materials).to_have_text(["Cast iron", "Enamelled iron"])
    assert fits_a_phone(tab)
    materials.get_by_role("link").first.press("Enter")
    expect(tab.locator("#evidence mark")).to_contain_text("Cast iron")
    tab.get_by_role("link", name="Back").click()
    expect(materials).to_have_count(2)
    tab.wait_for_load_state()  # the rows show before the keys work

    tab.keyboard.press("e")
    tab.get_by_label("Only where").fill("price < 20")
    tab.keyboard.press("Enter")
    expect(materials).to_have_text(["Enamelled iron"])
    expect(tab.locator("#edit")).to_contain_text("price < 20")
    expect(tab.locator("#edit")).to_be_focused()
    button(tab, "Remove the column material").click()
    expect(tab.locator(ROWS)).to_have_count(2)
