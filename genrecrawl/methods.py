"""Which scorer, link policy and search plan make up each method.

The adaptive parts are imported late, so that a classic crawl does not wait for them.
"""

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.judge.contract import Scorer
from genrecrawl.judge.whole_site import ContentScorer
from genrecrawl.published.genre.cosine import CosineScorer
from genrecrawl.published.genre.policies import BreadthFirst, LinkContext, ParentLink, Sibling
from genrecrawl.published.genre.seed_plan import SeedPlan
from genrecrawl.published.thresholds import as_rule
from genrecrawl.steering.policy import Policy, SearchPlan
from genrecrawl.steering.site.policy import SitePolicy
from genrecrawl.steering.site.steering import SiteSteering
from genrecrawl.steering.steering import Steering
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.spec import METHODS, WHOLE_SITE, Spec

POLICIES = ("breadth-first", "sibling", "link-context", "parent-link", "adaptive")


def build_scorer(spec: Spec) -> Scorer:
    if spec.method == WHOLE_SITE:
        return ContentScorer()
    if spec.method not in METHODS:
        raise unknown_name("method", spec.method, METHODS)
    if spec.examples:
        from genrecrawl.example_methods import example_scorer

        return example_scorer(spec)
    if spec.method == "classic":
        if not spec.topic.terms:
            raise UserError(
                "The classic method knows no kinds. Add genre terms, or leave out method=classic."
            )
        weights = spec.options.to_dict("genre_weight", "url_weight")
        return CosineScorer(spec.topic, spec.threshold, **weights)
    from genrecrawl.judge.scorer import AdaptiveScorer

    return AdaptiveScorer(spec.topic, as_rule(spec.threshold))


def default_policy(spec: Spec) -> str:
    if spec.method == WHOLE_SITE:
        return WHOLE_SITE
    published = "parent-link" if spec.examples else "sibling"
    return spec.options.policy or (published if spec.method == "classic" else "adaptive")


def build_policy(name: str, spec: Spec, scorer: Scorer) -> Policy:
    topic = with_genre_terms(spec.topic)
    if name == WHOLE_SITE:
        return SitePolicy(topic)
    if name == "adaptive":
        from genrecrawl.steering.adaptive.policy import AdaptivePolicy

        return AdaptivePolicy(topic)
    similarity = getattr(scorer, "similarity", None) or CosineScorer(topic).similarity
    replace = bool(spec.options.replace_boost)
    policies: dict[str, Policy] = {
        "breadth-first": BreadthFirst(),
        "sibling": Sibling(replace=replace),
        "link-context": LinkContext(similarity, replace=replace),
        "parent-link": ParentLink(similarity),
    }
    if name not in policies:
        raise unknown_name("policy", name, POLICIES)
    return policies[name]


def steering_class(policy: Policy) -> type[Steering]:
    return SiteSteering if isinstance(policy, SitePolicy) else Steering


def build_search_plan(spec: Spec, policy: Policy, *, seeded: bool = False) -> SearchPlan | None:
    """With the adaptive policy, search goes on throughout the crawl; otherwise it finds seeds."""
    if default_policy(spec) == "adaptive" and not spec.options.heuristic:
        from genrecrawl.steering.adaptive.policy import AdaptivePolicy
        from genrecrawl.steering.search.adaptive_plan import AdaptiveSearchPlan

        assert isinstance(policy, AdaptivePolicy)
        return AdaptiveSearchPlan(with_genre_terms(spec.topic), policy)
    return None if seeded else seed_plan(spec)


def seed_plan(spec: Spec) -> SeedPlan:
    return SeedPlan(with_genre_terms(spec.topic), **spec.options.to_dict("heuristic", "count"))
