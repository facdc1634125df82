"""The constants of the link policy and the search plan. None depends on a site or subject."""

from dataclasses import dataclass

from genrecrawl.steering.adaptive.hints import DENSE, HASHED
from genrecrawl.want.topic import Topic


@dataclass(frozen=True)
class Parameters:
    # The reward for a fetched page, where a relevant one earns up to 1.
    genre_reward: float = 0.6  # the right kind of page, on any subject
    content_reward: float = 0.1
    sub_page_discount: float = 1.0  # for a page in or under the folder of a parent of the genre
    credit: float = 0.6  # the share of a page's reward that goes to the hub that revealed it
    credit_hops: int = 2
    listing_share: float = 0.7  # what a likely listing counts for, beside a likely page of the kind
    subject_parent: float = 0.0  # how good a parent a page on the subject is, of any genre

    # Prior means of the weights, in log-odds.
    bias: float = -3.0
    anchor_genre: float = 3.0
    anchor_content: float = 3.0
    url_genre: float = 2.0
    url_content: float = 2.0
    parent_genre: float = 0.35
    parent_content: float = 0.35
    parent_score: float = 0.35
    parent_hub: float = 0.35
    distance: float = -1.0
    nesting: float = -4.8
    front_page: float = 1.0
    hit: float = 0.5
    rank_score: float = 2.0
    in_frame: float = -0.5
    next_page: float = 2.0
    host_content: float = 1.0
    language: float = 4.0
    platform: float = -2.0
    kind: float = 4.0

    # How fast it learns: the weight of a visit, and the prior variances of the weights.
    visit_weight: float = 6.0
    dense_variance: float = 0.1
    hashed_variance: float = 0.4
    word_variance: float = 1.2
    site_variance: float = 0.2  # of a URL template, and of a listing

    # A priority is the expected reward, times these three.
    chance_power: float = 0.25  # of the chance of being alive; rare live links open new sites
    dead_link_decay: float = 0.9  # for each dead link, in each host or folder where none has lived
    crowding: float = 0.15  # (1 + the pages fetched from its host) to the power of minus this

    # Search.
    link_weight: float = 0.1  # a link's reward is mostly partial, and more links are dead
    requests_a_call: float = 3.0  # at least, while there is anything else to fetch
    hits_to_links: float = 1.0  # a page of results is asked for if it promises this many links
    learn_query_every: int = 6  # calls; 0 for never
    deepest_page: int = 30

    def prior_means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in DENSE}

    def prior_variances(self) -> dict[str, float]:
        return {
            **dict.fromkeys(DENSE, self.dense_variance),
            **dict.fromkeys(HASHED, self.hashed_variance),
            **dict.fromkeys(("anchor_word", "url_word"), self.word_variance),
            **dict.fromkeys(("template", "template_pair", "listing"), self.site_variance),
            "bias": 1.0,
        }


DEFAULTS = Parameters()
# The kind model tells results from their sub-pages, and pages of a kind are too common to reward.
WITH_KIND = Parameters(
    genre_reward=0.0,
    content_reward=0.3,
    parent_score=1.5,
    sub_page_discount=0.0,
    subject_parent=0.5,
    anchor_genre=1.0,
    url_genre=0.5,
    url_content=5.0,
    host_content=2.0,
    parent_content=1.0,
    site_variance=0.6,
    nesting=0.0,
    front_page=0.0,
)


def parameters_for(topic: Topic) -> Parameters:
    return WITH_KIND if topic.kind else DEFAULTS
