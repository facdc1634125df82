"""The text under a listing's linked headings."""

from genrecrawl.judge.contract import Score
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.policy import Step
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic
from tests.support.pages import read_page

SOUP = "A pot of leeks and lentils that simmers all afternoon."
BREAD = "A bread with a dark crust that keeps for a whole week."
LISTING = f"""<h1><a href="/">Kitchen</a></h1><p>{SOUP}</p>
<article><h2><a href="/a-sunday-treat/">A Sunday treat</a></h2><p>{SOUP}</p></article>
<article><h2><a href="/a-monday-treat/">A Monday treat</a></h2></article>
<article><a href="/a-friday-treat/"><img src="x.png"></a>
<h2><a href="/a-friday-treat/#more">A Friday treat</a></h2><p>3 May</p><p>{BREAD}</p></article>"""
PAGE = read_page("http://k.example/page/2/", LISTING.encode(), {"content-type": "text/html"})


def test_a_teaser_belongs_to_the_subheading_right_above_it():
    assert [link.teaser for link in PAGE.links] == ["", SOUP, "", BREAD]


def test_a_link_whose_teaser_names_the_subject_is_fetched_first():
    policy = AdaptivePolicy(Topic("bread", content=("bread",), kind=("recipe",)))
    frontier = SqliteFrontier.in_memory()
    policy.follow(Step(Candidate(PAGE.url, 1.0), PAGE, Score(0.0), links=PAGE.links), frontier)
    assert frontier.best(1)[0].url == "http://k.example/a-friday-treat/"
