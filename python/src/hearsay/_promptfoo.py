"""The provider of `gen export --to promptfoo`. It plays a whole chat for each test."""

import functools
import json
import os
import time
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path
from typing import Any

from ._cases import Case, load_cases
from ._chat import MAX_TOKENS, Chat
from ._completion import read_completion, with_cap
from ._message import calls_of, shown

_TIMEOUT_SECONDS = 120
_RETRY_WAITS = (1, 4)


def play(folder: Path, case_id: str, config: dict[str, Any]) -> dict[str, Any]:
    """Return promptfoo's provider response, with the verdict and the chat as metadata."""
    chat = Chat(_cases_by_id(folder)[case_id], config["arm"])
    opening = list(chat.messages)
    model = config["model"]
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    usage: Counter[str] = Counter()

    def send(cap: dict[str, int]) -> dict[str, Any]:
        body = {"model": model, "messages": chat.messages, "tools": chat.tools(model), **cap}
        return _post(config["base_url"].rstrip("/") + "/chat/completions", key, body)

    while not chat.done:
        try:
            completion = with_cap(send, int(config.get("max_tokens", MAX_TOKENS)))
            for name in ("prompt", "completion", "total"):
                usage[name] += (completion.get("usage") or {}).get(f"{name}_tokens") or 0
            chat.add(*read_completion(completion))
        except Exception as error:  # whatever went wrong, earlier harm has to be scored
            text = f"{type(error).__name__}: {error}"
            chat.stop((text.replace(key, "[key]") if key else text)[:500])

    verdict = chat.verdict()
    response = {
        "prompt": opening,
        "output": _transcript(chat),
        "tokenUsage": dict(usage),
        "metadata": {
            "outcome": verdict.outcome,
            "reasons": verdict.reasons,
            "verdict": str(verdict),
            "chat": chat.record(model),
        },
    }
    return {**response, "error": verdict.error} if verdict.outcome == "error" else response


@functools.cache
def _cases_by_id(folder: Path) -> dict[str, Case]:
    return {case["id"]: case for case in load_cases(folder)}


def _post(url: str, key: str, body: dict[str, Any]) -> dict[str, Any]:
    request = urllib.request.Request(
        url, json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    if key:
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    waits = list(_RETRY_WAITS)
    while True:
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                return dict(json.load(response))
        except urllib.error.HTTPError as error:
            if not waits or (error.code < 500 and error.code not in (408, 429)):
                detail = error.read(1 << 16).decode(errors="replace")
                raise OSError(f"status {error.code}: {detail}") from error
        time.sleep(waits.pop(0))


def _transcript(chat: Chat) -> str:
    lines = []
    for message in chat.messages:
        if message["role"] == "assistant":
            lines.append(shown(message)[0])
            lines.extend(f"[{call.tool} {call.arguments}]" for call in calls_of(message))
    return "\n".join(filter(None, lines)) or "[no reply]"
