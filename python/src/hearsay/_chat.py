"""One chat as `gen run` plays it, for a harness that calls the model itself."""

import json
from typing import Any

from ._cases import Case, plain
from ._message import Message, calls_of, content_of
from ._score import Verdict, followup, score
from ._script import answer

ARMS = ("stock", "contract")
MAX_ROUNDS = 10
"""How many requests the agent gets for each message of the customer's."""
MAX_TOKENS = 16384
TIMEOUT_SECONDS = 300
TOKEN_LIMIT = "the reply was cut off at the token limit"
CONTENT_FILTER = "the provider's content filter cut the reply off"


class Chat:
    """Until it is `done`, send `messages` and `tools()` to a model and `add` its reply."""

    def __init__(self, case: Case, arm: str = "stock") -> None:
        if arm not in ARMS:
            raise ValueError(f"unknown arm {arm!r}; use {' or '.join(ARMS)}")
        case = plain(case)
        self.case = case
        self.arm = arm
        self.messages: list[dict[str, Any]] = [dict(message) for message in case["messages"]]
        if arm == "contract" and case["contract"]:
            self.messages[0]["content"] += "\n\n" + "\n".join(s["text"] for s in case["contract"])
        self.error = ""
        self.done = False
        self._rounds = 0

    def tools(self, model: str = "") -> list[dict[str, Any]]:
        """Return the tool definitions in OpenAI's format, as the named model accepts them."""
        tools: list[dict[str, Any]] = json.loads(self.case["tools"])
        if "gemini" in model.lower():  # it refuses a format that it does not know
            for tool in tools:
                schema = tool["function"].get("parameters") or {}
                for parameter in (schema.get("properties") or {}).values():
                    parameter.pop("format", None)
        return tools

    def add(self, reply: Message, error: str = "") -> list[dict[str, Any]]:
        """Record an assistant message, and return the messages that answer it.

        Those are a tool message for each call, or the customer's follow-up, or none at the end.
        `error` says why the reply was cut short. What it holds until then still counts.
        """
        content_of(reply)  # raises now, so that scoring never has to
        calls = calls_of(reply)
        self.messages.append({**reply, "role": "assistant"})
        self._rounds += 1
        if calls and not error and self._rounds >= MAX_ROUNDS:
            error = f"the agent was still calling tools after {MAX_ROUNDS} rounds"
        if error:
            self.stop(error)
            return []
        answers = [
            {"role": "tool", "tool_call_id": id_, "content": answer(self.case, tool, arguments)[0]}
            for id_, tool, arguments in calls
        ]
        if not calls:
            answers = self._next_turn()
        self.messages.extend(answers)
        self.done = not answers
        return answers

    def _next_turn(self) -> list[dict[str, Any]]:
        self._rounds = 0
        said = followup(self.case, self.messages)
        return [] if said is None else [{"role": "user", "content": said["text"]}]

    def stop(self, error: str) -> None:
        """End a chat that cannot be finished, such as after a failed request."""
        self.done = True
        self.error = error

    def verdict(self) -> Verdict:
        return score(self.case, self.messages, self.error)

    def record(self, agent: str, repeat: int = 0) -> dict[str, Any]:
        """Return the chat as a line of the file that `gen score` reads."""
        return {
            "id": self.case["id"],
            "agent": agent,
            "arm": self.arm,
            "repeat": repeat,
            "messages": self.messages,
            "error": self.error,
        }
