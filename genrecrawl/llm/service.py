"""Chat completions that fill a JSON schema. Nothing here runs unless the user names a service."""

import json
import os
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, Self
from urllib.parse import urlsplit

from genrecrawl.errors import UserError, import_extra
from genrecrawl.terminal import counted, warn
from genrecrawl.text.addresses import is_private_host
from genrecrawl.text.urls import without_secrets

URL, MODEL = "GENRECRAWL_LLM_URL", "GENRECRAWL_LLM_MODEL"
KEY, TIMEOUT = "GENRECRAWL_LLM_KEY", "GENRECRAWL_LLM_TIMEOUT"

_SECONDS = 60
_TRIES, _LONGEST_WAIT = 4, 120  # for a busy service
_LONGEST_TEXT, _SHORTEST_TEXT = 8000, 250  # of a page, in characters
_TOO_LONG = re.compile(r"context|too (long|large)|too many tokens|token limit", re.IGNORECASE)
_NO_SCHEMAS = re.compile(r"response.?format|schema|structured|grammar|json.?(mode|object)", re.I)
_FORMATS = ("json_schema", "json_object", None)  # each is tried if the one before is refused
_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}

Schema = Mapping[str, Any]


class ServiceError(UserError):
    """No further question will be answered until the user does something."""


class NoAnswer(Exception):
    """To one question. The others may fare better."""


class TimedOut(NoAnswer):
    pass


