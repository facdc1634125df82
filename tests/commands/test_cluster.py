import csv
import json
import random
import sys

import numpy as np
import pytest
from scipy.io import mmread

from benchmarks.clustering import gold_classes, purities
from benchmarks.common import SUBJECT_TOPICS
from genrecrawl.published.clustering.kmeans import l2_normalise, silhouette
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic

SUBJECTS = {
    "bread": "flour yeast dough oven crust knead loaf starter rye salt",
    "stars": "galaxy telescope orbit planet comet nebula moon eclipse gravity quasar",
    "música": "violão acorde ritmo melodia canção piano tambor coral flauta harmonia",
}


def pages(each=8):
    draw = random.Random(1)
    made = {}
    for index, (subject, vocabulary) in enumerate(SUBJECTS.items()):
        for number in range(each):
            sentences = (
                f"<p>This is about the {' and the '.join(draw.sample(vocabulary.split(), 4))}.</p>"
                for _ in range(3)
            )
            made[f"http://site.example/{index}/{number}"] = (
                f"<title>=Notes on {subject} {number}</title>{''.join(sentences)}"
            )
    return made


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_groups_and_files(command, make_run):
    made = pages()
    run = make_run(made)
    done = command("cluster", run, "--json")
    found, folder = json.loads(done.stdout), run / "clusters"
    assert found == json.loads((folder / "clusters.json").read_text(encoding="utf-8"))
    assert (found["k"], found["k_chosen"], found["selection"]) == (3, True, "all")
    for group in found["groups"]:
        (index,) = {int(url.split("/")[3]) for url in group["urls"]}
        subject, vocabulary = list(SUBJECTS.items())[index]
        assert set(group["terms"]) <= {subject, *vocabulary.split()}
        assert group["representative"]["url"] == group["urls"][0]
        assert group["summary"].split(". ")[0] in "".join(made[url] for url in group["urls"])

    rows, terms = table(folder / "pages.csv"), table(folder / "terms.csv")
    matrix = mmread(folder / "matrix.mtx").toarray()
    assert matrix.shape == (len(rows), len(terms))
    assert matrix.sum(axis=0).tolist() == [int(term["count"]) for term in terms]
    column = [term["term"] for term in terms].index("violão")
    assert matrix[:, column].tolist() == [made[row["url"]].count("violão") for row in rows]
    assert rows[0]["title"].startswith("'=")
    for plot in "clusters.png", "terms.png":
        assert (folder / plot).read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def without_plots(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.mark.usefixtures("without_plots")
def test_which_pages_and_where_to(command, make_run, tmp_path):
    topic = Topic("bread", (), ("bread", "flour", "dough"))
    run = make_run(pages(), topic, method="classic", threshold=0.05)
    done = command("cluster", run, "-k", 2, "-o", tmp_path / "out")
    assert done.stdout.startswith("8 pages in 2 groups")
    assert "'plots' extra" in done.stderr
    assert (tmp_path / "out" / "matrix.mtx").exists()
    assert [path.name for path in (run / "clusters").iterdir()] == ["clusters.json"]
    assert command("cluster", run, "--all").stdout.startswith("24 pages in 3 groups")
    (tmp_path / "urls").write_text("site.example/0/0\nsite.example/1/0")
    assert command("cluster", run, "--urls", tmp_path / "urls").stdout.startswith("2 pages")


@pytest.mark.usefixtures("without_plots")
@pytest.mark.parametrize(
    ("texts", "k", "groups"),
    [
        (["word"], [], 1),
        (["one page", "other text"], ["-k", 2], 2),
        (["same words"] * 6, ["-k", 3], 1),
        (["same words"] * 6, [], 1),
        (["red fish", "red fish", "the", "blue sky", "blue sky"], ["-k", 2], 2),
        (["数据库系统", "数据库设计", "面包食谱", "面包做法"], [], 2),
    ],
)
def test_tiny_and_odd_collections(command, make_run, texts, k, groups):
    run = make_run({f"http://a.example/{n}": f"<p>{text}</p>" for n, text in enumerate(texts)})
    found = json.loads(command("cluster", run, "--json", *k).stdout)
    assert found["k"] == groups
    assert sum(group["size"] for group in found["groups"]) == len(texts)


@pytest.mark.parametrize(
    ("made", "topic", "arguments", "message"),
    [
        ({}, None, [], "no pages"),
        ({"http://a.example/": "<p>the 1</p>"}, None, [], "no words"),
        (pages(1), None, ["-k", 4], "from 1 to 3"),
        (pages(1), None, ["-k", 0], "from 1 to 3"),
        (pages(1), Topic("t", ("absent",), ()), [], "Add --all"),
    ],
)
def test_refusals(command, make_run, made, topic, arguments, message):
    done = command("cluster", make_run(made, topic, method="classic"), *arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_the_silhouette_is_that_of_all_pairs():
    points = l2_normalise(np.random.default_rng(0).normal(size=(12, 4)))
    labels = np.arange(12) % 3
    widths = []
    for distances, own in zip(1 - points @ points.T, labels, strict=True):
        within = distances[labels == own].sum() / 3
        between = min(distances[labels == other].mean() for other in {0, 1, 2} - {own})
        widths.append((between - within) / max(within, between))
    assert silhouette(points, labels) == pytest.approx(np.mean(widths), abs=1e-5)


def test_courses_are_grouped_by_subject(webkb_run):
    with Run.open(webkb_run) as run:
        ours = purities(run, gold_classes(run, "webkb", SUBJECT_TOPICS), seeds=5)
    assert min(ours) >= 0.65


def test_the_published_method_makes_three_groups_from_stemmed_counts(command, make_run):
    run = make_run(pages())
    found = json.loads(command("cluster", run, "--method", "classic", "--json").stdout)
    subjects = [{url.split("/")[3] for url in group["urls"]} for group in found["groups"]]
    assert sorted(map(sorted, subjects)) == [["0"], ["1"], ["2"]]
    counts = mmread(run / "clusters" / "matrix.mtx").toarray()
    vectors = counts / np.linalg.norm(counts, axis=1, keepdims=True)
    rows = table(run / "clusters" / "pages.csv")
    centroid = vectors[[row["group"] == rows[0]["group"] for row in rows]].mean(axis=0)
    cosine = vectors[0] @ centroid / np.linalg.norm(centroid)
    assert float(rows[0]["similarity"]) == pytest.approx(cosine, abs=1e-3)
