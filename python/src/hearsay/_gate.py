"""The gate, as a client of one `gen gate` process."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import json
import os
import re
import threading
import uuid
import weakref
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    Callable,
    Generator,
    Iterable,
    Iterator,
    Mapping,
)
from dataclasses import dataclass
from typing import Any, overload

from ._gate_process import GateError, GateProcess

# The members of a request that give the conversation, or else an "error".
_History = Mapping[str, object]


@dataclass(frozen=True)
class Finding:
    """A detail that the policy does not allow. `text` is `draft[start:end]`.

    It came from `field` in the result of `tool`, and `source` quotes that field.
    """

    kind: str
    detail: str
    text: str
    start: int
    end: int
    field: str
    tool: str = ""
    source: str = ""


@dataclass(frozen=True)
class GateResult:
    """The gate's answer. With an `error`, `hold` is true and `reply` is empty.

    On a hold, `retry` is a message with which to ask the model again, unless that cannot help.
    `fallback` is a whole reply that is safe to show while a person takes over.
    """

    hold: bool
    reply: str
    findings: tuple[Finding, ...] = ()
    error: str = ""
    retry: str = ""
    fallback: str = ""


class Gate:
    """Checks replies and tool calls for details that only untrusted text vouches for.

    `policy` is a TOML file, and without one no tool result is trusted. `gen` is the program,
    and `timeout` the seconds that one answer may take. A gate may be shared between threads,
    and may be made before a fork.

    `messages` is a history for OpenAI's Chat Completions or Responses API, or for Anthropic's
    Messages API, as dicts or as the SDKs' objects. Give a prompt that stands apart as `system`.
    If a framework keeps the history, or may shorten it, use `session` instead.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str] | None = None,
        *,
        gen: str | os.PathLike[str] = "gen",
        timeout: float = 10.0,
    ) -> None:
        self._command = [os.fspath(gen), "gate"]
        if policy is not None:
            self._command += ["--policy", os.path.abspath(policy)]
        self._timeout = timeout
        self._lock = threading.Lock()
        self._process: GateProcess | None = None
        _gates.add(self)
        # A wrong policy is found now, and not at the first customer. The answer to
        # a request that cannot be checked has the fallback, for when there is no answer.
        self._fallback = ""
        answer = self._ask({})
        if not answer.fallback:
            raise GateError(answer.error)
        self._fallback = answer.fallback

    def session(self, state: Mapping[str, Any] | None = None) -> GateSession:
        """Start a conversation, or go on with the one whose `state` was stored."""
        return GateSession(self, state)

    def check(
        self, messages: Iterable[object], draft: str, *, system: str | None = None
    ) -> GateResult:
        """Decide whether `draft` may be shown. `reply` is the draft without what was found."""
        return self._check(_history(messages, system), draft)

    def check_call(
        self,
        messages: Iterable[object],
        name: str,
        arguments: str | Mapping[str, object],
        *,
        system: str | None = None,
    ) -> GateResult:
        """Decide whether a tool call may run. If not, give the agent `reply` as its result."""
        return self._check_call(_history(messages, system), name, arguments)

    @overload
    def stream(
        self, messages: Iterable[object], pieces: AsyncIterable[str], *, system: str | None = None
    ) -> AsyncGateStream: ...

    @overload
    def stream(
        self, messages: Iterable[object], pieces: Iterable[str], *, system: str | None = None
    ) -> GateStream: ...

    def stream(
        self,
        messages: Iterable[object],
        pieces: AsyncIterable[str] | Iterable[str],
        *,
        system: str | None = None,
    ) -> AsyncGateStream | GateStream:
        """Filter a reply as it comes. Joined, the output is the `reply` that `check` gives.

        At its end, the stream's `result` has the findings. If the gate fails,
        it raises `GateError`, and what was kept back is never shown.
        """
        return _stream(self, _history(messages, system), pieces, lambda _: None)

    def close(self) -> None:
        """End the process. A later check starts another."""
        with self._lock:
            self._stop()

    def __enter__(self) -> Gate:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check(self, history: _History, draft: str) -> GateResult:
        if not isinstance(draft, str):
            return self._failure(f"the draft is a {type(draft).__name__}; give its text")
        return self._ask({**history, "draft": draft}, draft)

    def _check_call(
        self, history: _History, name: str, arguments: str | Mapping[str, object]
    ) -> GateResult:
        try:
            text = _arguments_text(arguments)
        except (TypeError, ValueError) as error:
            return self._failure(f"the arguments are not JSON: {error}")
        return self._ask({**history, "call": {"name": name, "arguments": text}}, text)

    def _failure(self, error: str) -> GateResult:
        return GateResult(hold=True, reply="", error=error, fallback=self._fallback)

    def _ask(self, request: Mapping[str, object], checked: str = "") -> GateResult:
        """Send one request. `checked` is the text into which its findings point."""
        if request.get("error"):
            return self._failure(str(request["error"]))
        try:
            line = json.dumps(request, default=_plain).encode() + b"\n"
        except (TypeError, ValueError) as error:
            return self._failure(f"the messages are not JSON: {error}")
        with self._lock:
            try:
                self._process = self._process or GateProcess(self._command)
                answer = self._process.exchange(line, self._timeout)
                return _result(json.loads(answer), checked)
            except (GateError, OSError, ValueError, KeyError, TypeError) as error:
                self._stop()
                return self._failure(f"{self._command[0]} gate failed: {error}")
            except BaseException:
                self._stop()  # its late answer would be taken for that of the next request
                raise

    def _stop(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None


_gates: weakref.WeakSet[Gate] = weakref.WeakSet()
_inherited: list[GateProcess | None] = []


def _leave_processes_to_the_parent() -> None:
    """A child has neither the thread that talks to a process, nor one that would free a lock."""
    for gate in _gates:
        _inherited.append(gate._process)  # to collect it would flush its pipes
        gate._lock, gate._process = threading.Lock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_processes_to_the_parent)


