"""Links that never lead to a result, and so are not queued."""

import re
from functools import cached_property, lru_cache

from genrecrawl.page.record import Link, Page
from genrecrawl.steering.adaptive.shapes import listing_of
from genrecrawl.steering.adaptive.url_language import split_language
from genrecrawl.text.tokens import words
from genrecrawl.text.urls import host_of, site_of
from genrecrawl.want.topic import Topic

# These show a crawler a login form or an empty shell.
_SOCIAL = re.compile(
    r"(?:(?:www|m|web|api|mobile|open|[a-z]{2}(?:-[a-z]{2})?)\.)?(?:pinterest\.[a-z.]{2,6}|pin\.it"
    r"|(?:facebook|instagram|twitter|x|tiktok|youtube|whatsapp|snapchat|spotify|discord|vimeo)\.com"
    r"|youtube-nocookie\.com|player\.vimeo\.com|youtu\.be|(?:fb|wa|t|m)\.me|threads\.(?:net|com)"
    r"|bsky\.app|discord\.gg|twitch\.tv|googletagmanager\.com)"
)
# These have pages that a topic may want, though not the profiles that a footer links to.
_PLATFORM = re.compile(
    r"(?:[\w-]+\.)?amazon\.[a-z.]{2,6}|amzn\.(?:to|eu)|(?:apps|itunes|podcasts)\.apple\.com"
    r"|(?:play|maps|news|policies)\.google\.com|(?:www\.|[a-z]{2}\.)?(?:wordpress\.org|(?:linkedin"
    r"|xing|flickr|flipboard|patreon|paypal|trustpilot|yelp|vk|weibo|soundcloud|shopify)\.com)"
)
_SHARING = re.compile(
    r"(?i)https?://(?:[^/]*\b(?:addtoany|addthis|sharethis)\.com/|[^?]*/(?:sharer?|sharearticle"
    r"|share-offsite|submit(?:link)?|intent/\w+|compose|send|save|add|edit|popout|share/\w+"
    r"|create/\w+)(?:\.php|\.html)?/?\?.*https?(?::|%3A))"
)
# Only as the whole path, since /docs/auth/login and /blog/checkout are pages like any other.
_ACCOUNT = re.compile(
    r"(?i)/(?:[a-z]{2}(?:[-_][a-z]{2})?/)?(?:(?:accounts?|customer(?:/account)?|users?|members?"
    r"|auth|checkout|shop)/)?(?P<name>(?:log|sign)[-_]?(?:in|out|up)|register|wp-login|wp-admin"
    r"|my-?account|account|(?:lost|forgot|reset)[-_]?password|(?:shopping[-_]?)?cart|checkout"
    r"|wishlist|einloggen|registrieren|mein-konto|warenkorb|connexion|mon-compte|panier|mi-cuenta"
    r"|carrito|minha-conta|carrinho|carrello|inloggen|winkelwagen|varukorg|koszyk)"
    r"(?:\.(?:php|html?|aspx?))?/?(?:\?|$)"
)
_ACTION = re.compile(
    r"(?i)[?&](?:replytocom=|add[-_]to[-_](?:cart|wishlist|compare)=|share=[a-z-]+(?:&nb=1)?$"
    r"|(?:action|do|mode)=(?:edit|history|log(?:in|out)|register|reply|quote)(?:&|$))"
)
_VARIANT = re.compile(
    r"(?i)(?:product_list_)?(?:(?:sort|order)(?:[-_]?(?:by|order|dir|ing))?|dir|direction|limit"
    r"|per[-_]?page|page[-_]?size|filters?(?:[-_.%].*)?|(?:min[-_]|max[-_])?price(?:[-_]\w+)?"
    r"|rating_filter|query_type_\w+|colou?r|size|srule|pref[nv]\d|print|amp)=.*"
    r"|(?:view|display|layout|product_list_mode)=(?:grid|list|print)"
)
# As a first folder or a subdomain, these more often mean something else than a language.
_AMBIGUOUS_CODES = frozenset({"it", "hr", "cs", "id", "is", "no", "uk", "ee", "he", "ar", "el"})


@lru_cache(1 << 12)
def is_platform(host: str) -> bool:
    return bool(_SOCIAL.fullmatch(host) or _PLATFORM.fullmatch(host))


class LinkFilter:
    """Judges the links of one page. `keep_platforms` is for a user who named the hosts."""

    def __init__(self, page: Page, topic: Topic, *, keep_platforms: bool = False) -> None:
        self._page, self._topic, self._keep_platforms = page, topic, keep_platforms
        self._host = host_of(page.url)
        self._languages = topic.result_languages

    def cause(self, link: Link) -> str | None:
        """Why the link is not worth a request, if it is not."""
        url = link.url
        host = host_of(url)
        if "?" in url and (cause := self.query_cause(url)):
            return cause
        if host != self._host and is_platform(host) and self._is_unwanted_platform(link, host):
            return "platform"
        account = _ACCOUNT.match(url, url.find("/", 8))
        if account and not self._names_a_term(account["name"]):
            return "login or cart"
        if self._languages and self._is_twin(url):
            return "other language"
        return None

    def query_cause(self, url: str) -> str | None:
        if _ACTION.search(url) or _SHARING.match(url):
            return "button"
        address, _, query = url.partition("?")
        parameters = query.split("&")
        variants = list(filter(_VARIANT.fullmatch, parameters))
        if not variants or any(self._names_a_term(each.partition("=")[2]) for each in variants):
            return None
        # The plain page must be known, or the variant may be the only way to its content.
        rest = "&".join(parameter for parameter in parameters if parameter not in variants)
        plain = f"{address}?{rest}" if rest else address
        return "sort or filter" if plain.rstrip("/") in self._known_urls else None

    def _is_unwanted_platform(self, link: Link, host: str) -> bool:
        if self._keep_platforms or site_of(link.url) == site_of(self._page.url):
            return False
        return link.in_frame or _SOCIAL.fullmatch(host) is not None

    def _is_twin(self, url: str) -> bool:
        """Whether it is this page again, in a language that is not wanted."""
        if url in self._translations:
            return self._translations[url] not in self._languages
        own_code, bare = self._without_language
        if not 0 <= len(url) - len(bare) <= len("&language=zh-hans"):
            return False
        code, rest = split_language(url)
        if code is None or code in self._languages or _bare(rest) != bare:
            return False
        return own_code is not None or "/" in bare or code not in _AMBIGUOUS_CODES

    def _names_a_term(self, text: str) -> bool:
        found = f" {' '.join(words(text))} "
        return any(f" {' '.join(words(term))} " in found for term in self._topic.content)

    @cached_property
    def _known_urls(self) -> set[str]:
        own = self._page.url
        urls = (own, listing_of(own), *(link.url for link in self._page.links))
        return {url.rstrip("/") for url in urls}

    @cached_property
    def _without_language(self) -> tuple[str | None, str]:
        code, rest = split_language(self._page.url)
        return code, _bare(rest)

    @cached_property
    def _translations(self) -> dict[str, str]:
        """The language of each translation that the page declares."""
        return {
            url: max(codes.split(), key=self._languages.__contains__)
            for url, codes in self._page.translations.items()
        }


def _bare(url: str) -> str:
    return url.partition("//")[2].removeprefix("www.").rstrip("/")
