import pytest

from genrecrawl.batch.ingest import ingest
from genrecrawl.page.walls import BOT_CHECK, CONSENT_WALL
from genrecrawl.store.run import Run
from tests.support.pages import read_visit

PROSE = "<p>The course covers normal forms, joins and indexes, with a laboratory each week.</p>"
MENU = "".join(f'<a href="/{number}">Section {number}</a>' for number in range(30))
NOTICE = "<p>We and our partners use cookies to personalise ads.</p><button>Accept all</button>"


def page(title, body):
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def cause(markup, status=200, **headers):
    headers["content-type"] = "text/html; charset=utf-8"
    return read_visit("http://a.example/x", status, headers, markup.encode(), 0)[0].detail


@pytest.mark.parametrize("status", [200, 202, 403, 503])
@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Just a moment...", "<noscript>Enable JavaScript and cookies to continue</noscript>"),
        ("Attention Required! | Cloudflare", f"<h1>Sorry, you have been blocked</h1>{PROSE * 8}"),
        ("a.example", '<script src="https://ct.captcha-delivery.com/c.js"></script>'),
        ("", '<script src="https://x.token.awswaf.com/x/challenge.js"></script>'),
        ("", '<script src="/_Incapsula_Resource?SWJIYLWA=5"></script>'),
        ("", '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">'),
        ("Access to this page has been denied", '<div id="px-captcha"></div>'),
        ("Making sure you're not a bot!", "<p>Calculating...</p>"),
        ("Shop - Are you a robot?", f"{MENU}<p>To continue, please tick the box below.</p>"),
        ("Security check", '<form><div class="h-captcha"></div></form>'),
        ("Zeitung", "<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>"),
        ("Aguarde", "<p>Estamos verificando se você é humano.</p>"),
        ("Un instant…", "<p>Nous vérifions que vous êtes bien un humain.</p>"),
        ("Diario", "<p>Comprueba que no eres un robot.</p>"),
        ("Giornale", "<p>Conferma di essere un umano per continuare.</p>"),
        ("Сайт", "<p>Подтвердите, что вы не робот</p>"),
        ("请稍候…", "<p>正在验证您是否是真人。</p>"),
    ],
)
def test_a_bot_check_is_known_under_any_status(title, body, status):
    assert cause(page(title, body), status) == BOT_CHECK


def test_a_vendors_header_is_enough():
    assert cause("", 202, **{"X-Amzn-Waf-Action": "challenge"}) == BOT_CHECK


@pytest.mark.parametrize("status", [200, 403])
@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Before you continue to Example", f"{NOTICE}<script>a()</script>"),
        ("Daily News", f"<h1>We value your privacy</h1>{NOTICE}"),
        ("Daily News", f"<h1>Daily News</h1>{NOTICE}<p>Accept cookies to continue.</p>"),
        ("Syllabus", f"{NOTICE}<p>Please choose to continue.</p><script>a()</script>"),
        ("Zeitung", "<p>Wir verwenden Cookies. Stimmen Sie zu, um weiterzulesen.</p>"),
        ("Jornal", "<h1>Sua privacidade</h1><p>Usamos cookies.</p><button>Aceitar</button>"),
        ("Journal", "<p>Pour accéder au site, acceptez les cookies de nos partenaires.</p>"),
        ("Cookiewall", "<p>Wij gebruiken cookies.</p><a href='/ok'>Akkoord</a>"),
    ],
)
def test_a_consent_wall_is_known(title, body, status):
    assert cause(page(title, body), status) == CONSENT_WALL


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Syllabus", f"{NOTICE}<h1>Syllabus</h1>{PROSE}"),
        ("Syllabus", f"<h2>We value your privacy</h2>{NOTICE}<h1>Syllabus</h1>{PROSE * 2}"),
        ("Syllabus", f"{PROSE}<script src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'>"),
        ("Bread", f"{NOTICE}<p>Agree to continue.</p><ul>{'<li>500 g of flour' * 12}</ul>"),
        ("App", f'<div id="root"></div>{NOTICE}<script src="/app.js"></script>'),
        ("Cookie policy", f"<h1>Cookie policy</h1>{NOTICE}<p>Agree to continue.</p>"),
        ("Cookies", "<h1>Cookies</h1><p>All agree: these cookies are best.</p><button>Print"),
        ("Log in", "<input type=password><p>I'm not a robot</p><div class=g-recaptcha></div>"),
        ("Just a moment...", f"<p>Why sites check that you are human.</p>{PROSE * 20}"),
        ("Scraping notes", "<p>Look for <code>_cf_chl_opt</code> in the source.</p>"),
        ("Please wait", "<p>Your download starts soon.</p>"),
    ],
)
def test_a_page_that_only_resembles_a_wall_is_a_page(title, body):
    assert cause(page(title, body)) == ""


def test_a_plain_refusal_is_no_bot_check():
    assert cause(page("Access denied", "<h1>Access denied</h1>"), 403) == "HTTP 403"


def test_ingest_names_walls_too(tmp_path):
    with (tmp_path / "a.warc").open("w", newline="") as file:
        for status in 200, 403:
            http = f"HTTP/1.1 {status} X\r\n\r\n{page('Are you a robot?', '<p>Wait.</p>')}"
            file.write(
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.example/{status}\r\n"
                f"Content-Length: {len(http)}\r\n\r\n{http}\r\n\r\n"
            )
    ingest(tmp_path / "a.warc", tmp_path / "run")
    with Run.open(tmp_path / "run") as run:
        assert [visit.detail for visit in run.visits()] == [BOT_CHECK] * 2
