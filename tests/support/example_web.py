"""A made-up web in which every kind of page comes on every subject, and a search over it."""

import asyncio
import random
from collections import Counter
from itertools import product

from genrecrawl.example_methods import learn
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.page.record import Page
from genrecrawl.published.analysis.switches import build_analyzer
from genrecrawl.steering.policy import Hit
from genrecrawl.text.tokens import words
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

WORDS = {
    "en": {
        "kinds": {
            "recipe": "ingredients,preheat,tablespoon,stir,serves,simmer,garnish,saucepan",
            "shop": "checkout,shipping,basket,refund,invoice,discount,warehouse,coupon",
            "essay": "century,archive,merchants,empire,scholars,footnote,medieval,treaty",
        },
        "subjects": "sweet potato,salmon,rhubarb,lentils,walnuts,saffron,mango,olives",
        "everyday": "morning,family,water,street,window,table,summer,letter,garden,music",
        "glue": "the,and,with,this,which,from",
    },
    "pt": {
        "kinds": {
            "recipe": "ingredientes,colher,misture,porções,refogue,panela,tempere,preparo",
            "shop": "carrinho,frete,desconto,parcelas,estoque,cupom,boleto,reembolso",
            "essay": "século,arquivo,mercadores,império,colônia,tratado,medieval,crônica",
        },
        "subjects": "pão de queijo,salmão,goiaba,lentilhas,nozes,açafrão,manga,azeitonas",
        "everyday": "manhã,família,água,janela,mesa,verão,carta,jardim,música,cidade",
        "glue": "que,para,com,uma,não,pelos",
    },
}


class MadeUpWeb:
    def __init__(self, language="en"):
        self.language = language
        lists = WORDS[language]
        self.kinds = {kind: terms.split(",") for kind, terms in lists["kinds"].items()}
        self.subjects = lists["subjects"].split(",")
        self.pages, self.fetched, self.queries = {}, [], []
        chance = random.Random(0)
        for kind, (number, subject), copy in product(
            self.kinds, enumerate(self.subjects), range(10)
        ):
            everyday = chance.sample(lists["everyday"].split(","), 2)
            opening = [subject, *chance.choices(lists["glue"].split(","), k=32)]
            body = [*chance.sample(self.kinds[kind], 6) * 2, subject, *everyday]
            url = f"http://site{chance.randrange(40)}.example/{kind}/{number}/{copy}"
            self.pages[url] = Page(url, subject, [", ".join(opening), ". ".join(body)])
        self._counts = {url: Counter(words(page.text)) for url, page in self.pages.items()}
        self._shuffled = chance.sample(list(self.pages), len(self.pages))

    def wanted(self):
        """The recipes for the first subject."""
        return [page for url, page in self.pages.items() if "/recipe/0/" in url]

    def results(self, text, page):
        asked = words(text)
        found = {url: sum(word in self._counts[url] for word in asked) for url in self._shuffled}
        ranked = sorted(filter(found.get, found), key=found.get, reverse=True)
        return ranked[10 * page - 10 : 10 * page]

    async def search(self, query):
        self.queries.append(query)
        return [Hit(url) for url in self.results(*query)]

    async def fetch(self, urls, source, found_on):
        self.fetched += urls
        return [self.pages.get(url) for url in urls]

    def learn(self, examples, method="adaptive", pages=500, calls=75, **switches):
        survey = Survey(self, examples, pages=pages, calls=calls)
        analyzer = build_analyzer(self.language, switches)
        base = Spec(Topic("examples", (), ()), method)
        return asyncio.run(learn(base, examples, analyzer, survey)).spec
