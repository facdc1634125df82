"""The questions and answers of an FAQ."""

from genrecrawl.fields.data import Faq, Question
from genrecrawl.fields.items import MOST_VALUES
from genrecrawl.fields.sources import Sources
from genrecrawl.fields.text import names_of
from genrecrawl.page.layout import HEADINGS

_ASKING = HEADINGS | {"summary", "dt", "button"}
_AFTER_ANSWER = HEADINGS | {"footer", "nav"}
_LONGEST_QUESTION, _LONGEST_ANSWER = 250, 30  # characters, blocks


def read_faq(page: Sources, headline: int | None) -> Faq:
    return Faq(questions=declared_questions(page) or _shown(page, headline) or None)


def declared_questions(page: Sources) -> list[Question]:
    answers: dict[str, str] = {}
    for item in list(page.items("question"))[:MOST_VALUES]:
        question = item.text("name", "text")
        replies = item.items("acceptedanswer", "suggestedanswer")
        answer = (replies and replies[0].passage("text")) or item.passage("acceptedanswer")
        if question and answer:
            answers.setdefault(question, answer)
    return [Question(question=question, answer=answer) for question, answer in answers.items()]


def _shown(page: Sources, headline: int | None) -> list[Question]:
    asked = [
        block
        for block, text in enumerate(page.blocks)
        if len(text) <= _LONGEST_QUESTION
        and text.rstrip(" +¶#").endswith(("?", "？", "؟"))
        and block != headline
    ][:MOST_VALUES]
    # An answer may ask something too, so where questions stand out, only those count.
    asked = [block for block in asked if _stands_out(page, block)] or asked
    questions = []
    for block, following in zip(asked, [*asked[1:], len(page.blocks)], strict=False):
        around = (box.end for box in page.boxes_around(block, 8) if box.end > block + 1)
        end = min(next(around, following), following, block + 1 + _LONGEST_ANSWER)
        end = next((at for at in range(block + 1, end) if page.tag(at) in _AFTER_ANSWER), end)
        if end > block + 1:
            question = " ".join(page.written(block, block + 1)).rstrip(" +¶#")
            answer = page.written(block + 1, end)
            questions.append(Question(question=question, answer="\n".join(answer)))
    return questions


def _stands_out(page: Sources, block: int) -> bool:
    return any(
        box.tag in _ASKING or "question" in names_of(box.node)
        for box in page.boxes_around(block, 3)
        if box.end - box.start <= 2
    )
