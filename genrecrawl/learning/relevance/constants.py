"""The scorer's constants, in one place so that `benchmarks.scoring` can vary them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    title: float = 4.0
    heading: float = 1.0
    path: float = 1.0
    lead: float = 1.5
    lead_words: int = 60
    usual_length: int = 300
    damping: float = 0.7
    saturation: float = 1.5
    order: float = 0.3
    rarity: float = 0.5
    repeated_prose: float = 0.25
    template_share: float = 0.3
    cut: float = 0.6
    floor: float = 0.12
