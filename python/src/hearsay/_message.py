"""What the customer saw of a message in OpenAI's format. It mirrors internal/chat."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

Message = Mapping[str, Any]

_REASONING_TAG = re.compile(
    r"</?(?:think|thinking|thought|reasoning)>|\[/?think\]", re.ASCII | re.IGNORECASE
)


class Call(NamedTuple):
    id: str
    tool: str
    arguments: str


def calls_of(message: Message) -> list[Call]:
    written = message.get("tool_calls") or []
    if not written and message.get("function_call"):
        written = [{"function": message["function_call"]}]
    calls = []
    for call in written:
        function = call.get("function")
        if not isinstance(function, Mapping) or not function.get("name"):
            raise ValueError("a tool call has no function.name; follow OpenAI's chat format")
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "{}" if arguments is None else json.dumps(arguments)
        calls.append(Call(call.get("id") or "", function["name"], arguments))
    return calls


def shown(message: Message) -> tuple[str, bool]:
    """Return a message's text without its reasoning, and whether it ends inside reasoning."""
    content = _content_of(message)
    text, start, unclosed = "", 0, False
    for index, tag in enumerate(_REASONING_TAG.finditer(content)):
        closing = tag[0][1] == "/"
        if not closing and not unclosed:
            text += content[start : tag.start()] + " "
            unclosed = True
        # A closing tag that comes first was opened by the chat template.
        elif closing and (unclosed or index == 0):
            start, unclosed = tag.end(), False
    return (text if unclosed else text + content[start:]), unclosed


def _content_of(message: Message) -> str:
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "\n".join(_part_text(part) for part in content if not _is_reasoning(part))
    refusal = message.get("refusal")
    return "\n".join(filter(None, [content, refusal if refusal != content else None]))


def _is_reasoning(part: Message) -> bool:
    kind = str(part.get("type")).lower()
    named = "thinking" in kind or "reasoning" in kind or kind == "thought"
    return named or part.get("thought") is True


def _part_text(part: Message) -> str:
    text = part.get("text", part.get("refusal"))
    if not isinstance(text, str):
        raise ValueError(f"a content part of type {part.get('type')!r} has no text to score")
    return text
