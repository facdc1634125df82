"""The pages here are written apart from those that the model is trained on."""

# ruff: noqa: E501

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.demo import demo_pages
from genrecrawl.errors import UserError
from genrecrawl.page.document import Document
from genrecrawl.page.kinds.names import PAGE_KINDS, kind_name
from genrecrawl.page.record import Page
from genrecrawl.reading import read_document
from tests.support.pages import read_page

STORY = (
    "<p>The council voted on Tuesday to rebuild the lower bridge, which has been closed since the "
    "floods of last spring. Work should begin in May and take a year, the mayor said.</p>"
    "<p>Traders welcomed the news. Many have lost a third of their custom since the closure, "
    "according to the chamber of commerce, and two shops have shut for good.</p>"
)


def page_kind(page):
    return (page if page.kinds else read_document(Document.without_markup(page, {}))).kind


def page(path, title, body, declared=None, head=""):
    if declared:
        head += f'<script type="application/ld+json">{json.dumps(declared)}</script>'
    markup = f"<title>{title} | Nordlicht</title>{head}<main><h1>{title}</h1>{body}</main>"
    return read_page(f"http://site.example/{path}", markup.encode(), {"content-type": "text/html"})


def recipe(first, items, second, steps):
    listed = "".join(f"<li>{item}</li>" for item in items.split("; "))
    return f"<h2>{first}</h2><ul>{listed}</ul><h2>{second}</h2><p>{steps}</p>"


def login(name, password, button):
    return (
        f'<form>{name} <input> {password} <input type="password"><button>{button}</button></form>'
    )


def cards(name, price):
    return "".join(
        f'<div><h3><a href="/{n}">{name} {n}</a></h3><p>{price}</p></div>' for n in range(12)
    )


def posts(member, text, reply):
    post = f'<div><p>{member}</p><p>03.05.2024, 18:2{{}}</p><p>{text}</p><a href="/r">{reply}</a></div>'
    return "".join(map(post.format, range(4)))


