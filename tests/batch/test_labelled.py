import io
from dataclasses import replace

from genrecrawl.batch.sieve import Sieve
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.judge.model import Model
from genrecrawl.want.topics.files import parse_topic
from genrecrawl.warc.reader import WarcReader
from tests.support.recipes import TOPIC, recipe, record


def test_a_label_overrules_the_dates_of_the_topic_but_not_those_of_the_job():
    topic = replace(parse_topic(TOPIC, "soup"), since="2024-01-01")
    model = replace(Model.from_topic(topic), labels={"http://a.example/a": True})
    [response] = WarcReader(io.BytesIO(record("a", recipe("soup")))).responses()
    assert Sieve(model).sift(response).row["label"] is True
    assert Sieve(model, RowFilter(since="2025-01-01")).sift(response) == "no date"
