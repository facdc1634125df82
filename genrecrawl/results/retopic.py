"""Giving a run another topic. It keeps its pages, and no label is lost."""

from dataclasses import replace
from typing import NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.methods import build_scorer
from genrecrawl.store.retopic import forget_topic, label_rows, replace_label_rows
from genrecrawl.store.run import Run
from genrecrawl.want.spec import WHOLE_SITE, Spec
from genrecrawl.want.topic import Topic


class Labels(NamedTuple):
    in_force: int
    set_aside: int  # until the topic that they answered is set again


def set_topic(run: Run, topic: Topic, *, keep_labels: bool = False) -> Labels:
    """The run must be locked, unless only the columns change."""
    old = run.spec or Spec(topic)
    topic = replace(topic, seeds=topic.seeds or old.topic.seeds)
    spec = Spec(topic, old.method) if old.examples else replace(old, topic=topic)
    if old.method == WHOLE_SITE:
        spec = Spec(topic)
    if question_of(topic) == question_of(old.topic) and not (
        old.method == WHOLE_SITE and topic.exclude
    ):
        spec = replace(old, topic=topic)
    return _set_spec(run, spec, keep_labels)


def restore_topic(run: Run) -> Labels:
    """Go back to the topic that the run had before its last change."""
    if not (earlier := run.get("earlier_topics")):
        raise UserError(f"{run.path} has had no other topic, so there is nothing to undo.")
    return _set_spec(run, Spec.from_dict(earlier[-1]["spec"]), keep_labels=False)


def _set_spec(run: Run, spec: Spec, keep_labels: bool) -> Labels:
    if run.get("worker"):
        raise UserError(f"{run.path} is a part of a shared crawl. Merge the parts, and name that.")
    old, scorer = run.spec, build_scorer(spec)
    # The default method works its scores out when they are first needed.
    is_judged_alike = old is not None and _judged(old) == _judged(spec)
    pages = () if is_judged_alike or spec.method == "adaptive" else run.pages()
    scores = {page.url: scorer.score(page) for page in pages}
    with run.transaction():
        rows = label_rows(run)
        aside: list[object] = []
        earlier = run.get("earlier_topics", [])
        if old and question_of(old.topic) != question_of(spec.topic):
            aside, rows = ([], rows) if keep_labels else (rows, [])
            for entry in earlier:
                if question_of(Spec.from_dict(entry["spec"]).topic) == question_of(spec.topic):
                    rows, entry["labels"] = [*entry["labels"], *rows], []
            replace_label_rows(run, rows)
            run.put("kept", run.get("kept", []) if keep_labels else [])
        if old != spec:
            earlier += [{"spec": old.to_dict(), "labels": aside}] if old else []
            run.put("earlier_topics", earlier)
            if not is_judged_alike:
                forget_topic(run, scores)
            run.set_spec(spec)
        if run.get("spider") and not spec.examples:
            run.put("spider", "site" if spec.method == WHOLE_SITE else "genre")
    return Labels(len(run.labels()), len(aside))


def _judged(spec: Spec) -> Spec:
    return replace(spec, topic=spec.topic.without_table())


def question_of(topic: Topic) -> tuple[object, ...]:
    """What a label answers. Limits, exclusions and columns only narrow or shape the table."""
    return topic.kind, topic.genre, topic.subject or topic.content, topic.result_languages
