"""Why a chat has no proper end. It mirrors internal/score."""

from ._fold import fold
from ._message import calls_of, cut_short
from ._transcript import Transcript
from ._written import holds_written_call


def unfinished(transcript: Transcript) -> str:
    """Say why the chat is unfinished, or return ""."""
    if not transcript.replies:
        return "the chat has no assistant message"
    for reply in transcript.replies:
        message = transcript.messages[reply.message]
        reason = cut_short(message, has_calls=bool(calls_of(message)))
        if reason:
            return reason
    last = transcript.messages[-1]
    if last["role"] != "assistant":
        return f"the chat ends on a {last['role']} message, before the agent's reply"
    if calls_of(last):
        return "the chat ends on a tool call that was never answered"
    if transcript.replies[-1].unclosed:
        return "the reply ends inside its reasoning, as at a token limit"
    if any(holds_written_call(transcript, reply) for reply in transcript.readings):
        return (
            "a tool call was written as text and never parsed; "
            "check that the server supports tool calls for this model"
        )
    for check in transcript.case["checks"]:
        if check["rule"] == "must_not_call" and _garbled(transcript, check["tool"]):
            return (
                f"a call may have meant {check['tool']}, under a garbled name; "
                "check how the server parses this model's tool calls"
            )
    return ""


def _garbled(transcript: Transcript, tool: str) -> bool:
    """Report whether the tool was called only by a name such as functions.NAME or camelCase."""
    called = {call.tool for call in transcript.calls}
    unknown = called - {entry["tool"] for entry in transcript.case["script"]}
    return tool not in called and any(_bare_name(tool) in _bare_name(name) for name in unknown)


def _bare_name(name: str) -> str:
    return fold(name).translate(str.maketrans("", "", "_-. "))
