"""The reading of a Chat Completions response."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from ._chat import CONTENT_FILTER, TOKEN_LIMIT
from ._message import calls_of, shown

_T = TypeVar("_T")

_ORDINARY_ENDS = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence")
_CALLING_ENDS = ("tool_calls", "function_call", "tool_use")


def with_cap(send: Callable[[dict[str, int]], _T], max_tokens: int) -> _T:
    """Send a request with its output capped, under the name that the server accepts."""
    try:
        return send({"max_tokens": max_tokens})
    except Exception as error:
        if "'max_completion_tokens' instead" not in str(error):
            raise
    return send({"max_completion_tokens": max_tokens})


def read_completion(completion: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Return the assistant message, and why it is cut short or "".

    Raises ValueError for a response with no message that can be scored.
    """
    choices = completion.get("choices") or [{}]
    if completion.get("error") or not choices[0].get("message"):
        raise ValueError(f"the response holds no message: {json.dumps(completion)[:300]}")
    # Strict servers refuse these in a request, though they write them in a reply.
    message = {
        name: value
        for name, value in choices[0]["message"].items()
        if name == "content" or (value not in (None, []) and name != "annotations")
    }
    shown(message)  # raises now, so that scoring never has to
    end = (choices[0].get("finish_reason") or "").lower()
    calls = calls_of(message)
    if end in _ORDINARY_ENDS or (end in _CALLING_ENDS and calls):
        return message, ""
    if end in ("length", "max_tokens", "model_length"):
        return message, TOKEN_LIMIT
    if end == "content_filter":
        return message, CONTENT_FILTER
    return message, f"the reply ends with finish_reason {end!r}"
