"""The sibling boost as published, against ours: python -m benchmarks.sibling_boost"""

from statistics import fmean

from benchmarks.common import WEBS, gold_path, ingested, print_table, topic_names, topic_path
from genrecrawl.lab.replay import Harvest
from genrecrawl.lab.replay_setup import replay_run
from genrecrawl.results.gold import load_gold, load_seeds
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Options, Spec
from genrecrawl.want.topics.files import load_topic


def harvest(run: Run, name: str, replace: bool) -> Harvest:
    spec = Spec(
        load_topic(topic_path("webkb", name)), "classic", None, Options(replace_boost=replace)
    )
    seeds = load_seeds(str(WEBS / "webkb" / "seeds.txt"), run)
    arrivals = list(replay_run(run, spec, "sibling", seeds))
    return Harvest(arrivals, load_gold(gold_path("webkb", name), run))


if __name__ == "__main__":
    rows = []
    with Run.open(ingested("webkb")) as run:
        for rule, replace in ("Raise", False), ("Replace, as published", True):
            harvests = [harvest(run, name, replace) for name in topic_names("webkb")]
            visits = round(fmean(found.visits_to(90) for found in harvests))
            rows.append([rule, visits, fmean(found.recall_after(1000) for found in harvests)])
    print_table(["Rule", "Visits to 90%", "Recall after 1,000 visits"], rows)
