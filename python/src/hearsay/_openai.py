"""Requests and responses of OpenAI's Chat Completions and Responses APIs."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from ._chat import CONTENT_FILTER, TOKEN_LIMIT, Chat
from ._message import calls_of, content_of, cut_short

_T = TypeVar("_T")

_CUT_SHORT = {
    "length": TOKEN_LIMIT,
    "max_tokens": TOKEN_LIMIT,
    "model_length": TOKEN_LIMIT,
    "max_output_tokens": TOKEN_LIMIT,
    "content_filter": CONTENT_FILTER,
}
# The server's own items: the customer sees none of them, and they change nothing.
_BOOKKEEPING = {
    *("reasoning", "reasoning_deadline", "compaction", "configuration_update"),
    *("current_time_reminder", "clock_call", "clock_call_output"),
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


def responses_request(
    chat: Chat, model: str, max_tokens: int, outputs: dict[int, list[Any]]
) -> dict[str, Any]:
    """Return the next request. `outputs` has each earlier response's items, by message index."""
    items: list[Any] = []
    for index, message in enumerate(chat.messages):
        if index in outputs:
            items += outputs[index]  # untouched, so that the model keeps its reasoning
        elif message["role"] == "tool":
            result = {"call_id": message["tool_call_id"], "output": message["content"]}
            items.append({"type": "function_call_output", **result})
        else:
            items += _items_of(message)
    return {
        "model": model,
        "input": items,
        # A strict tool may not have a case's formats or optional parameters.
        "tools": [
            {"type": "function", **t["function"], "strict": False} for t in chat.tools(model)
        ],
        "max_output_tokens": max_tokens,
        "store": False,
        # Azure sends it only on request, and would then look in vain for a stored item.
        "include": ["reasoning.encrypted_content"],
        "stream": False,
    }


def _items_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    items = []
    if message.get("content"):
        items.append({"role": message["role"], "content": message["content"]})
    for call in message.get("tool_calls", []):
        items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    return items


def read_response(response: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Return the output as one assistant message, and why it is cut short or "".

    Raises ValueError for a response with no output that can be scored.
    """
    if not isinstance(response.get("output"), list):
        raise ValueError(f"the response holds no output: {json.dumps(response)[:300]}")
    parts = []
    calls = []
    error = _response_ending(response)
    for item in response["output"]:
        if item["type"] == "message":
            parts += item["content"]
        elif item["type"] == "function_call":
            function = {"name": item["name"], "arguments": item["arguments"]}
            calls.append({"id": item["call_id"], "type": "function", "function": function})
        elif item["type"] not in _BOOKKEEPING:
            error = error or f"the response has an item of the unknown type {item['type']!r}"
    message: dict[str, Any] = {"role": "assistant", "content": content_of({"content": parts})}
    if calls:
        message["tool_calls"] = calls
    return message, error


def _response_ending(response: dict[str, Any]) -> str:
    if response.get("error"):
        return f"the response failed: {json.dumps(response['error'])[:300]}"
    status = response.get("status") or "completed"
    if status == "completed":
        return ""
    reason = (response.get("incomplete_details") or {}).get("reason") or status
    return _CUT_SHORT.get(reason, f"the reply was cut short: {reason}")
