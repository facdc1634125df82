"""What each spider argument and setting means, for `crawl --help` and the manual's reference."""

# By heading, then by name. Names with one meaning share an entry.
ARGUMENTS = {
    "What to find: genre": {
        "want": 'one sentence, such as "Recipes for soups"',
        "topic": "a topic file, or a bundled topic's name",
        "kind": "the kind of page, such as recipe; it overrules a sentence's or a file's",
        "genre, content": "without a file: terms for the kind of page, and for its subject",
        "language": "such as de; de,nl or any allows results in several (default: en)",
        "heuristic": "search only once, for seeds, with this query (under classic: unionFirst)",
        "refine": "auto, matrix or pln: fetch the seeds, improve the terms, then crawl",
        "metric, p, m, k, steps": "the parameters of refine=, as in the refine command",
    },
    "What to find: examples": {
        "examples": "files, folders or URLs of pages like those that you want",
        "language": "of the examples (default: detected)",
        "skip": "analysis steps that method=classic leaves out, such as stem,spelling",
        "abbreviations, spelling, multiword, stopwords, thesaurus": (
            "a file that extends the step's list, only:FILE to replace it, or off"
        ),
        "broader": "count a SKOS term as its category this many levels up",
    },
    "The table: genre and examples": {
        "exclude": "leave out pages that are about these, or that list them as ingredients",
        "where": 'conditions on fields and columns, such as "price < 50; rating >= 4"',
        "columns": "more columns, in your own words",
        "llm": "let a language model answer this many questions over the run's whole life",
    },
    "Where and how long: genre and examples": {
        "run": "the run's folder; an existing run is resumed (default: runs/TOPIC-TIME)",
        "seeds": "where to start: URLs, or a file of them (default: the topic's)",
        "search": "ddgs, brave, searxng:URL or none (default: none with seeds, else ddgs)",
        "allow, deny": "domains or paths to stay within, or out of",
        "render": "run JavaScript: never (default), auto or always",
        "sitemaps": (
            "auto (default) reads the sitemaps and feeds of sites that gave results; "
            "yes reads every site's sitemaps; no reads none"
        ),
        "max_pages": "page requests over the run's whole life (default: 5000)",
        "max_searches": "search calls over the run's whole life (default: 150)",
        "max_relevant": "stop after this many pages that were relevant on arrival",
        "max_depth": "follow at most this many links from a seed or a search hit",
        "max_time": "stop after this long, such as 90s, 15m or 8h",
        "dry_after": "stop once this many requests in a row have found nothing",
        "method": "adaptive (default) or classic",
        "threshold": "the least score of a result: 0 to 1, auto (default) or a classic strategy",
        "policy": (
            "the order of links: adaptive, sibling, link-context, parent-link or breadth-first "
            "(default: the method's)"
        ),
        "workers": "processes that parse the pages, up to 16 (default: the crawl's own alone)",
        "crawl": "the name of a crawl shared through Redis (default: the topic's)",
    },
    "A whole site: site": {
        "seeds": "the site's URL, or several; the crawl stays on their hosts and in their folders",
        "allow": "domains or paths to stay within, in place of the seeds' folders",
        "max_pages": "page requests over the run's whole life (default: 50000)",
        "sitemaps": "no reads no sitemap, feed or llms.txt (default: yes, but not with max_depth)",
        "search": "only none",
        "run, deny, render, max_depth, max_time, workers, where, columns": "as for genre",
    },
    "Keeping a run fresh: monitor": {
        "run": "a crawled or ingested run",
        "max_pages": "requests in this call, apart from the crawl's budget (default: 5000)",
        "due": (
            "revisit a page once its chance of having changed is this high (default: 0.02); "
            "0 makes all pages due"
        ),
        "discover": "the largest share of the budget for new pages, from 0 to 1 (default: 0.7)",
        "pages": "all (default; a result weighs ten times another page) or relevant",
        "policy": "default, or uniform, proportional, azar or kolobov, which assume a call a day",
        "compare": "text (default: the title and main text) or bytes (all but whitespace)",
        "mode": "published visits the same 100 random pages of each server, once a UTC day",
        "now": "take this date for the time of the call, for tests; delays keep real time",
        "seeds": "URLs with the passwords or tokens that the crawl was given",
        "allow, deny, render, sitemaps": "as the crawl had them, unless given",
    },
}

SETTINGS = {
    "GENRECRAWL_RUNS_DIR": "where new runs go, and the base of a relative run=",
    "GENRECRAWL_PRIVATE_HOSTS": "private hosts that may be crawled, or * for all",
    "GENRECRAWL_CREDENTIALS": "headers and cookies for single hosts: a TOML file, JSON or a dict",
    "GENRECRAWL_MAX_WAIT": "seconds to wait for a host when nothing else is left",
    "GENRECRAWL_BROWSER": "Chromium's path or name",
    "GENRECRAWL_LLM_URL": "in the environment: an OpenAI-compatible service, for llm= and --llm",
    "GENRECRAWL_LLM_MODEL": "in the environment: the name of that service's model",
    "GENRECRAWL_LLM_KEY": "in the environment: its key, if it needs one",
    "GENRECRAWL_LLM_TIMEOUT": "in the environment: seconds to wait for an answer (default: 60)",
    "GENRECRAWL_PROGRESS_SECONDS": "between progress lines in a log; 0 for none",
    "GENRECRAWL_FULL_ITEMS": (
        "items have all fields, not just url, title and score (default: with a feed or a pipeline)"
    ),
    "GENRECRAWL_GENRE_WEIGHT": "in the classic score, genre against content (default: 0.5)",
    "GENRECRAWL_URL_WEIGHT": "in the classic score, the URL against the text (default: 0.3)",
    "GENRECRAWL_REPLACE_BOOST": "1 lets a classic sibling boost also lower a priority",
    "GENRECRAWL_SEED_COUNT": "seeds that a heuristic takes from search (default: 10)",
    "GENRECRAWL_REDIS_URL": "share the queue of URLs through this Redis",
    "GENRECRAWL_LEASE_SECONDS": "how long a silent worker keeps its URLs",
}