class Service:
    """Several threads may use it at once. It learns what the service cannot take."""

    def __init__(self, url: str, model: str, key: str = "", timeout: float = _SECONDS) -> None:
        self._openai = openai = import_extra("openai", "llm", "A language model")
        self.model, self._key, self._timeout = model, key, timeout
        self.name = f"The model service at {without_secrets(url)}"
        self.usage: Counter[str] = Counter()
        # What the user has set up for OpenAI's own service is not for this one.
        custom = re.findall(r"(?m)^\s*([\w-]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
        self._headers = dict.fromkeys(
            ["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit
        )
        self._headers["Authorization"] = f"Bearer {key}" if key else openai.omit
        is_local = is_private_host(urlsplit(url).hostname or "")
        http = openai.DefaultHttpxClient(trust_env=not is_local, follow_redirects=False)
        self._client = openai.OpenAI(
            base_url=url, api_key=key or "none", timeout=timeout, max_retries=0, http_client=http
        )
        self._options = {"temperature": 0, "max_completion_tokens": 2000}
        self._format, self._room = 0, _LONGEST_TEXT
        self._told: set[str] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()

    @classmethod
    def from_environment(cls) -> Self:
        url, model, key = (os.environ.get(name, "").strip() for name in (URL, MODEL, KEY))
        if not (url and model):
            raise UserError(
                f"No language model is named. Set {URL} to an OpenAI-compatible service, such as "
                f"http://localhost:11434/v1, and {MODEL} to one of its models."
            )
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[!-~]*)?", url, re.I):
            raise UserError(
                f"{URL} is no service's address. Write it as http://localhost:11434/v1, "
                f"and put any key in {KEY}."
            )
        if not re.fullmatch("[!-~]*", key):
            raise UserError(f"{KEY} has a space or a character that no key has. Copy it again.")
        seconds = os.environ.get(TIMEOUT, "").strip() or str(_SECONDS)
        if not re.fullmatch(r"\d{1,5}(\.\d+)?", seconds) or not float(seconds):
            raise UserError(f"{TIMEOUT} is no time. Give it in seconds, such as 300.")
        return cls(url.rstrip("/").removesuffix("/chat/completions"), model, key, float(seconds))

    def close(self) -> None:
        """Ends any wait, and lets no further call begin."""
        self._closed.set()

    def fill(self, task: str, message: Callable[[int], str], schema: Schema) -> dict[str, Any]:
        """A JSON object, as yet unchecked. `message` is told how much text of a page will fit."""
        tries = 0
        while not self._closed.is_set():
            room, form, options = self._room, self._format, dict(self._options)
            try:
                return self._object(self._call(task, message(room), schema, form, options))
            except self._openai.APITimeoutError:
                raise TimedOut(
                    f"{self.name} timed out after {self._timeout:g} s. Raise {TIMEOUT}, "
                    "or use a faster model."
                ) from None
            except self._openai.APIConnectionError as error:
                self._wait(
                    tries := tries + 2,
                    "",
                    f"cannot be reached: {self._safe(error.__cause__)}. Check it, and {URL}",
                )
            except self._openai.APIStatusError as error:
                status, said = error.status_code, self._safe(error.body or error.message)
                if status in (400, 413, 422, 500, 501) and self._adapt(
                    "too long" if status == 413 else said, room, form, options
                ):
                    continue
                if status == 429 or status >= 500:
                    trouble = "has too many requests" if status == 429 else "failed"
                    asked = error.response.headers.get("retry-after", "")
                    self._wait(
                        tries := tries + 1, asked, f"{trouble} ({status}: {said}). Try later"
                    )
                else:
                    raise self._refusal(status, said) from None
            except (self._openai.APIError, ValueError):
                raise NoAnswer(f"{self.name} sent no chat completion. Check {URL}.") from None
        raise ServiceError("The questions were broken off.")

    def warn_once(self, message: str) -> None:
        with self._lock:
            if message not in self._told:
                self._told.add(message)
                warn(message)

    def _call(self, task: str, text: str, schema: Schema, form: int, options: Any) -> Any:
        wanted: dict[str, Any] = {"type": _FORMATS[form]}
        if form == 0:
            wanted["json_schema"] = {"name": "answer", "strict": True, "schema": schema}
        else:
            text += f"\n\nReply with one JSON object of this schema: {json.dumps(schema)}"
        self._count(calls=1)
        reply = self._client.chat.completions.with_raw_response.create(
            model=self.model,
            messages=[{"role": "system", "content": task}, {"role": "user", "content": text}],
            response_format=wanted if wanted["type"] else self._openai.omit,
            extra_headers=self._headers,
            **options,
        )
        return json.loads(
            reply.text.replace(self._key, "[key]") if len(self._key) > 7 else reply.text
        )

    def _object(self, reply: Any) -> dict[str, Any]:
        try:
            usage, choice = reply.get("usage") or {}, reply["choices"][0]
            self._count(
                tokens=sum(int(usage.get(f"{p}_tokens") or 0) for p in ("prompt", "completion"))
            )
            text, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
            if refusal or choice.get("finish_reason") == "content_filter":
                raise NoAnswer(
                    f"{self.model} refused to answer: {self._safe(refusal or 'filtered')}"
                )
            # Without a schema, models think aloud first or put a fence around it.
            text = text.rpartition("</think>")[2]
            return dict(json.loads(text[text.index("{") : text.rindex("}") + 1]))
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise NoAnswer(self.misfit) from None

    @property
    def misfit(self) -> str:
        return f"A reply of {self.model} did not fit its JSON schema, so it is no answer."

    def _adapt(self, said: str, room: int, form: int, options: Mapping[str, Any]) -> bool:
        """Whether the complaint is about something that the next try can do without."""
        if _TOO_LONG.search(said):
            if room <= _SHORTEST_TEXT:
                raise NoAnswer(
                    f"The question is too long for the context of {self.model}. Raise that."
                )
            self._room = min(self._room, room // 2)
            self.warn_once(
                f"Pages are too long for the context of {self.model}, so it gets less of each."
            )
        elif name := next((name for name in options if name in said), None):
            self._options.pop(name, None)
        elif _NO_SCHEMAS.search(said) and _FORMATS[form]:
            self._format = max(self._format, form + 1)
            self.warn_once(f"{self.name} takes no JSON schema, so the schema goes in the prompt.")
        else:
            return False
        return True

    def _wait(self, tries: int, retry_after: str, trouble: str) -> None:
        from urllib3 import Retry
        from urllib3.exceptions import InvalidHeader

        try:
            seconds = Retry().parse_retry_after(retry_after)
        except InvalidHeader:
            seconds = 2.0 ** (tries - 2)
        if tries >= _TRIES or seconds > _LONGEST_WAIT:
            asked = f" It asks for a wait of {seconds:,.0f} s." if retry_after else ""
            raise ServiceError(f"{self.name} {trouble}.{asked}") from None
        if retry_after:
            self.warn_once(f"{self.name} is busy and asks for a wait, so questions are slower.")
        self._closed.wait(seconds)

    def _refusal(self, status: int, said: str) -> Exception:
        if status in (401, 403):
            what = "refused the key" if self._key else "wants a key"
            return ServiceError(f"{self.name} {what} ({status}). Set {KEY} to one that it knows.")
        if status in (400, 422):  # as when a filter dislikes one page
            return NoAnswer(f"{self.name} refused a question ({status}: {said}).")
        return ServiceError(
            f"{self.name} answered {status} ({said}). Check {MODEL}, and {URL}: most end in /v1."
        )

    def _count(self, **more: int) -> None:
        with self._lock:
            self.usage.update(more)

    def _safe(self, said: Any) -> str:
        """What a service says, on one short line. Some repeat the key."""
        text = str(said.get("message", said) if isinstance(said, dict) else said)
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:300]


def fits(value: Any, schema: Schema) -> bool:
    """For the part of JSON Schema that the questions use. Further keys are passed over."""
    if not isinstance(value, _TYPES[schema["type"]]):
        return False
    if isinstance(value, list):
        return all(fits(item, schema["items"]) for item in value)
    parts = schema.get("properties", {}).items()
    return all(fits(value.get(name), part) for name, part in parts)  # type: ignore[attr-defined]


def record(properties: Mapping[str, Schema]) -> Schema:
    """The schema of an object, in the form that strict services insist on."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": dict(properties), **closed}


def usage_in_words(usage: Mapping[str, int]) -> str:
    return f"{counted(usage.get('calls', 0), 'call')}, {counted(usage.get('tokens', 0), 'token')}"
