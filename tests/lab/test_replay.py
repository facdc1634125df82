import json
import random
from urllib.parse import parse_qs, urlsplit

import pytest

from genrecrawl.lab.replay import Arrival, Harvest
from genrecrawl.methods import POLICIES
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.processes import crawl_arguments
from tests.support.sites import Reply, html, redirect

TOPIC = Topic("bread", ("recipe", "ingredients"), ("bread", "flour"))
RECIPE = "A bread recipe. Ingredients: flour, water and salt."
HOME = "http://a.test/"
PAGES = {
    HOME: html("Welcome", ["/news", "/gone", "/list", "/about"]),
    f"{HOME}news": html("Revisit", ["/old", "/"]),
    f"{HOME}list": html("A list", [("/rye", "Bread recipe")]),
    f"{HOME}about": html("About us"),
    f"{HOME}old": html("Old news"),
    f"{HOME}rye": html(RECIPE, title="Rye bread recipe"),
    f"{HOME}island": html(RECIPE + " No page links here."),
}


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC, method="classic", threshold=0.4)


@pytest.fixture
def order(command, tmp_path):
    def replay(*args):
        done = command("replay", *args, "--order", tmp_path / "order.txt")
        assert done.returncode == 0, done.stderr
        return (tmp_path / "order.txt").read_text().split()

    return replay


@pytest.mark.parametrize(
    ("policy", "names"),
    [
        ("breadth-first", ["", "news", "list", "about", "old", "rye"]),
        ("link-context", ["", "news", "list", "rye", "about", "old"]),
    ],
)
def test_the_order_is_that_on_paper(run, order, policy, names):
    assert order(run, "--seeds", HOME, "--policy", policy) == [HOME + name for name in names]


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_visits_each_linked_page_once_and_changes_nothing(run, order, policy):
    before = (run / DATABASE).read_bytes()
    visited = order(run, "--seeds", HOME, "--policy", policy)
    assert sorted(visited) == sorted(PAGES.keys() - {f"{HOME}island"})
    assert (run / DATABASE).read_bytes() == before


def test_max_pages_counts_visits(run, order):
    assert len(order(run, "--seeds", HOME, "--max-pages", 4)) == 4


def test_figures_and_plot(run, command, tmp_path):
    (tmp_path / "gold.txt").write_text(f"{HOME}rye\n{HOME}island\n")
    args = ["replay", run, "--seeds", HOME, "--policy", "breadth-first"]
    args += ["--gold", tmp_path / "gold.txt"]
    found = json.loads(command(*args, "--json", "--plot", tmp_path / "curve.svg").stdout)
    assert (found["method"], found["gold"], found["found"]) == ("classic", 2, 1)
    last = {"visits": 6, "requests": 7, "found": 1, "harvest_rate": 1 / 6, "recall": 1.0}
    [mark] = found["curve"]
    assert last.items() <= mark.items()
    with Run.open(run) as opened:
        sizes = {visit.url: len(visit.body) / 1e6 for visit in opened.visits(bodies=True)}
    assert mark["wanted_megabytes"] == sizes[f"{HOME}rye"]
    assert mark["megabytes"] == pytest.approx(sum(sizes.values()) - sizes[f"{HOME}island"])
    assert 0 < mark["mean_score"] < 1
    assert "<svg" in (tmp_path / "curve.svg").read_text()
    assert "6 pages visited, 1 of the run's 2 gold pages reached" in command(*args).stdout


def test_harvest_on_paper():
    harvest = Harvest([Arrival(str(n), n, n in (2, 3, 7)) for n in range(1, 9)])
    assert [harvest.visits_to(share) for share in (25, 50, 90)] == [2, 3, 7]
    assert harvest.recall_after(3) == 2 / 3
    assert Harvest([]).to_dict()["visits_to_per_cent"]["90"] is None


