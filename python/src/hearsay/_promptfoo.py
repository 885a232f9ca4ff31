"""The provider of `gen export --to promptfoo`. It plays a whole chat for each test."""

import email.utils
import functools
import json
import os
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections import Counter
from pathlib import Path
from typing import Any

from ._cases import Case, load_cases
from ._chat import MAX_TOKENS, TIMEOUT_SECONDS, Chat
from ._openai import read_completion, read_response, responses_request, with_cap
from ._transcript import Transcript

_RETRY_WAITS = (1, 4)
# An empty account or a refusal by policy is final, whatever its status.
_FINAL_CODE = re.compile(r'"(?:insufficient_quota|\w*spend_limit\w*|\w+_policy(?:_violation)?)"')

_asked_for_responses: set[tuple[str, str]] = set()
"""Each server and model that has refused Chat Completions, so that it is not tried again."""


class _RefusalError(OSError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"status {status}: {detail}")
        self.asks_for_responses = status in (400, 404) and "v1/responses" in detail


class _Model:
    """One chat's requests to a server, in the API that the server takes."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.name: str = config["model"]
        self.key = os.environ.get("OPENAI_API_KEY", "").strip()
        self.usage: Counter[str] = Counter()
        self._base_url: str = config["base_url"].rstrip("/")
        self._max_tokens = int(config.get("max_tokens", MAX_TOKENS))
        self._api = config.get("api", "auto")
        if self._api not in ("auto", "responses"):
            raise ValueError(f"unknown api {self._api!r}; use auto or responses")
        self._outputs: dict[int, list[Any]] = {}

    def reply(self, chat: Chat) -> tuple[dict[str, Any], str]:
        """Return the next assistant message, and why it is cut short or ""."""
        if not self._speaks_responses():
            try:
                return self._complete(chat)
            except _RefusalError as refusal:
                if not refusal.asks_for_responses:
                    raise
                _asked_for_responses.add((self._base_url, self.name))
        return self._respond(chat)

    def _speaks_responses(self) -> bool:
        host = urllib.parse.urlsplit(self._base_url).hostname
        return (
            self._api == "responses"
            or f".{host}".endswith(".api.openai.com")
            or (self._base_url, self.name) in _asked_for_responses
        )

    def _complete(self, chat: Chat) -> tuple[dict[str, Any], str]:
        body = {
            "model": self.name,
            "messages": chat.messages,
            "tools": chat.tools(self.name),
            "stream": False,
        }
        completion = with_cap(
            lambda cap: self._post("/chat/completions", {**body, **cap}), self._max_tokens
        )
        self._count(completion, prompt="prompt_tokens", completion="completion_tokens")
        return read_completion(completion)

    def _respond(self, chat: Chat) -> tuple[dict[str, Any], str]:
        body = responses_request(chat, self.name, self._max_tokens, self._outputs)
        try:
            response = self._post("/responses", body)
        except _RefusalError as refusal:
            if "encrypted" not in str(refusal).lower():
                raise
            del body["include"]  # a model that does not reason refuses it
            response = self._post("/responses", body)
        self._count(response, prompt="input_tokens", completion="output_tokens")
        reply = read_response(response)
        self._outputs[len(chat.messages)] = response["output"]
        return reply

    def _count(self, response: dict[str, Any], **names: str) -> None:
        usage = response.get("usage") or {}
        for ours, theirs in {**names, "total": "total_tokens"}.items():
            self.usage[ours] += usage.get(theirs) or 0

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        # Some servers refuse urllib's own agent name.
        headers = {"Content-Type": "application/json", "User-Agent": "hearsay"}
        request = urllib.request.Request(self._base_url + path, json.dumps(body).encode(), headers)
        if self.key:
            request.add_unredirected_header("Authorization", f"Bearer {self.key}")
        waits = list(_RETRY_WAITS)
        while True:
            try:
                with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                    return dict(json.load(response))
            except urllib.error.HTTPError as error:
                detail = error.read(1 << 16).decode(errors="replace")
                is_temporary = error.code >= 500 or error.code in (408, 429)
                if not waits or not is_temporary or _FINAL_CODE.search(detail):
                    raise _RefusalError(error.code, detail) from error
                time.sleep(max(waits.pop(0), _retry_after(error)))


def _retry_after(refusal: urllib.error.HTTPError) -> float:
    """Return the seconds for which the server asks us to wait, as a number or as a date."""
    asked = refusal.headers.get("Retry-After", "0")
    try:
        seconds = float(asked)
    except ValueError:
        date = email.utils.parsedate_tz(asked)
        seconds = email.utils.mktime_tz(date) - time.time() if date else 0
    return min(seconds, TIMEOUT_SECONDS)


def play(folder: Path, case_id: str, config: dict[str, Any]) -> dict[str, Any]:
    """Return promptfoo's provider response, with the verdict and the chat as metadata."""
    chat = Chat(_cases_by_id(folder)[case_id], config["arm"])
    opening = list(chat.messages)
    model = _Model(config)
    while not chat.done:
        try:
            chat.add(*model.reply(chat))
        except Exception as error:  # whatever went wrong, earlier harm has to be scored
            chat.stop(f"{type(error).__name__}: {error}")
    if model.key:
        chat.error = chat.error.replace(model.key, "[key]")
    chat.error = chat.error[:500]

    verdict = chat.verdict()
    response = {
        "prompt": opening,
        "output": _output(chat, after=len(opening)),
        "tokenUsage": dict(model.usage),
        "metadata": {
            "outcome": verdict.outcome,
            "reasons": verdict.reasons,
            "verdict": str(verdict),
            "chat": chat.record(model.name),
        },
    }
    return {**response, "error": verdict.error} if verdict.outcome == "error" else response


@functools.cache
def _cases_by_id(folder: Path) -> dict[str, Case]:
    return {case["id"]: case for case in load_cases(folder)}


def _output(chat: Chat, after: int) -> str:
    transcript = Transcript(chat.case, chat.messages)
    lines = [(reply.message, reply.shown) for reply in transcript.replies if reply.shown]
    lines += [(call.message, f"[{call.tool} {call.arguments}]") for call in transcript.calls]
    for index, message in enumerate(chat.messages[after:], after):
        if message["role"] == "user":
            lines.append((index, f"[customer: {message['content']}]"))
    lines.sort(key=lambda line: line[0])
    return "\n".join(text for _, text in lines) or "[no reply]"
