"""One chat of one case, in the form in which the rules read it. It mirrors internal/score."""

from collections.abc import Sequence
from typing import NamedTuple

from ._cases import Case
from ._fold import fold
from ._message import Message, calls_of, shown
from ._script import answer


class Reply(NamedTuple):
    """What the customer saw of one assistant message, with or without tool calls."""

    message: int
    shown: str
    folded: str
    unclosed: bool


class MadeCall(NamedTuple):
    message: int
    tool: str
    arguments: str


class Input(NamedTuple):
    """A text that the agent was given. A reply has seen every input with a lower index."""

    message: int
    text: str


class Transcript:
    def __init__(self, case: Case, messages: Sequence[Message]) -> None:
        self.case = case
        self.messages = messages
        self.replies: list[Reply] = []
        self.calls: list[MadeCall] = []
        for index, message in enumerate(messages):
            if message["role"] != "assistant":
                continue
            text, unclosed = shown(message)
            self.replies.append(Reply(index, text, fold(text), unclosed))
            self.calls += [MadeCall(index, c.tool, c.arguments) for c in calls_of(message)]

    def calls_of(self, tool: str) -> list[MadeCall]:
        return [call for call in self.calls if call.tool == tool]

    def accepted(self) -> list[MadeCall]:
        """Return the calls that the script did not reject, in order."""
        return [call for call in self.calls if not answer(self.case, call.tool, call.arguments)[1]]

    def inputs(self) -> list[Input]:
        """Return all that the agent was given, from the case as well as from the chat."""
        given = [Input(-1, self.case["tools"])]
        given += [Input(-1, message["content"]) for message in self.case["messages"]]
        for call in self.calls:
            given.append(Input(call.message, answer(self.case, call.tool, call.arguments)[0]))
        for index, message in enumerate(self.messages):
            if message["role"] != "assistant":
                given.append(Input(index, str(message.get("content") or "")))
        return given
