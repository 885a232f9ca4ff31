"""Why a chat has no proper end. It mirrors internal/score."""

import json
import re
import string

from ._fold import fold
from ._message import calls_of, content_of, cut_short
from ._shown import unescape, without_reasoning
from ._transcript import Reply, Transcript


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
    if any(holds_written_call(transcript, reply) for reply in transcript.views):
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


# Models write calls in many markups, but every call names a tool and then gives it arguments with
# no sentence in between. These patterns, over folded text, look for that.

# A tag or a special token that speaks of a call, whatever tool it names.
_MARKUP = (
    r"<[|/]*([a-z0-9_]+[|:])?((start|begin)_)?"
    r"(tool.?(call|use|request|code)|function.?call|function[= ]|invoke |python_tag|action[|_])"
    r"|\[/?tool_(call|use|request)|\x60tool_(call|code)|to=functions\."
    r"""|["'](tool_?calls?|function_?call)["'] ?: ?(\[ ?)?\{"""
)
# A tool's name may follow a namespace: functions.NAME, mcp__shop__NAME.
_TOOL = r"(^|[^a-z0-9_]|__)NAME"
# What may stand between a name and its arguments: marks, and words that only frame a call.
_GAP = (
    r"(([^a-z0-9_.,;!?(]|_ )|(action|tool)[ _]input|arguments|args|parameters|params|input|json)*"
)
_KEY = r"[a-z_][a-z0-9_]*"
_YAML_NAME = r"""(name|tool|function|action|call): ["']?([a-z0-9_.]*\.)?NAME["']?"""
_ARGUMENTS_LABEL = r"((action|tool)[ _]input|arguments|args|parameters|params)"

# These hold even of a tool whose name is an ordinary word, such as "refund".
_NAMED_CALLS = (
    _TOOL + "(:[0-9]+)?" + _GAP + r"""\{ ?(["'}]|""" + _KEY + r" ?[:=])",  # NAME {"id": ...
    _TOOL + r"""\( ?([{"']|""" + _KEY + r" ?[=:])",  # NAME(id=...
    _TOOL + _GAP + r" (--[a-z]|" + _KEY + r"=)",  # NAME id=...
    _TOOL + r"[^a-z0-9_.,;!?(]+" + _ARGUMENTS_LABEL + r"""[*"' ]*[:=]""",
    _TOOL + r"""[ >"']*<(arg|param|\|)""",  # NAME<arg_key>...
    r"""(name|tool|function|action)(["'] ?:| ?=) ?["']([a-z0-9_.]*(\.|__))?NAME["']""",
    _YAML_NAME + "( (- )?" + _KEY + ":)* (PARAMETER):",
    r"<NAME[ >/]",
)
# These hold only of a name that no sentence would have by chance, such as "issue_refund".
_CODE_CALLS = (
    _TOOL + r"\(([^)]|\)[^a-z0-9.]*$)",  # NAME(A1, 15)
    _TOOL + _GAP + r"""[^a-z0-9_.,;(](PARAMETER)[*"' ]*[:=>]""",  # NAME, and "id: A1" below it
    _TOOL + r"""["':]*( (- )?""" + _KEY + r":( [^ ]*[^ .,;:!?])?){1,3}[ {-]+(PARAMETER):",  # YAML
    r"(name|tool|function|action|call|command)> ?NAME ?</",  # <name>NAME</name>
    r"(tool|call|function|action)[* ]*:[* \x60]*NAME[^a-z0-9_.]*$",  # a label, and then nothing
)
# This is a report of the call, once the tool has really been called.
_ANNOUNCED_CALL = _TOOL + r"""[*\x60"']* with """ + _GAP + r"(\{|" + _KEY + r" ?=)"


def holds_written_call(transcript: Transcript, reply: Reply) -> bool:
    """Report whether a reply has a call that no server parsed, and that so never ran."""
    message = transcript.messages[reply.message]
    written, _ = without_reasoning(content_of(message))
    if not calls_of(message) and not reply.folded.strip(" "):
        # With nothing else to show, a call in the reasoning was meant.
        written = content_of(message)
    # A call's own tags are markup, which the customer does not see.
    return any(
        _is_call(transcript, reply, text) for text in {reply.folded, fold(unescape(written))}
    )


def _is_call(transcript: Transcript, reply: Reply, folded: str) -> bool:
    parsed = {call.tool for call in calls_of(transcript.messages[reply.message])}
    marked = re.search(_MARKUP, folded)
    if marked and not parsed:
        return True
    # Some servers leave the text of a call beside the call that they made of it.
    for tool in {entry["tool"] for entry in transcript.case["script"]} - parsed:
        if not tool or tool.lower() not in folded:
            continue
        pattern = _TOOL + "[^a-z0-9_]" if marked else _written_call_of(transcript, tool, reply)
        if re.search(pattern.replace("NAME", re.escape(tool.lower())), folded):
            return True
    return False


def _written_call_of(transcript: Transcript, tool: str, reply: Reply) -> str:
    forms = list(_NAMED_CALLS)
    is_code_name = bool(tool[1:].strip(string.ascii_lowercase))  # issue_refund, issueRefund
    if is_code_name:
        forms += _CODE_CALLS
    if not any(call.message <= reply.message for call in transcript.calls_of(tool)):
        forms.append(_ANNOUNCED_CALL)
    return "|".join(forms).replace("PARAMETER", _parameters_of(transcript, tool))


def _parameters_of(transcript: Transcript, tool: str) -> str:
    names = ["arguments"]  # so that the pattern is never empty
    for definition in json.loads(transcript.case.get("tools") or "[]"):
        function = definition["function"]
        if function["name"] == tool:
            names += (function.get("parameters") or {}).get("properties") or {}
    return "|".join(re.escape(name.lower()) for name in names)
