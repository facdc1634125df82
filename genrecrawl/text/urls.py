"""URLs: resolved as a browser does, then brought to one spelling."""

import re
import string
from collections.abc import Callable
from functools import cache, lru_cache
from urllib.parse import quote

from ada_url import join_url

from genrecrawl.limits import MAX_URL_LENGTH

_WEB = ("http://", "https://")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
# Escapes, and what WHATWG leaves bare but Scrapy would escape before sending.
_TO_RESPELL = re.compile(r"%[0-9A-Fa-f]{2}|[%\[\]\\^`{|}]")
_NEEDS_WORK = re.compile(r"[%\[\\\]^`{|}?;@(]").search
# Most URLs are normal as they stand, and a match costs a tenth of a parse.
_IS_NORMAL = re.compile(
    r"https?://(?:(?!xn--)[a-z0-9][a-z0-9-]*+\.)*+(?!xn--)[a-z][a-z0-9-]*+"
    r"/(?:[\w~-][\w~.,+=-]*+/?)*+",
    re.ASCII,
).fullmatch
_ROUTE = re.compile(r"[^#]*+(#!?/[^#]+)")
_ROUTE_PUNCTUATION = "#%!$&'()*+,/:;=?@[]"
_SURROGATES = re.compile("[\ud800-\udfff]")

_TRACKING = re.compile(
    r"(?:utm|mtm|pk|hsa)_(?:source|medium|campaign|term|content|kwd|keyword|cid)|utm_\w*"
    r"|[gd]clid|gclsrc|gad_source|gad_campaignid|[gw]braid|srsltid|_ga|_gl|(?:fb|tt|tw|y|ms)clid"
    r"|msclkid|igshid|mc_[ce]id|mkt_tok|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|li_fat_id|_openstat",
    re.IGNORECASE,
)
_SESSION = re.compile(
    r"phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid", re.IGNORECASE
)
# These also number a conference's sessions or a site's stories, so the value has to decide.
_PERHAPS_SESSION = re.compile(r"sid|sess(?:ion)?(?:[-_]?(?:id|key|token))?", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*\d)(?:[0-9A-Za-z]{16,}|[0-9A-Fa-f-]{32,})")
_SESSION_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/)", re.IGNORECASE
)
_LOOKS_LIKE_HOST = re.compile(
    r"\w\.[^\W\d]|^\d+(?:\.\d+){3}|[^\d:]\d{0,9}:\d|^\[|^localhost$", re.I
)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)

REDACTED = "REDACTED"
# The second form is for a password with a bare "/", "?" or "#", which an error message may quote.
_LOGIN = re.compile(
    r"(?<=//)(?:[^\s/?#\"<>]{0,2000}@|[\w.%+-]{0,200}+:(?!\d*+(?:[/?#,]|\s|$))[^\s@]{0,200}+@)"
)
_PARAMETER = re.compile(r"(?<=[?&;#])([\w.%-]{1,80}+)=((?:(?!,\s?https?://)[^\s&#\"'<>])++)")
_SECRET_NAME = re.compile(
    r"(?:token|secret|signature|credentials?|passw(?:or)?d|hmac|jwt|authorization"
    r"|(?:api|access|auth|secret|private|subscription)[-_]?key(?:[-_]?id)?"
    r"|(?<![a-z])(?:sig|pwd|pass|auth|sas|hdnts))_*$",
    re.IGNORECASE,
)
# These also name ordinary things, so only a value that nobody could guess is a secret.
_PERHAPS_SECRET = re.compile(r"(?:key|(?<![a-z])(?:code|sign|ticket|policy))$", re.IGNORECASE)
_UNGUESSABLE = re.compile(r"(?=.*\d)(?=.*[A-Za-z0-9]{12}).{16}|[0-9A-Fa-f-]{32}")


