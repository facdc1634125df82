"""The screen that says how right the results are, and what a language model has answered."""

import os
from typing import Any

from flask import request

from genrecrawl.app.browsing import view as views
from genrecrawl.app.browsing.listing import Listing
from genrecrawl.llm.service import MODEL, URL
from genrecrawl.results.audit import FEWEST_ANSWERS, audit_lines, pending
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.text.urls import without_secrets

ROUND, AUDIT_PAGES, MODEL_QUESTIONS = 10, 40, 20


def accuracy(run: Run, listing: Listing, before_model: set[str] | None) -> dict[str, Any]:
    url, model = (os.environ.get(name, "").strip() for name in (URL, MODEL))
    opinions = list(Answers(run).opinions().items())[::-1]
    paging = views.paging(len(opinions), request.args.get("page", 1, int))
    now = {item.url for item in listing.results} if before_model is not None else set()
    return {
        "sizes": {"round": ROUND, "audit": AUDIT_PAGES, "fewest": FEWEST_ANSWERS},
        "audit": listing.audit,
        "audit_notes": audit_lines(listing.audit)[2:],
        "waiting": len(pending(run)),
        "model": url and model and {"name": model, "url": without_secrets(url)},
        "questions": MODEL_QUESTIONS,
        "opinions": opinions[paging.start : paging.stop],
        "paging": paging,
        "effect": before_model is not None and (len(now - before_model), len(before_model - now)),
    }
