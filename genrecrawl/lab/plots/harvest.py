"""A replay's harvest as a picture."""

from pathlib import Path

from genrecrawl.lab.plots.style import figure
from genrecrawl.lab.replay import Harvest


def plot_harvest(path: str | Path, harvest: Harvest, title: str, wanted: str) -> None:
    wanted = wanted.capitalize()
    with figure(path, columns=3, size=(12, 4)) as (pages, volume, scores):
        pages.plot(harvest.curve, drawstyle="steps-post")
        pages.set(title=title, xlabel="Pages visited", ylabel=f"{wanted} pages found")
        pages.locator_params(integer=True)
        volume.plot(harvest.megabytes, harvest.wanted_megabytes)
        volume.set(xlabel="Megabytes fetched", ylabel=f"{wanted} megabytes")
        scores.plot(range(1, len(harvest.mean_scores) + 1), harvest.mean_scores)
        scores.set(xlabel="Pages visited", ylabel="Mean score so far")
        for axes in pages, volume, scores:
            axes.set_xlim(left=0)
            axes.set_ylim(bottom=0)
