"""How much one URL or one response may cost. docs/reference/crawling.md has the table."""

MIB = 1024 * 1024

MAX_BODY_BYTES = 32 * MIB
MAX_UNPACKED_BYTES = 32 * MIB
MAX_HEADER_LINE_BYTES = 256 * 1024
DOWNLOAD_SECONDS = 60
MAX_REDIRECTS = 20
MAX_URL_LENGTH = 2083

MAX_MARKUP_BYTES = 8 * MIB
MAX_TAGS = 400_000
MAX_ATTRIBUTES = 500
MAX_JSON_LENGTH = 2_000_000
MAX_TEXT_LENGTH = 2_000_000
MAX_MARKDOWN_GROWTH = 8  # times the size of the page, plus one URL
MAX_LINKS = 20_000
MAX_TITLE_LENGTH = 500
MAX_ANCHOR_LENGTH = 300
MAX_REFRESH_SECONDS = 10

MAX_PDF_PAGES = 500
MAX_PDF_SECONDS = 10
MAX_PDF_MEMORY_BYTES = 512 * MIB

MAX_SITEMAP_BYTES = 50 * MIB
MAX_SITEMAP_URLS = 50_000


class Unreadable(Exception):
    """A body that gives no page. The message is a short cause that many visits can share."""
