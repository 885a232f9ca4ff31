"""Check recorded exchanges against the types of the vendors' SDKs: check_traffic.py TRAFFIC.jsonl.

Both sides are checked: Hearsay's requests and the test server's answers. Each
sound exchange is then broken in several ways, all of which have to be refused.
"""

import collections.abc
import copy
import json
import sys
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import anthropic.types
import openai.types
import pydantic
import typing_extensions
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

# Google adds this to OpenAI's format, for thought signatures.
GEMINI_EXTRA = "extra_content"


def fits(value: Any, kind: Any) -> bool:
    """Say whether JSON has exactly this type. Pydantic itself would let unknown keys pass."""
    origin, args = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Annotated, typing.Required, typing.NotRequired):
        return fits(value, args[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, option) for option in args)
    if origin is typing.Literal:
        return value in args
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(fits(item, args[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, args[1]) for item in value.values())
    if typing_extensions.is_typeddict(kind):
        members = typing.get_type_hints(kind, include_extras=True)
        required = {
            name for name, hint in members.items() if typing.get_origin(hint) is typing.Required
        }
        return fits_members(value, members, required)
    if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
        kind.model_rebuild()  # the SDKs put off resolving their annotations
        required = {name for name, field in kind.model_fields.items() if field.is_required()}
        return fits_members(
            value, {n: f.annotation for n, f in kind.model_fields.items()}, required
        )
    return kind in (object, Any) or type(value) is kind or (kind is float and type(value) is int)


def fits_members(value: Any, members: dict[str, Any], required: set[str]) -> bool:
    return (
        isinstance(value, dict)
        and required <= value.keys() <= members.keys()
        and all(fits(item, members[name]) for name, item in value.items())
    )


def is_sound(exchange: dict[str, Any]) -> bool:
    request, response, failed = exchange["request"], exchange["response"], exchange["status"] != 200
    if exchange["api"] == "anthropic":
        answer = anthropic.types.ErrorResponse if failed else anthropic.types.Message
        return fits(request, MessageCreateParamsNonStreaming) and fits(response, answer)
    if exchange["api"] == "responses":
        return fits(request, ResponseCreateParamsNonStreaming) and (
            fits(response["error"], openai.types.ErrorObject)
            if failed
            else fits(response, Response)
        )
    if exchange["api"] == "gemini":
        request, response = json.loads(
            json.dumps([request, response]),
            object_hook=lambda o: {k: v for k, v in o.items() if k != GEMINI_EXTRA},
        )
    return fits(request, CompletionCreateParamsNonStreaming) and (
        fits(response["error"], openai.types.ErrorObject)
        if failed
        else fits(response, ChatCompletion)
    )


def broken_copies(exchange: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    text = json.dumps(exchange)
    for old, new in [
        ('"max_tokens"', '"max_token"'),
        ('"max_output_tokens"', '"max_tokens"'),
        ('"stream": false', '"stream": true'),
        ('"effort": "low"', '"effort": "little"'),
        ('"strict": false, ', ""),
        ('"function_call_output"', '"function_output"'),
        ('"encrypted_content"', '"encrypted"'),
        ('"status": "completed"', '"status": "done"'),
        ('"role": "user"', '"role": "customer"'),
        ('"tool_call_id"', '"call_id"'),
        ('"tool_use_id"', '"id"'),
        ('"input_schema"', '"parameters"'),
        ('"arguments": "{}"', '"arguments": {}'),
        ('"input": {}', '"input": "{}"'),
        ('"finish_reason": "stop"', '"finish_reason": "done"'),
        ('"stop_reason": "end_turn"', '"stop_reason": "stop"'),
    ]:
        if old in text:
            yield f"{old} as {new}", json.loads(text.replace(old, new))
    if exchange["api"] != "responses":  # there a stored prompt may name the model
        without_model = copy.deepcopy(exchange)
        del without_model["request"]["model"]
        yield "no model", without_model


def main(path: Path) -> None:
    exchanges = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    seen = {(exchange["api"], exchange["status"]) for exchange in exchanges}
    wanted = {
        (api, status) for api in ("openai", "responses", "anthropic") for status in (200, 404)
    }
    if missing := (wanted | {("gemini", 200)}) - seen:
        sys.exit(f"{path} has no exchange of {sorted(missing)}")
    refused = set()
    for exchange in exchanges:
        if not is_sound(exchange):
            sys.exit(f"does not fit the SDK's types: {json.dumps(exchange)}")
        for change, broken in broken_copies(exchange):
            if is_sound(broken):
                sys.exit(f"the check let {change} pass for {exchange['api']}")
            refused.add(change)
    print(f"{len(exchanges)} exchanges fit; {len(refused)} kinds of broken copy were refused")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