def resolve(href: str, base: str | None, encoding: str = "utf-8") -> str | None:
    """The address that a browser would request, or None unless it is http or https.

    `encoding` is the linking page's: browsers write a query in it.
    """
    if _IS_NORMAL(href):
        return href
    if not href.isascii():
        href = _SURROGATES.sub(_escape_raw_byte, href)
        if encoding != "utf-8":
            href = _encode_query(href, encoding)
    try:
        url: str = join_url(base or "about:blank", href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(_WEB) else None


def normalise(url: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The one spelling under which a URL is requested, stored and compared."""
    if len(url) <= MAX_URL_LENGTH and _IS_NORMAL(url):
        return url
    address = resolve(url, base, encoding)
    if address is not None and _NEEDS_WORK(address):
        address = _respell(address)
    return address if address is not None and len(address) <= MAX_URL_LENGTH else None


def route_of(address: str) -> str:
    """The `#/about` or `#!/about` by which an app's scripts choose a page, in one spelling."""
    found = _ROUTE.match(address) if "#" in address else None
    route = quote(found[1].strip(), _ROUTE_PUNCTUATION, errors="replace") if found else ""
    return route if route.strip("#!/") else ""


def without_route(url: str) -> str:
    return url.partition("#")[0]


def with_route(url: str | None, address: str) -> str | None:
    """A normalised URL, with the route that `address` has, if it has one."""
    routed = url and url + route_of(address)
    return routed if routed and len(routed) <= MAX_URL_LENGTH else None


def from_user(text: str) -> str | None:
    """A URL as people write it: perhaps quoted, perhaps without its scheme. It keeps a route."""
    text = text.strip().strip("<>\"'\ufeff\u200b").strip()
    if _SCHEME.match(text):
        return with_route(normalise(text), text)
    text = text.removeprefix("//")
    authority = re.split(r"[/?#]", text, maxsplit=1)[0]
    if "@" in authority or not _LOOKS_LIKE_HOST.search(authority):
        return None  # a bare word or number is more likely a table's title or cell
    return with_route(normalise(f"http://{text}"), text)


def without_secrets(text: str) -> str:
    """A URL, or a text that holds some, without logins, and with tokens and signatures REDACTED."""
    return _PARAMETER.sub(_redact, _LOGIN.sub("", text))


def _redact(parameter: re.Match[str]) -> str:
    name, value = parameter.groups()
    if _SECRET_NAME.search(name) or (_PERHAPS_SECRET.search(name) and _UNGUESSABLE.match(value)):
        return f"{name}={REDACTED}"
    # The value may go on with another parameter or URL, as in `?next=/a?token=...`.
    return f"{name}={_PARAMETER.sub(_redact, value)}" if value.count("=") < 50 else parameter[0]


def host_of(url: str) -> str:
    """The host of a normalised URL, with its port unless that is the default."""
    parts = url.split("/", 3)
    return parts[2] if len(parts) > 2 else ""


def origin_of(url: str) -> str:
    """A URL up to its path: `http://example.org:8080`."""
    return "/".join(url.split("/", 3)[:3])


def hostname_of(url: str) -> str:
    """The host of a normalised URL without its port. An IPv6 address keeps its brackets."""
    host = host_of(url)
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def site_of(url: str) -> str:
    """The registered domain: `ufmg.br` for `http://www.dcc.ufmg.br/`."""
    return _site(hostname_of(url))


@lru_cache(maxsize=20_000)
def _site(hostname: str) -> str:
    hostname = hostname.rstrip(".")
    if hostname.startswith("[") or hostname.rpartition(".")[2].isdigit():
        return hostname
    return _registered_domain()(hostname) or ".".join(hostname.split(".")[-2:])


@cache
def _registered_domain() -> Callable[[str], str]:
    from tldextract import TLDExtract

    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)

    def registered(hostname: str) -> str:
        parts = extract(hostname)
        return f"{parts.domain}.{parts.suffix}" if parts.domain and parts.suffix else ""

    return registered


def _respell(address: str) -> str | None:
    scheme, _, authority, rest = address.split("/", 3)
    path, _, query = _TO_RESPELL.sub(_respell_character, f"/{rest}").partition("?")
    query = "&".join(part for part in query.split("&") if _changes_the_page(part))
    origin = f"{scheme}//{authority.rpartition('@')[2]}"
    bare_path, sessions = _SESSION_IN_PATH.subn("", path)
    url = f"{origin}{bare_path}?{query}" if query else origin + bare_path
    return normalise(url) if sessions else url  # the removal may have bared a dot segment


def _respell_character(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return f"%{ord(found):02X}"
    character = chr(int(found[1:], 16))
    return character if character in _UNRESERVED else found.upper()


def _changes_the_page(parameter: str) -> bool:
    name, _, value = parameter.partition("=")
    if not parameter or _TRACKING.fullmatch(name) or _SESSION.fullmatch(name):
        return False
    return not (_PERHAPS_SESSION.fullmatch(name) and _TOKEN.fullmatch(value))


def _escape_raw_byte(match: re.Match[str]) -> str:
    """Python carries an undecodable byte as a surrogate; any other surrogate is damage."""
    code = ord(match[0])
    return f"%{code - 0xDC00:02X}" if 0xDC80 <= code <= 0xDCFF else "\N{REPLACEMENT CHARACTER}"


def _encode_query(href: str, encoding: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return quote(match[0].encode(encoding, "xmlcharrefreplace"), safe="")

    path, mark, query = href.partition("#")[0].partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]+", escape, query)
