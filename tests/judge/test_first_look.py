from genrecrawl.judge import first_look
from genrecrawl.judge.model import Model
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic

TEXTS = {
    "Rye bread": "Knead the dough, let it rise and bake the bread. A warm loaf of bread is best. ",
    "Council votes on bus fares": "The council voted to raise fares on the city's buses in May. ",
}


def test_the_judge_turns_down_by_the_rough_text_what_the_clues_let_through(monkeypatch):
    monkeypatch.setattr(first_look, "_signs", lambda *_: first_look.Signs(1, 1, is_hopeful=True))
    look = Model.from_topic(Topic("bread", subject=("bread",))).first_look()
    glances = (
        Page("http://a.example/1", title, main_text=text * 9, language="en", glanced=True)
        for title, text in TEXTS.items()
    )
    assert list(map(look.rejects, glances)) == [None, "terms"]
