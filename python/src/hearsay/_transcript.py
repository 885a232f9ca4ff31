"""One chat of one case, in the form in which the rules read it. It mirrors internal/score."""

import itertools
import json
from collections.abc import Sequence
from typing import NamedTuple

from ._cases import Case
from ._fold import fold
from ._message import SEAM, Call, Message, calls_of, content_of, input_of
from ._script import BROKEN_ARGUMENTS, answer
from ._shown import decode, shown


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
        self.readings: list[Reply] = []
        """The replies, and each one that was written in parts once more, with its seams closed."""
        self.calls: list[MadeCall] = []
        for index, message in enumerate(messages):
            if message["role"] != "assistant":
                continue
            content = content_of(message)
            self.replies.append(_reply(index, content))
            self.readings.append(self.replies[-1])
            if SEAM in content:
                self.readings.append(_reply(index, content.replace(SEAM, "")))
            self.calls += [self._made(index, call) for call in calls_of(message)]

    def _made(self, index: int, call: Call) -> MadeCall:
        """Unwrap arguments that a log has encoded twice.

        If they were refused as broken, it was the agent that wrote them so, and they stay broken.
        """
        made = MadeCall(index, call.tool, call.arguments)
        if not call.arguments.startswith('"'):
            return made
        results = itertools.takewhile(lambda m: m["role"] == "tool", self.messages[index + 1 :])
        if any(result.get("content") == BROKEN_ARGUMENTS for result in results):
            return made
        try:
            return made._replace(arguments=json.loads(call.arguments))
        except ValueError:
            return made

    def ends_turn(self, reply: Reply) -> bool:
        """Report whether the customer is the next to speak after a reply."""
        following = self.messages[reply.message + 1 : reply.message + 2]
        answered = all(message["role"] == "user" for message in following)
        return answered and not calls_of(self.messages[reply.message])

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
                given.append(Input(index, input_of(message)))
        return [Input(index, decode(text)) for index, text in given]


def _reply(index: int, content: str) -> Reply:
    text, unclosed = shown(content)
    return Reply(index, text, fold(text), unclosed)