@pytest.mark.parametrize(
    ("args", "says"),
    [
        ([], "--seeds"),
        (["--seeds", "http://elsewhere.test/"], "matches a page"),
        (["--seeds", HOME, "--policy", "siblings"], "Did you mean 'sibling'"),
        (["--seeds", HOME, "--method", "clasic"], "Did you mean 'classic'"),
        (["--seeds", HOME, "--max-pages", "0"], "1 or more"),
        (["--seeds", HOME, "--plot", "curve.doc"], ".png"),
        (["--seeds", HOME, "--gold", "gold.txt"], "matches a page"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(run, command, tmp_path, monkeypatch, args, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.txt").write_text("http://elsewhere.test/\n")
    done = command("replay", run, *args, "--order", "order.txt")
    assert done.returncode == 2
    assert says in done.stderr
    assert not (tmp_path / "order.txt").exists()


def test_a_run_with_no_pages_is_refused(make_run, command):
    done = command("replay", make_run({}, TOPIC), "--seeds", HOME)
    assert done.returncode == 2
    assert "no pages" in done.stderr


def tangle():
    """Recipes among other pages, with dead links, redirects and links out of scope."""
    dice = random.Random(1)
    paths = [f"/{dice.choice(['food', 'news', 'shop'])}/{n}.html" for n in range(70)]
    targets = [*paths, *(f"/gone/{n}" for n in range(15)), *(f"/go/{n}" for n in range(10))]
    routes = {f"/go/{n}": redirect(paths[7 * n]) for n in range(10)}
    for n, path in enumerate(paths):
        good = "food" in path
        links = [(to, dice.choice(["more", "bread", "recipe"])) for to in dice.sample(targets, 6)]
        text = f"Page {n}. {RECIPE * dice.randint(1, 3) if good else dice.choice(['Flour', 'Tea'])}"
        routes[path] = html(text, [*links, f"http://denied.test/{n}"], "Bread recipe" * good)
    return routes, paths


@pytest.mark.parametrize(
    ("method", "start"),
    [("classic", "seeds"), ("classic", "sitemaps"), ("adaptive", "seeds"), ("adaptive", "search")],
)
def test_a_replay_repeats_the_order_of_a_live_crawl(serve, scrapy, order, tmp_path, method, start):
    routes, paths = tangle()

    def search(request):
        if not request.path.startswith("/search?"):
            return Reply(status=404)
        found = random.Random(str(parse_qs(urlsplit(request.path).query))).sample(paths, 3)
        results = [{"url": site.url(path), "title": path} for path in found]
        return Reply(json.dumps({"results": results}), headers={"Content-Type": "application/json"})

    if start != "search":  # which leaves the crawl to guess at a sitemap that is not there
        listed = "".join(f"<url><loc>{path}</loc></url>" for path in paths[40:])
        routes["/robots.txt"] = "Sitemap: /index.xml"
        routes["/index.xml"] = "<sitemapindex><sitemap><loc>/map.xml</loc></sitemap></sitemapindex>"
        routes["/map.xml"] = f"<urlset>{listed}</urlset>"
    site = serve(routes | {"*": search})
    seeds = ",".join(site.url(path) for path in ("/go/1", "/gone/0", *paths[:3]))
    starts = {
        "seeds": {"seeds": seeds, "search": "none"},
        "sitemaps": {"seeds": seeds, "search": "none", "sitemaps": "yes"},
        "search": {"search": f"searxng:{site.url('')}"},
    }
    arguments = {"genre": "recipe,ingredients", "content": "bread,flour", "deny": "denied.test"}
    arguments |= {"run": "run", "method": method, "max_pages": 70, **starts[start]}
    done = scrapy(*crawl_arguments(settings={"CONCURRENT_REQUESTS": 1}, **arguments))
    assert done.returncode == 0, done.stderr

    assert ("/map.xml" in site.paths) == (
        start != "search" and (method, start) != ("classic", "seeds")
    )
    live = [site.url(path) for path in site.paths if path in paths]
    with Run.open(tmp_path / "run") as log:
        assert len(live) == log.page_count() > 40
    assert order(tmp_path / "run") == live
    assert order(tmp_path / "run", "--policy", "breadth-first") != live