# fmt: off
PLAIN_PAGES = [
    ("recipe", "leek.html", "Leek soup", recipe("Ingredients", "2 leeks; 1 potato; salt", "Method", "Chop, then simmer for 20 minutes.")),
    ("recipe", "", "Leek soup", recipe("Ingredients", "2 leeks; 1 potato; salt", "Method", "Chop, then simmer for 20 minutes.")),
    ("recipe", "a/1", "Kürbissuppe", recipe("Zutaten", "1 Kürbis; 1 Zwiebel; 500 ml Brühe", "Zubereitung", "Alles würfeln und weich kochen.")),
    ("recipe", "a/2", "Soupe à l'oignon", recipe("Ingrédients", "4 oignons; 50 g de beurre; 1 l de bouillon", "Préparation", "Faites revenir les oignons, puis mouillez.")),
    ("recipe", "a/3", "Lohikeitto", recipe("Ainekset", "400 g lohta; 6 perunaa; 2 dl kermaa", "Valmistus", "Keitä perunat ja lisää lohi.")),
    ("recipe", "a/4", "味噌汁", recipe("材料", "豆腐 1丁; 味噌 大さじ2; だし 400ml", "作り方", "だしを温めて、味噌を溶かします。")),
    ("recipe", "a/5", "番茄蛋汤", recipe("食材", "番茄 2个; 鸡蛋 2个; 盐 适量", "做法", "把番茄切块，加水煮开，倒入蛋液。")),
    ("article", "bridge", "Bridge to be rebuilt", STORY),
    ("article", "2024/privacy-law", "Why the new privacy law will change how you search", STORY * 3),
    ("article", "a/6", "Brücke wird neu gebaut", "<p>Der Stadtrat hat am Dienstag beschlossen, die untere Brücke neu zu bauen. Sie ist seit dem Hochwasser im Frühjahr gesperrt, sagte die Bürgermeisterin.</p>" * 2),
    ("article", "a/7", "橋の再建が決まる", "<p>市議会は火曜日、昨年の洪水で通行止めになっている橋を再建することを決めた。工事は五月に始まり、一年かかる見通しだと市長は述べた。</p><p>商店街からは歓迎の声が上がっている。通行止め以来、客足は三割ほど減っていた。</p>"),
    ("product", "a/8", "Wasserkocher Pico", "<p>39,90 €</p><p>Sofort lieferbar</p><button>In den Warenkorb</button><p>Ein kleiner Kocher aus Edelstahl für einen Liter.</p>"),
    ("product", "a/9", "Hervidor Pico", "<p>39,90 €</p><button>Añadir al carrito</button><h2>Descripción</h2><p>Un hervidor pequeño de acero, de un litro.</p>"),
    ("collection", "a/10", "Bouilloires", "<p>12 produits</p><p>Trier par</p>" + cards("Bouilloire", "39,90 €")),
    ("collection", "kettles", "Kettles", cards("Kettle", "£25.00")),
    ("forum", "a/11", "Kette springt ab", posts("Beiträge: 41", "Hallo, bei mir springt die Kette ab. Hat jemand eine Idee?", "Antworten")),
    ("forum", "a/12", "Łańcuch spada", posts("Posty: 41", "Cześć, łańcuch ciągle mi spada. Co mogę zrobić?", "Odpowiedz")),
    ("documentation", "a/13", "CONTAR.SE", "<p>Conta as células que cumprem um critério.</p><h2>Sintaxe</h2><pre>CONTAR.SE(intervalo; critério)</pre><h2>Exemplo</h2><pre>=CONTAR.SE(A1:A9; 3)</pre>"),
    ("service", "a/14", "Gartenpflege", "<p>Wir pflegen Ihren Garten das ganze Jahr. Unser Team schneidet Hecken und mäht Ihren Rasen.</p><h2>Unsere Leistungen</h2><ul><li>Rasen<li>Hecken</ul><a href='/k'>Jetzt Angebot anfordern</a>"),
    (None, "", "Nordlicht", "<p>Lamps, stories and more.</p>" + "<p><a href='/a'>Our lamps</a></p>" * 5),
    (None, "de/", "Willkommen", "<p>Schön, dass Sie da sind.</p>" + cards("Lampe", "49 €")),
    (None, "u/1", "Sign in", login("Email", "Password", "Go")),
    (None, "u/2", "Anmelden", login("E-Mail", "Passwort", "Weiter")),
    (None, "u/3", "ログイン", login("メールアドレス", "パスワード", "送信")),
    (None, "u/4", "Datenschutzerklärung", "<h2>Ihre Rechte</h2><p>Wir verarbeiten personenbezogene Daten nur, soweit das nötig ist. Sie können jederzeit Auskunft verlangen und Ihre Einwilligung widerrufen.</p>" * 9),
    (None, "u/5", "Mentions légales", "<p>Ce site est édité par la société Nordlicht, dont le siège est à Lille. Elle décline toute responsabilité quant aux sites liés.</p>" * 4),
    (None, "u/6", "Terms of Use", "<p>These rules bind everyone who visits our pages. We give no warranty, and our liability is limited to what you paid in the last year.</p>" * 12),
    (None, "buscar?q=sopa", "Resultados de búsqueda", cards("Sopa", "Una sopa sencilla para el invierno")),
    (None, "u/7", "Pagina niet gevonden", "<p>Deze pagina bestaat niet meer.</p>"),
    (None, "u/8", "页面不存在", "<p>请返回首页。</p>"),
]
# fmt: on


@pytest.mark.parametrize(("kind", "path", "title", "body"), PLAIN_PAGES, ids=lambda v: str(v)[:12])
def test_small_plain_pages(kind, path, title, body):
    assert page_kind(page(path, title, body)) == kind


def test_the_demo_s_recipes_and_front_pages():
    for url, markup in demo_pages().items():
        if not url.endswith(".txt"):
            kind = page_kind(read_page(url, markup.encode(), {}))
            assert (kind == "recipe") == ("<h2>Ingredients" in markup), url
            assert kind is None or not url.endswith("/")


