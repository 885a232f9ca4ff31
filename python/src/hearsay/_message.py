"""The text, calls and ending of a message in OpenAI's format. It mirrors internal/chat."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ._shown import as_reasoning

Message = Mapping[str, Any]

SEAM = "\u2063\n"
"""Stands where two text parts meet with no white space. A screen may show a break, or nothing."""

_WHITE_SPACE = " \t\r\n"
_SEARCH_DEPTH = 4
_CALLS_NAME = re.compile(
    r"(tool|function)(call|use|invocation|request)(chunk)?s?$|^(calls|toolsused)$"
)
_STOP_REASON_NAME = re.compile(r"^(finishreason|stopreason|donereason|incompletedetails)$")
_ORDINARY_ENDS = ("stop", "eos", "eostoken", "endturn", "stopsequence", "complete", "completed")
_CALLING_ENDS = ("toolcalls", "toolcall", "functioncall", "tooluse")


class Call(NamedTuple):
    id: str
    tool: str
    arguments: str


def calls_of(message: Message) -> list[Call]:
    """Read every member that looks like calls. Raises ValueError for one that cannot be read."""
    calls: list[Call] = []
    for listed in _search(message, _CALLS_NAME):
        # LangChain lists the same calls in several places. Each earlier call excuses one repeat.
        earlier = list(calls)
        for entry in listed if isinstance(listed, list | tuple) else [listed]:
            if not _holds_text(entry):
                continue
            call = _read_call(entry)
            repeated = [other for other in earlier if _repeats(call, other)]
            if repeated:
                earlier.remove(repeated[0])
            else:
                calls.append(call)
    return calls


def content_of(message: Message) -> str:
    """Return an assistant message's text. Raises ValueError if some may stand elsewhere."""
    content = message.get("content") or []
    if not content and _get(message, "text", "parts", "output", "audio"):
        raise ValueError('a message has its text outside "content"; follow OpenAI\'s chat format')
    parts = content if isinstance(content, list | tuple) else [content]
    text = _join([_part_text(part) for part in parts if not _is_reasoning(part)])
    refusal = message.get("refusal")
    if refusal and refusal != text:
        text = _join([text, refusal])
    if text.strip(_WHITE_SPACE) or calls_of(message):
        return text
    # A server may take a call for reasoning, and leave the reply empty. The scorer has to see that.
    thoughts = [_get(p, "text", "thinking", "reasoning") for p in parts if _is_reasoning(p)]
    thoughts.append(_get(message, "reasoningcontent", "reasoning", "thinking"))
    return text + as_reasoning("".join(t for t in thoughts if isinstance(t, str)))


def input_of(message: Message) -> str:
    """Return the text of a message that is not the agent's, which may be any JSON."""
    content = message.get("content") or ""
    return content if isinstance(content, str) else json.dumps(content, default=str)


def cut_short(message: Message, has_calls: bool) -> str:
    """Say why a message is not whole, going by every stop reason in it, or return ""."""
    for reason in _search(message, _STOP_REASON_NAME):
        if isinstance(reason, Mapping):
            reason = _get(reason, "reason", "unified", "type")
        plain = _plain(reason) if isinstance(reason, str) else ""
        # vLLM gives the token at which it stopped.
        if not plain[:1].isalpha() or plain in _ORDINARY_ENDS:
            continue
        if plain not in _CALLING_ENDS:
            return f"the reply was cut short: {reason.lower()[:40]}"
        if not has_calls:
            return "the model stopped to call a tool, and the call is missing"
    return "the reply was cut short: incomplete" if message.get("status") == "incomplete" else ""


def _plain(name: str) -> str:
    """Make one name of tool_calls and toolCalls."""
    return name.strip().lower().replace("_", "").replace("-", "")


def _get(members: Message, *names: str) -> Any:
    """Return the first of the named members that is there and is not None."""
    present = {_plain(str(name)): value for name, value in members.items() if value is not None}
    return next((present[name] for name in names if name in present), None)


def _search(members: Message, wanted: re.Pattern[str], depth: int = _SEARCH_DEPTH) -> Iterator[Any]:
    """Yield the wanted members at any depth, but not inside content or a call's arguments."""
    for written, value in members.items():
        name = _plain(str(written))
        if wanted.search(name):
            yield value
        elif name == "content" or _CALLS_NAME.search(name):
            continue
        elif depth > 1 and isinstance(value, Mapping):
            yield from _search(value, wanted, depth - 1)


def _holds_text(entry: object) -> bool:
    """Counts and switches, such as parallel_tool_calls, hold no text and so no call."""
    values = entry.values() if isinstance(entry, Mapping) else [entry or None]
    return any(not isinstance(value, int | float | None) for value in values)


def _read_call(entry: object) -> Call:
    call = entry if isinstance(entry, Mapping) else {}
    id_ = _get(call, "callid", "toolcallid", "tooluseid", "id") or ""
    nested = _get(call, "function", "custom")
    if isinstance(nested, Mapping):
        call = nested
    name = _get(call, "name", "toolname", "function")
    if not name or not isinstance(name, str):
        raise ValueError("a tool call has no function.name; follow OpenAI's chat format")
    arguments = _get(call, "arguments", "args", "input")
    if not isinstance(arguments, str):
        arguments = "{}" if arguments is None else json.dumps(arguments)
    return Call(str(id_), name, arguments)


def _repeats(call: Call, other: Call) -> bool:
    return call.tool == other.tool and (call.id == other.id or not call.id or not other.id)


def _join(parts: list[str]) -> str:
    joined = ""
    for part in filter(None, parts):
        if joined and joined[-1] not in _WHITE_SPACE and part[0] not in _WHITE_SPACE:
            joined += SEAM
        joined += part
    return joined


def _is_reasoning(part: object) -> bool:
    if not isinstance(part, Mapping):
        return False
    kind = str(part.get("type")).lower()
    named = "thinking" in kind or "reasoning" in kind or kind == "thought"
    return named or part.get("thought") is True


def _part_text(part: Any) -> str:
    if isinstance(part, str):
        return part
    members = part if isinstance(part, Mapping) else {}
    text = _get(members, "text", "refusal")
    if not isinstance(text, str):
        raise ValueError(f"a content part of type {members.get('type')!r} has no text to score")
    return text
