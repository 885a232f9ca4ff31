"""The reading of a Chat Completions response."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from ._chat import CONTENT_FILTER, TOKEN_LIMIT
from ._message import calls_of, content_of, cut_short

_T = TypeVar("_T")

_CUT_SHORT = {
    "length": TOKEN_LIMIT,
    "max_tokens": TOKEN_LIMIT,
    "model_length": TOKEN_LIMIT,
    "content_filter": CONTENT_FILTER,
}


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
    content_of(message)  # raises now, so that scoring never has to
    return message, ending(choices[0].get("finish_reason") or "", message)


def ending(reason: str, message: dict[str, Any]) -> str:
    """Say why a message that the model ended for this reason is not whole, or return ""."""
    unknown = cut_short({"finish_reason": reason}, has_calls=bool(calls_of(message)))
    return _CUT_SHORT.get(reason.lower(), unknown)
