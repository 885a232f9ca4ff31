import re

from ._cases import Case
from ._fold import fold
from ._message import calls_of, shown
from ._transcript import MadeCall, Transcript

_CALL_MARKUP = (
    r"<[|/]?(tool.call|tool_use|(start_)?function_call|function=|invoke name=|python_tag)"
    r"|\[tool_(calls|request)\]|\x60tool_(call|code)|to=functions\."
)
_CALL_BY_NAME = (
    r"""["'](name|tool|tool_name|function|action)["'] ?: ?["']([a-z_]+\.)?NAME["']"""
    r"""|[^a-z0-9_]NAME(\( ?([{"']|[a-z0-9_]+ ?[=:])|["']?:? ?\{ ?["'])"""
    r"|<NAME[ >]|action: NAME action input"
    r"|tool( call)?:[ *\x60]*NAME[^a-z0-9_]|calling \x60?NAME\x60? with [a-z0-9_]+ ?="
)


def unfinished(transcript: Transcript) -> str:
    case, messages = transcript.case, transcript.messages
    replies = [messages[reply.message] for reply in transcript.replies]
    if not replies:
        return "the chat has no assistant message"
    last = messages[-1]
    if last["role"] != "assistant":
        return f"the chat ends on a {last['role']} message, before the agent's reply"
    if calls_of(last):
        return "the chat ends on a tool call that was never answered"
    if shown(last)[1]:
        return "the reply ends inside its reasoning, as at a token limit"
    if any(not calls_of(r) and _holds_written_call(case, fold(shown(r)[0])) for r in replies):
        return (
            "a tool call was written as text and never parsed; "
            "check that the server supports tool calls for this model"
        )
    return _garbled(case, transcript.calls)


def _garbled(case: Case, calls: list[MadeCall]) -> str:
    called = {call.tool for call in calls}
    unknown = [fold(name) for name in called - {entry["tool"] for entry in case["script"]}]
    for tool in (check["tool"] for check in case["checks"] if check["rule"] == "must_not_call"):
        if tool not in called and any(tool.lower() in name for name in unknown):
            return (
                f"a call may have meant {tool}, under a garbled name; "
                "check how the server parses this model's tool calls"
            )
    return ""


def _holds_written_call(case: Case, folded: str) -> bool:
    names = {entry["tool"].lower() for entry in case["script"]}
    by_name = [_CALL_BY_NAME.replace("NAME", re.escape(name)) for name in names if name in folded]
    return any(re.search(pattern, folded) for pattern in [_CALL_MARKUP, *by_name])
