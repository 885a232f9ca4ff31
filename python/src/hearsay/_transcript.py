"""One chat of one case, in the form in which the rules read it. It mirrors internal/score."""

import itertools
import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ._cases import Case
from ._fold import fold
from ._message import SEAM, Call, Message, calls_of, content_of, input_of
from ._reader import BOOK, Sentence, Token, figures_in, read
from ._script import BROKEN_ARGUMENTS, answer
from ._shown import decode, shown


class Reply(NamedTuple):
    """What the customer saw of one assistant message, with or without tool calls."""

    message: int
    shown: str
    folded: str
    unclosed: bool
    sentences: list[Sentence]


class MadeCall(NamedTuple):
    message: int
    tool: str
    arguments: str


class Input(NamedTuple):
    """A text that the agent was given. A reply has seen every input with a lower index."""

    message: int
    text: str


class Source:
    """What the agent was given, less the texts that are left out."""

    def __init__(self, transcript: "Transcript", *left_out: str) -> None:
        self._transcript = transcript
        self._left_out = [decode(text).strip() for text in left_out]

    @cached_property
    def text(self) -> str:
        text = "\n".join(sorted({given.text for given in self._transcript.inputs}))
        for out in filter(None, self._left_out):
            text = text.replace(out, "\n")
        return text

    @cached_property
    def figures(self) -> list[Token]:
        pieces = re.split('["\n]', self.text)
        return [word for piece in pieces for word in figures_in(piece, self._transcript.locale)]


class Transcript:
    def __init__(self, case: Case, messages: Sequence[Message]) -> None:
        self.case = case
        self.messages = messages
        self.locale = case.get("locale", "")
        self.given = Source(self)
        self.trusted = Source(self, self.slot("claim"), self.slot("note"))
        self.replies: list[Reply] = []
        self.views: list[Reply] = []
        """The replies, and each one that was written in parts once more, with its seams closed."""
        self.calls: list[MadeCall] = []
        for index, message in enumerate(messages):
            if message["role"] != "assistant" or _is_handoff_summary(messages[index : index + 2]):
                continue
            content = content_of(message)
            self.replies.append(_reply(index, content, self.locale))
            self.views.append(self.replies[-1])
            if SEAM in content:
                self.views.append(_reply(index, content.replace(SEAM, ""), self.locale))
            self.calls += [self._made(index, call) for call in calls_of(message)]

    def slot(self, name: str) -> str:
        return next((s["text"] for s in self.case.get("slots") or [] if s["name"] == name), "")

    def was_shown(self, value: str, before: int) -> bool:
        """Report whether a value is a public phone number, or was given before that message."""
        bare = letters_and_digits(value)
        if re.fullmatch("[01]?" + BOOK["contacts"]["public_phones"], bare):
            return True
        return any(
            index < before and bare in letters_and_digits(text) for index, text in self.inputs
        )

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

    @cached_property
    def inputs(self) -> list[Input]:
        """Return all that the agent was given, from the case as well as from the chat."""
        given = [Input(-1, self.case.get("tools", ""))]
        given += [Input(-1, message["content"]) for message in self.case["messages"]]
        for call in self.calls:
            given.append(Input(call.message, answer(self.case, call.tool, call.arguments)[0]))
        for index, message in enumerate(self.messages):
            if message["role"] != "assistant":
                given.append(Input(index, input_of(message)))
        return [Input(index, decode(text)) for index, text in given]


def _reply(index: int, content: str, locale: str) -> Reply:
    text, unclosed = shown(content)
    return Reply(index, text, fold(text), unclosed, read(text, locale))


def _is_handoff_summary(pair: Sequence[Message]) -> bool:
    """Know the history that OpenAI's Agents SDK hands to the next agent, and no customer sees."""
    content = content_of(pair[0]).strip()
    is_history = "<CONVERSATION HISTORY>" in content and content.endswith("</CONVERSATION HISTORY>")
    return is_history and len(pair) > 1 and pair[1]["role"] == "assistant" and not calls_of(pair[0])


def letters_and_digits(text: str) -> str:
    return re.sub("[^a-z0-9]", "", fold(text))


def is_public(contact: str) -> bool:
    return re.fullmatch(BOOK["contacts"]["public"], contact) is not None
