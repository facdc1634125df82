"""Bot checks and consent walls: what a site sends in place of the page, under any status.

A vendor's script or a cookie notice also stands on real pages, and articles quote the wording of
both. So a sign counts only on a page that says little else.
"""

import re
from collections.abc import Mapping, Sequence

from genrecrawl.page.document import Document
from genrecrawl.page.soft404 import TITLE_PARTS, fold_label, prose_length

BOT_CHECK = "bot check"
CONSENT_WALL = "consent wall"

# Cloudflare, AWS WAF and Vercel say so in a header.
_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
# Markup of the interstitials themselves, not of the sensors that vendors add to every page.
_MARKUP = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|/h/[a-z]/orchestrate/"  # Cloudflare
    rb"|captcha-delivery\.com|id=.px-captcha|gokuProps"  # DataDome, HUMAN, AWS
    rb"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)"  # Imperva
    rb"|sec-if-cpt-container|bm-verify=|errors(?:\.|&#46;)edgesuite|window\.KPSDK"  # Akamai, Kasada
    rb"|sucuri_cloudproxy_js|/\.well-known/(?:sgcaptcha|ddos-guard)/|id=.anubis_challenge"
    rb"|/_fs-ch-\w+/assets/|validate\.perfdrive\.com|window\[.bobcmn"  # Fastly, Radware, F5
)
_SENSOR = re.compile(rb"_Incapsula_Resource|awswaf|/challenge-platform/")  # on an empty page
_CAPTCHA = re.compile(rb"cf-turnstile|[Cc]aptcha")
_HUMAN = r"(?:human[oa]?|humain|umano|mensch|mens|czlowiekiem|человек|robots?|robo|roboter|bot)"
_CHECK = re.compile(
    r"(?:you(?: are|'re)|are you|i(?: am|'m)|voce (?:nao )?e|nao sou|eres|no soy|usted (?:no )?es"
    r"|(?:etes|suis)(?:-vous)?|sei|sono|essere|(?:dass|ob|sind) sie|ich bin|dat (?:je|u)|jestes|вы)"
    r"(?: (?:not|an?|real|really|um|un|ser|pas|bien|k?ein|g?een|не))*"
    rf" (?:{_HUMAN}|робот)\b"
    r"|(?:checking|verifying) (?:your browser|if the site connection)|ddos protection by"
    r"|enable (?:javascript|js) and (?:cookies to continue|disable any ad)|you have been blocked"
    r"|(?:unusual|suspicious|automated) (?:traffic|activity|requests|queries) from your"
    r"|complete the (?:security check|captcha) to (?:access|continue)|press (?:&|and) hold to conf"
    r"|made us think you were a bot|the requested url was rejected|your access to this site has"
    r"|verificando (?:o )?(?:seu|su|tu) navegador|verification de votre navigateur"
    r"|ihr browser wird (?:uber|ge)pruft|prufen ihren browser|проверка (?:вашего )?браузера"
    r"|incapsula incident|characters you see (?:in this image|below)|verify your humanity"
    r"|人机验证|是否是真人|人間であることを|ロボットではありません|사람인지 확인"
)
_CHECK_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|one more step|attention required|please wait"
    r"|(?:security|bot|robot|browser|human) (?:check(?:point)?|verification)|client challenge"
    r"|pardon our interruption|ddos-guard|access (?:to this page has been )?denied|captcha"
    r"|u[mn] (?:momento|instant)|(?:nur )?einen moment|ci siamo quasi|even geduld|один момент"
    r"|sicherheits(?:uber)?prufung|verifica(?:cao|cion|tion)? d[ei] (?:segur|secur|sicur)\w+"
    r"|请稍候|しばらくお待ちください)\W*(?:cloudflare)?"
)
_CONSENT_TITLE = re.compile(
    r"before you (?:continue|go on)|bevor (?:sie|du) .*(?:weiter|fortf)|prima di continuare"
    r"|antes de (?:continuar|ir|acceder|aceder)|avant (?:de continuer|d'acceder)|voordat (?:je|u)"
    r"|we (?:value|respect|care about) your privacy|your privacy choices|privacy gate"
    r"|(?:cookie ?)?(?:consent(?:imi?ento|ement)?|wall|zustimmung|einwilligung)(?: required)?$"
)
_COOKIE_WORDS = ("ookie", "racking", "onsent", "inwillig", "ciasteczk")  # but for a first letter
_ACCEPT = re.compile(
    r"\b(?:accept|agree|allow all|aceit[ao]|concord|acept|accett|a[ck]zept|akcept|zustimm|stimme"
    r"|einverstanden|akkoord|godkann|zgadzam|принять|соглас)|同意"
)
_PRIVACY = re.compile(
    r"priva[ct]|prywat|datenschutz|confidentialit|partner|parceir|partenaire|socios|personali[sz]"
    r"|\bads\b|advert|werbung|publici|reject|ablehn|refus|rechaz|rejeit|recus|rifiut|weiger"
    r"|consent|einwillig|\b(?:use|uses|usa\w*|utili[sz]\w+|verwende\w|gebruik\w*)\b.{0,12} cookie"
)
_NOTICE = re.compile(rf"cookie|tracking|{_ACCEPT.pattern}|{_PRIVACY.pattern}")
_POLICY = re.compile(r"polic[yi]|politi|polityk|richtlinie|erklarung|statement|beleid|informativa")
_TO_GO_ON = re.compile(
    r"to (?:continue|proceed|access|read|view|enter|keep reading)|before you|antes de|bevor "
    r"|para (?:continuar|seguir|ace|acc)|fortzufahren|weiter(?:zu)?lesen|per (?:contin|acced)"
    r"|pour (?:continuer|acceder|poursuivre)|om (?:verder|door) te|aby kontynu|чтобы продолжить"
)
_OWN_FORM = re.compile(rb"<textarea|type=.?(?:password|email)", re.IGNORECASE)
_BUTTON = re.compile(rb"<(?:button|form|input)|role=.button", re.IGNORECASE)

