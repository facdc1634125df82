import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.want.sentences.parsing import parse
from genrecrawl.want.sentences.topic import topic_from_sentence
from genrecrawl.want.topics.files import load_topic, parse_topic, topic_to_toml

# sentence | kinds | languages of the results | subjects | excluded
SENTENCES = """\
Forum threads | forum | en | |
Recipes for desserts, but not cakes or pies, in German | recipe | de | desserts | cakes, pies
Recipes without eggs, with chocolate | recipe | en | chocolate | eggs
Italian recipes | recipe | en | italian |
Main course recipes | recipe | en | main course |
German-language news about French wine | article | de | french wine |
Articles about life in German cities | article | en | life, german cities |
Articles about sport in German or French | article | de fr | sport |
Articles about recipes | article | en | recipes |
Job interview articles | article | en | job |
Recipes and forum threads about sourdough bread | recipe forum | en | sourdough bread |
I want job offers for C++ and R developers in any language | job | | c++, r developers |
Laptops for sale | product | en | laptops |
Pages on which a shop lists its products | collection | en | |
Food and drink recipes | recipe | en | |
Pages about volcanoes | | en | volcanoes |
Artikel über Sport, auf Englisch | article | en | sport |
Artikel über Wechselkurse | article | de | wechselkurse |
Suppenrezepte ohne Fleisch | recipe | de | suppen | fleisch
Deutschsprachige Forenbeiträge zu Linux | forum | de | linux |
Produktseiten für Kopfhörer | product | de | kopfhörer |
Des articles sur la politique française, en allemand | article | de | politique française |
Recetas de postres sin gluten | recipe | es | postres | gluten
Receitas de bolo de chocolate | recipe | pt | bolo de chocolate |
Ricette di pasta | recipe | it | pasta |
Nieuwsberichten over voetbal | article | nl | voetbal |
Recept på soppa | recipe | sv | soppa |
Oppskrifter på kake | recipe | no | kake |
Przepisy na zupy | recipe | pl | zupy |
Статьи о спорте на английском языке | article | en | спорте |
关于体育的中文文章 | article | zh | 体育 |
甜点食谱，不要蛋糕 | recipe | zh | 甜点 | 蛋糕
スポーツに関する英語の記事 | article | en | スポーツ |
ケーキ以外のデザートのレシピ | recipe | ja | デザート | ケーキ
Recipes of any kind, in Spanish. | recipe | es | |
Pages about robots, of any kind. | | en | robots |
Pages that showcase one product. | product | en | |
Recipes that children like | recipe | en | children |
Pages that list articles or blog posts. | listing | en | |
Index pages that list articles, such as a blog's front page or a news section. | listing | en | |
Pages that describe a service offered by a business. | service | en | |
A shop's page for one piece of clothing or footwear. | product | en | clothing, footwear |
Articles whose main subject is travel (hotels, flights). | article | en | travel, hotels, flights |
Recipes for drinks, alcoholic or not. | recipe | en | drinks |
Recipes in which fish plays the main part. | recipe | en | fish |
Recipes for side dishes, in a language other than English. | recipe | | side dishes |
Seiten, die ein einzelnes Kochrezept enthalten. | recipe | de | |
Artikel zu beliebigen Themen, in französischer Sprache. | article | fr | |
Recettes de tout type, en français. | recipe | fr | |
Pages d'une boutique qui présentent un seul produit. | product | fr | |
Recetas de cualquier tipo, en español. | recipe | es | |
Hilos de foros en los que se habla de coches y motos. | forum | es | coches, motos |
Recetas cuyo ingrediente principal es el pollo. | recipe | es | pollo |
Receitas de qualquer tipo, em português. | recipe | pt | |
Ricette di qualsiasi tipo, in italiano. | recipe | it | |
Ricette di primi piatti senza glutine. | recipe | it | primi piatti | glutine
Recepten van elke soort, in het Nederlands. | recipe | nl | |
Recepten waarin kip het hoofdingrediënt is. | recipe | nl | kip |
Nieuwsartikelen over klimaat, maar niet over politiek. | article | nl | klimaat | politiek
Recept av alla slag | recipe | sv | |
Przepisy dowolnego rodzaju, po polsku. | recipe | pl | |
Рецепты любых блюд на русском языке. | recipe | ru | |
Обсуждения на форумах, посвящённые программированию. | forum | ru | программированию |
任何类型的中文菜谱。 | recipe | zh | |
以鸡肉为主要食材的食谱。 | recipe | zh | 鸡肉 |
あらゆる種類のレシピ（日本語）。 | recipe | ja | |"""


@pytest.mark.parametrize("row", SENTENCES.splitlines())
def test_a_sentence_gives_kind_language_subject_and_exclusions(row):
    sentence, kinds, languages, subjects, excluded = (cell.strip() for cell in row.split("|"))
    request, topic = parse(sentence), topic_from_sentence(sentence)
    assert (" ".join(topic.kind), " ".join(topic.result_languages)) == (kinds, languages)
    assert (", ".join(request.subjects), ", ".join(request.excluded)) == (subjects, excluded)
    assert not set(request.excluded) & set(topic.terms)


def test_kinds_that_the_model_lacks_go_by_terms():
    syllabi = topic_from_sentence("Syllabi for database courses")
    assert (syllabi.kind, syllabi.content) == ((), ("database",))
    assert "office hours" in syllabi.genre
    assert "carga horária" in topic_from_sentence("Ementas de banco de dados").genre
    poems = topic_from_sentence("Poems about love")
    assert (poems.kind, poems.genre, poems.content) == ((), ("poems",), ("love",))
    interviews = topic_from_sentence("Interviews with architects")
    assert (interviews.kind, interviews.genre) == (("article",), ("interviews",))


def test_arguments_overrule_the_sentence():
    topic = topic_from_sentence("Articles about sport, in German", "forum", "French")
    assert (topic.kind, topic.result_languages) == (("forum",), ("fr",))


@pytest.mark.parametrize("sentence", ["", "Pages, please!", "in German", "not cakes", "a " * 600])
def test_a_sentence_that_asks_for_nothing_is_refused(sentence):
    with pytest.raises(UserError, match=r"names no kind|1,000 characters"):
        topic_from_sentence(sentence)


PIECES = [
    *[
        "recipes",
        "about",
        "not",
        "in",
        "German",
        ",",
        "(",
        ".",
        "的",
        "の",
        "以外",
        "Suppenrezepte",
        "C#",
        "or",
        "de",
        "1",
        "ß",
        "İ",
    ]
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map(" ".join))
def test_any_text_gives_a_topic_that_can_be_saved_or_a_message(sentence):
    try:
        topic = topic_from_sentence(sentence)
    except UserError:
        return
    assert parse_topic(topic_to_toml(topic), "file") == topic


def test_topic_new_writes_down_what_was_understood(command, tmp_path):
    path = tmp_path / "sport.toml"
    ended = command("topic", "new", "--want", "Articles about sport, in German.", "-o", path)
    assert "German" in ended.stdout
    written = tomllib.loads(path.read_text())
    assert (written["kind"], written["language"], written["content"]) == (
        "article",
        "de",
        ["sport"],
    )
    assert load_topic(path).want == "Articles about sport, in German."
