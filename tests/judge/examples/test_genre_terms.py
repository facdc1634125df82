"""What examples of no known kind say of their genre and their subject."""

from genrecrawl.judge.examples.lesson import genre_and_content
from genrecrawl.page.record import Page

BODY = "Syllabus, instructor, homework, textbook, grading, midterm, lectures, handouts and exams."


def examples(*titles):
    filler = ["and so on, " * 15, BODY]
    return [Page(f"http://a.test/{n}", title, filler) for n, title in enumerate(titles)]


def test_a_phrase_that_the_titles_share_is_one_term():
    titles = "Operating Systems", "Advanced operating systems", "An Operating System"
    genre, content = genre_and_content(examples(*titles), "en")
    assert content == ["operating systems"]
    assert "syllabus" in genre and "operating" not in genre


def test_words_that_stand_apart_make_no_phrase():
    titles = "Algorithms and geometry", "Geometry for algorithms", "Algorithms in geometry"
    assert genre_and_content(examples(*titles), "en")[1] == ["algorithms"]
