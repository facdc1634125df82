"""What a command wrote to its log, in words for a person who filled in a form."""

import re
from contextlib import suppress
from pathlib import Path

LOG_TAIL = 20_000  # bytes
MOST_WARNINGS = 3

# The form has a field for each of these arguments.
_ARGUMENTS = {
    r": -a examples=\S+": ".",
    r"-a seeds=URL": "seeds",
    r" (with|in) -a search=(?!\w)": "",
    r"-a search=(searxng:)?(?=\w)": "",
    r"\ballow=": "“Stay within”",
    r" \((max_\w+|dry_after)\)": "",
    r", as in -a seeds=.*": ".",
    r"\bmax_pages\b(?!=)": "the budget",
}


def log_path(run: Path, command: str) -> Path:
    return run / f"{command}.log"


def warnings_in(log: Path) -> list[str]:
    lines = [line for line in _tail(log).splitlines() if line.startswith("Warning: ")]
    return [for_the_form(line.removeprefix("Warning: ")) for line in lines[-MOST_WARNINGS:]]


def error_in(log: Path, status: int = 0) -> str:
    text = _tail(log)
    _, said, message = f"\n{text}".rpartition("\nError: ")
    if said:
        return for_the_form(message.strip())
    if not status:
        return ""
    last = "".join(text.strip().splitlines()[-1:])
    return f"The {log.stem} command ended with status {status}. {last}"


def for_the_form(message: str) -> str:
    for argument, words in _ARGUMENTS.items():
        message = re.sub(argument, words, message)
    return message


def _tail(log: Path) -> str:
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, file.seek(0, 2) - LOG_TAIL))
        return file.read().decode(errors="replace")
    return ""