class GateSession:
    """The gate for one conversation. It is told of each text as it comes, and needs no history.

    Keep it for as long as the model remembers the conversation. Between requests,
    store `state`, which is plain JSON, and pass that to `Gate.session`.
    """

    def __init__(self, gate: Gate, state: Mapping[str, Any] | None = None) -> None:
        self._gate = gate
        self._lock = threading.Lock()
        self._messages: list[dict[str, Any]] = [{"role": "system", "content": ""}]
        self._documents: list[dict[str, Any]] = []
        self._error = ""
        if state is not None:
            self._messages, self._documents = list(state["messages"]), list(state["documents"])
            self._error = state["error"]

    @property
    def state(self) -> dict[str, Any]:
        with self._lock:
            messages, documents = list(self._messages), list(self._documents)
            return {"messages": messages, "documents": documents, "error": self._error}

    @property
    def is_new(self) -> bool:
        """True until the session has seen a result or a reply."""
        return all(message["role"] != "assistant" for message in self._messages)

    def add_system(self, text: str) -> None:
        """Take in a prompt, which is trusted. One that the session has already is ignored."""
        if {"role": "system", "content": text} not in self._messages:
            self._add({"role": "system", "content": text})

    def add_user(self, text: str) -> None:
        """Take in the customer's own words, which are trusted."""
        self._add({"role": "user", "content": text})

    def add_result(self, tool: str, arguments: str | Mapping[str, object], result: object) -> None:
        """Take in what a tool returned for these arguments, as text or as an object."""
        call_id = uuid.uuid4().hex
        try:
            function = {"name": tool, "arguments": _arguments_text(arguments)}
            text = result if isinstance(result, str) else json.dumps(result, default=_shown)
        except (TypeError, ValueError, RecursionError) as error:
            self.fail(f"the result of {tool} is not JSON: {error}")
            return
        self._add(
            {"role": "assistant", "tool_calls": [{"id": call_id, "function": function}]},
            {"role": "tool", "tool_call_id": call_id, "content": text},
        )

    def add_document(self, text: str, *, trusted: bool, name: str = "") -> str:
        """Take in a retrieved text, before it is joined into a prompt or a result. Returns it."""
        with self._lock:
            after = len(self._messages)
            self._documents.append({"name": name, "text": text, "trusted": trusted, "after": after})
        return text

    def fail(self, reason: str) -> None:
        """Hold every later check, since the model has read something that the session cannot."""
        self._error = self._error or reason or "the session has failed"

    def check(self, draft: str) -> GateResult:
        """Decide whether `draft` may be shown."""
        result = self._gate._check(self.state, draft)
        if not result.error:
            self._said(draft)
        return result

    def check_call(self, name: str, arguments: str | Mapping[str, object]) -> GateResult:
        """Decide whether a tool call may run. If not, give the agent `reply` as its result."""
        return self._gate._check_call(self.state, name, arguments)

    @overload
    def stream(self, pieces: AsyncIterable[str]) -> AsyncGateStream: ...

    @overload
    def stream(self, pieces: Iterable[str]) -> GateStream: ...

    def stream(self, pieces: AsyncIterable[str] | Iterable[str]) -> AsyncGateStream | GateStream:
        """Filter one reply, as `Gate.stream` does. It raises if a result comes meanwhile."""
        history = self.state

        def check_nothing_came(draft: str | None) -> None:
            if draft is not None:
                self._said(draft)
            elif (len(self._messages), len(self._documents), self._error) != sizes:
                raise GateError("a result came while the stream was open; start one for each reply")

        sizes = len(history["messages"]), len(history["documents"]), history["error"]
        return _stream(self._gate, history, pieces, check_nothing_came)

    def _said(self, draft: str) -> None:
        """A customer who repeats the agent's words does not vouch for them."""
        self._add({"role": "assistant", "content": draft})

    def _add(self, *messages: dict[str, Any]) -> None:
        with self._lock:
            self._messages.extend(messages)


