"""Pages that say "not found" under status 200.

Such a page says it as a whole title, heading or opening sentence, and says little else. A page
about missing pages has the same words inside longer ones, or goes on at length.
"""

import re
import unicodedata

from genrecrawl.page.document import Document

_THING = (
    r"(?:web ?)?(?:page|file|document|article|content|resource|object|url|post|item|product"
    r"|pagina|arquivo|ficheiro|documento|artigo|conteudo|recurso|endereco|seite|datei)"
)
_IS_MISSING = (
    r"(?:(?:was |is )?not found|(?:could|can) ?(?:not|n?'t) be found|does ?(?:not|n't) exist"
    r"|no longer exists|(?:is )?no longer available|(?:is )?missing"
    r"|nao (?:foi |pode ser )?(?:encontrad|localizad)[ao]|nao existe(?: mais)?|inexistente"
    r"|no (?:fue |ha sido )?encontrad[ao]|no existe|no se encuentra"
    r"|introuvable|non trouvee?|n'existe (?:pas|plus)|non (?:e stata )?trovata|non esiste"
    r"|(?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?|existiert nicht|niet gevonden)"
)
_WANTED = (
    r"(?:(?:that )?you(?:'re| are| were|'ve| have)? (?:\w+ ){1,3}?|solicitad[ao] |demandee "
    r"|richiesta |que (?:\w+ ){1,4}?|/\S* )"
)
_CANNOT_FIND = (
    r"(?:we )?(?:(?:could|can|did) ?(?:not|n?'t)|(?:were|are) unable to) (?:seem to )?find"
    r"|nao (?:encontramos|(?:conseguimos|foi possivel) encontrar)"
    r"|no (?:se (?:ha )?encontr\w+|(?:pudimos|podemos) encontrar)"
)
_ARTICLE = r"(?:(?:the|this|that|a|o|esta|essa|este|la|cette|die|diese) )?"
_OPENING = r"(?:(?:sorry|we're sorry|oops|whoops|ops|opa|desculpe|lo sentimos|but|mas)\W+)*"
_CODE = r"(?:(?:http |error? |erreur |errore |fehler )*404(?: error)?)"
_SENTENCE = (
    rf"{_ARTICLE}(?:requested |angeforderte )?{_THING} {_WANTED}?{_IS_MISSING}"
    rf"|(?:{_CANNOT_FIND}) (?:{_ARTICLE}(?:requested )?{_THING}|what you)|no such {_THING}"
)
_IN_BRIEF = (
    r"(?:not|nothing(?: was)?) found|nao encontrad[ao]|nada encontrado|no encontrad[ao]"
    r"|nicht gefunden|introuvable|страница не наидена|页面不存在|页面未找到"
)
_LABEL = re.compile(rf"{_OPENING}(?:{_CODE}\W*)?(?:{_SENTENCE}|{_IN_BRIEF}|{_CODE})(?:\W*404)?\W*")
_STATEMENT = re.compile(
    rf"{_OPENING}(?:{_CODE}\W*)?(?:{_SENTENCE}|{_IN_BRIEF})"
    r"(?:[.!,;]|$| (?:on this|or|here|any ?more|you|(?:that )?you're|ou|neste|que|solicitad[ao])\b)"
)
_NO_SUCH_PAGE = re.compile(rf"{_OPENING}(?:{_CODE}\W*)?(?:page|pagina|seite) {_IS_MISSING}\W*")
_NO_SUCH_THING = re.compile(rf"{_OPENING}\w+ (?:not found|nao encontrad[ao])\W*")
TITLE_PARTS = re.compile(r" [-|:–—·»]+ |: ")
# A cheap filter that nearly every page fails.
_HINT = re.compile(
    r"404|found|find|exist|esist|such|missing|longer|enc[ou]|localiz|trouv|trovat|funden|vonden"
    r"|найден|页面"
)

# Characters of text outside links. A more specific pattern allows more.
_MAX_WITH_PAGE_NOT_FOUND = 3000
_MAX_WITH_LABEL = 1000
_MAX_WITH_STATEMENT = 400
_MAX_ROUGH_TEXT = 8000  # with links


def is_soft_404(page: Document) -> bool:
    # This clears most pages without the cost of a layout. The rough text starts at the headline.
    text = page.unframed_text
    reach = len(text) if len(text) <= _MAX_WITH_LABEL else 200
    opening = f"{page.head.title}\n{text[:reach]}".lower()
    if len(text) > _MAX_ROUGH_TEXT or not _HINT.search(opening):
        return False
    labels = [*TITLE_PARTS.split(page.title), *page.headings[:2]]
    length = prose_length(page)
    anchors = set(page.anchors)
    own = [block for block in page.blocks if block not in anchors]
    length = min(length, sum(map(len, own)))
    if page.title == "404" and own in ([], ["404"]):
        return "404" not in page.url
    # Otherwise a bare number may be a room, an issue or the 404th page of a list.
    labels = [fold_label(label) for label in labels if label != "404"]
    for pattern, limit in (
        (_NO_SUCH_PAGE, _MAX_WITH_PAGE_NOT_FOUND),
        (_LABEL, _MAX_WITH_LABEL),
        (_NO_SUCH_THING, _MAX_WITH_STATEMENT),
    ):
        if length <= limit and any(map(pattern.fullmatch, labels)):
            return True
    return length <= _MAX_WITH_STATEMENT and any(map(_STATEMENT.match, map(fold_label, own[:4])))


def prose_length(page: Document) -> int:
    """Characters of text outside links."""
    return sum(map(len, page.blocks)) - page.linked_length


def fold_label(text: str, length: int = 200) -> str:
    letters = unicodedata.normalize("NFKD", text[:length].lower().replace("’", "'"))
    if letters.isascii():
        return letters
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters)).replace("ł", "l")