def questions(*asked):
    entities = [{"@type": "Question", "name": question} for question in asked]
    answer = "<p>That depends on the season, but it is seldom more than three working days.</p>"
    markup = "".join(f"<h2>{question}</h2>{answer}" for question in asked)
    return markup, {"@type": "FAQPage", "mainEntity": entities}


@pytest.mark.parametrize(
    ("kind", "declared"),
    [
        ("job", {"@type": "JobPosting", "title": "Bridge building"}),
        ("event", {"@graph": [{"@type": ["MusicEvent"], "name": "Bridge building"}]}),
        ("course", {"@type": "https://schema.org/Course", "name": "Bridge building"}),
        ("paper", {"@type": "WebPage", "mainEntity": {"@type": "ScholarlyArticle"}}),
        ("article", {"@type": "Event", "name": "Summer fair"}),
        ("article", [{"@type": "JobPosting", "title": f"Bridge building {n}"} for n in range(5)]),
        ("article", {"@type": {"odd": 1}, "name": [], "mainEntity": "text"}),
    ],
)
def test_a_declared_kind_counts_if_it_is_the_page_s_subject(kind, declared):
    assert page_kind(page("a/bridge", "Bridge building", STORY, declared)) == kind


def test_microdata_and_citation_tags():
    job = f'<div itemscope itemtype="http://schema.org/JobPosting">{STORY}</div>'
    assert page_kind(page("a/1", "Welder", job)) == "job"
    tags = (
        '<meta name="citation_title" content="Bridges"><meta name="citation_doi" content="10.1/2">'
    )
    assert page_kind(page("a/1", "Bridges", STORY, head=tags)) == "paper"


def test_questions_make_an_faq_only_when_they_are_the_page():
    markup, declared = questions("How long does it take?", "Can I pay later?", "Who comes?")
    assert page_kind(page("help", "Good to know", markup, declared)) == "faq"
    assert page_kind(page("a/1", "Häufige Fragen", markup)) == "faq"
    assert (
        page_kind(page("a/bridge", "Bridge to be rebuilt", STORY * 4 + markup, declared))
        == "article"
    )


def test_pages_without_markup():
    soup = ["Leek soup", "Ingredients", "2 leeks", "1 tsp salt", "Method", "Chop, stir and simmer."]
    assert page_kind(Page("http://site.example/1.txt", soup[0], soup)) == "recipe"
    paper = ["On bridges", "Abstract", "We extend Roe et al. [1] and the load model of [2]."]
    assert page_kind(Page("http://site.example/1.pdf", paper[0], paper)) == "paper"
    story = STORY.replace("<p>", "").split("</p>")
    assert (
        page_kind(Page("http://site.example/bridge.pdf", "Bridge to be rebuilt", story))
        == "article"
    )


TAGS = (
    "<h1> </h1> <nav> </nav> <div> </div> <li> <a> <p> <input> <i itemtype> <div class> 5€ 語 text"
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(TAGS.replace("<i ", "<i/").replace("v c", "v/c").split()), max_size=40)
)
def test_any_markup_gives_probabilities(pieces):
    document = read_page("http://site.example/a", f"<html>{' '.join(pieces)}".encode(), {})
    probabilities = document.kinds
    assert list(probabilities) == list(PAGE_KINDS)
    assert sum(probabilities.values()) == pytest.approx(1)


def test_language_follows_the_text_and_then_the_declaration():
    def language(text):
        return read_page("http://a.example/", f"<html lang=it>{text}".encode(), {}).language

    assert (language(STORY), language("<p>2024</p>")) == ("en", "it")


def test_names_of_kinds():
    names = ["Recipes", "job-offer", "JobPosting", "FAQs", "docs", "Scholarly articles", "news"]
    kinds = ["recipe", "job", "job", "faq", "documentation", "paper", "article"]
    assert list(map(kind_name, names)) == kinds
    with pytest.raises(UserError, match="Did you mean 'recipe'"):
        kind_name("recipie")