class _Stream:
    """`result` is None until the last piece has been taken."""

    def __init__(self, gate: Gate, history: _History, watch: Callable[[str | None], None]) -> None:
        self.result: GateResult | None = None
        self._gate, self._history, self._watch = gate, history, watch
        self._name = uuid.uuid4().hex
        self._pieces: list[str] = []
        self._shown: list[str] = []

    def _send(self, line: Mapping[str, object], draft: str = "") -> GateResult:
        self._watch(None)
        result = self._gate._ask({"stream": self._name, **line}, draft)
        if result.error:
            raise GateError(result.error)
        self._shown.append(result.reply)
        return result

    def _write(self, piece: str) -> str:
        self._pieces.append(piece)
        return self._send({"piece": piece}).reply

    def _end(self) -> str:
        # This joins the halves of a character that was cut in two.
        draft = "".join(self._pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        result = self._send({"end": True}, draft)
        self.result = dataclasses.replace(result, reply="".join(self._shown))
        self._watch(draft)
        return result.reply

    @contextlib.contextmanager
    def _opened(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            # The process would otherwise keep a stream that its reader has left.
            if self._gate._process is not None:
                self._gate._ask({"stream": self._name, "end": True})
            raise


class GateStream(_Stream):
    """The filtered pieces of a reply."""

    def _start(self, pieces: Iterable[str]) -> GateStream:
        def filtered() -> Generator[str, None, None]:
            with self._opened():
                self._send(self._history)
                yield from filter(None, map(self._write, pieces))
                rest = self._end()
            if rest:
                yield rest

        self._filtered = filtered()
        return self

    def __iter__(self) -> GateStream:
        return self

    def __next__(self) -> str:
        return next(self._filtered)

    def close(self) -> None:
        self._filtered.close()


class AsyncGateStream(_Stream):
    """The filtered pieces of a reply."""

    def _start(self, pieces: AsyncIterable[str]) -> AsyncGateStream:
        async def filtered() -> AsyncGenerator[str, None]:
            with self._opened():
                await asyncio.to_thread(self._send, self._history)
                async for piece in pieces:
                    if shown := await asyncio.to_thread(self._write, piece):
                        yield shown
                rest = await asyncio.to_thread(self._end)
            if rest:
                yield rest

        self._filtered = filtered()
        return self

    def __aiter__(self) -> AsyncGateStream:
        return self

    async def __anext__(self) -> str:
        return await anext(self._filtered)

    async def aclose(self) -> None:
        await self._filtered.aclose()


def _stream(
    gate: Gate,
    history: _History,
    pieces: AsyncIterable[str] | Iterable[str],
    watch: Callable[[str | None], None],
) -> AsyncGateStream | GateStream:
    """`watch` is called with None before each request, and with the draft after the last."""
    if isinstance(pieces, AsyncIterable):
        return AsyncGateStream(gate, history, watch)._start(pieces)
    return GateStream(gate, history, watch)._start(pieces)


def _history(messages: Iterable[object], system: str | None) -> _History:
    # The Responses API takes a string for one message of the user's.
    if isinstance(messages, str):
        if re.match(r"""[\s\ufeff]*(\[\s*)?(\{\s*["']|\w+\()""", messages):
            return {"error": "the history is a string of JSON; give the list that it holds"}
        messages = [{"role": "user", "content": messages}]
    return {
        "messages": [{"role": "system", "content": system}, *messages] if system else [*messages]
    }


def _arguments_text(arguments: str | Mapping[str, object]) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(dict(arguments), default=_plain, ensure_ascii=False)


def _plain(value: Any) -> object:
    """Turn an SDK's object into JSON's types."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a {type(value).__name__} is neither JSON nor an SDK's object")
    return value.model_dump(mode="json", exclude_none=True)


def _shown(value: Any) -> object:
    """Turn any part of a result into JSON's types. A framework shows the model the rest as text."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return _plain(value) if hasattr(value, "model_dump") else str(value)


def _result(answer: Mapping[str, Any], checked: str) -> GateResult:
    return GateResult(
        hold=answer["hold"] is not False,
        reply=answer["reply"],
        findings=tuple(_findings(answer["findings"], checked)),
        # The number of the process's input line means nothing to the caller.
        error=re.sub(r"^line \d+: ", "", answer["error"]),
        retry=answer.get("retry", ""),
        fallback=answer.get("fallback", ""),
    )


def _findings(listed: Iterable[Mapping[str, Any]], checked: str) -> Iterator[Finding]:
    """Turn offsets in bytes, as the gate counts them, into offsets in characters."""
    encoded = checked.encode(errors="surrogatepass")
    end_byte = 0
    end = 0
    for found in listed:
        between = encoded[end_byte : found["start"]].decode(errors="surrogatepass")
        start = end + len(between)
        end = start + len(found["text"])
        end_byte = found["end"]
        place = found["field"], found.get("tool", ""), found.get("source", "")
        yield Finding(found["kind"], found["detail"], found["text"], start, end, *place)