# Characters of text outside links.
_MAX_BARE_LENGTH = 400
_MAX_CHECK_LENGTH = 1200
_MAX_CONSENT_LENGTH = 4000
_ROUGHLY_BARE = 500  # with links


def wall_in_headers(headers: Mapping[str, str]) -> str | None:
    return BOT_CHECK if any(name in headers for name in _HEADERS) else None


def wall_in_page(page: Document, body: bytes, status: int = 200) -> str | None:
    """`BOT_CHECK`, `CONSENT_WALL` or None."""
    if status == 200 and not _may_be_wall(page):
        return None
    length = prose_length(page)
    if length > _MAX_CONSENT_LENGTH or (page.media_type != "text/html" and status == 200):
        return None
    labels = page.title, *page.headings[:1]
    if length <= _MAX_CHECK_LENGTH and _is_bot_check(page, body, labels, length, status != 200):
        return BOT_CHECK
    if _names_cookies(page.text) and _is_consent_wall(page, body, list(map(fold_label, labels))):
        return CONSENT_WALL
    return None


def _may_be_wall(page: Document) -> bool:
    """It clears most pages without the cost of a layout. The rough text counts links too."""
    text = page.unframed_text
    if len(text) > 1.5 * _MAX_CONSENT_LENGTH:
        return False
    if len(text) <= _ROUGHLY_BARE or _names_cookies(text):
        return True
    # A longer check says in its title or first heading what it is.
    labels = *TITLE_PARTS.split(page.head.title), *text[:_ROUGHLY_BARE].split("\n")[:3]
    opening = fold_label(f"{page.head.title}\n{text[:_ROUGHLY_BARE]}", _ROUGHLY_BARE)
    return any(map(_CHECK_TITLE.fullmatch, map(fold_label, labels))) or bool(_CHECK.search(opening))


def _names_cookies(text: str) -> bool:
    return any(word in text for word in _COOKIE_WORDS)


def _is_bot_check(
    page: Document, body: bytes, labels: Sequence[str], length: int, error: bool
) -> bool:
    parts = [fold_label(part) for label in labels for part in TITLE_PARTS.split(label)]
    titled = any(map(_CHECK_TITLE.fullmatch, parts))
    bare = length <= _MAX_BARE_LENGTH and len(page.anchors) <= 3
    if not (bare or error or titled or _CHECK.search("\n".join(parts))):
        return False
    if (mark := _MARKUP.search(body)) and mark[0].decode() not in page.text:
        return True
    if not page.blocks and _SENSOR.search(body) and len(body) < 3000 and not page.title:
        return True
    text = fold_label(f"{page.title}\n{page.text}", 5000)
    if _OWN_FORM.search(body) and not (titled or error):  # with an "I'm not a robot" box
        return False
    if _CHECK.search(text):
        return bare or error or titled or _TO_GO_ON.search(text) is not None
    if titled and length <= _MAX_BARE_LENGTH:
        return bool(_CAPTCHA.search(body) or re.search("browser|nav[ei]ga[dt]|cookie", text))
    return bare and error and _CAPTCHA.search(body) is not None


def _is_consent_wall(page: Document, body: bytes, labels: list[str]) -> bool:
    """Not a cookie policy, nor a notice over a short page or over an empty script shell."""
    lines = [fold_label(block, 2000) for block in page.blocks]
    text = "\n".join(lines)
    if not (_ACCEPT.search(text) and _PRIVACY.search(text)) or any(map(_POLICY.search, labels)):
        return False
    anchors = set(map(fold_label, page.anchors))
    rest = [len(line) for line in lines if not (line in anchors or _NOTICE.search(line))]
    # A site's name and a few labels are no content.
    other = sum(rest) if sum(rest) > 100 or max(rest, default=0) > 40 else 0
    if _CONSENT_TITLE.match(labels[0]):
        return other <= len(text) / 2
    headings = [fold_label(heading) for heading in page.headings[:3]]
    headed = [bool(_NOTICE.search(line) or _TO_GO_ON.search(line)) for line in headings]
    if other > len(text) / 4 or sum(not _NOTICE.search(anchor) for anchor in anchors) > 3:
        return False
    if _TO_GO_ON.search(text):
        return not other or headed[:1] == [True]
    return not (other or page.needs_scripts or False in headed) and bool(_BUTTON.search(body))
