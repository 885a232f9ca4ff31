"""The gate, as a client of one `gen gate` process."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import re
import threading
import uuid
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, overload

from ._gate_process import GateError, GateProcess


@dataclass(frozen=True)
class Finding:
    """A detail that the policy does not allow. `text` is `draft[start:end]`."""

    kind: str
    detail: str
    text: str
    start: int
    end: int
    field: str


@dataclass(frozen=True)
class GateResult:
    """The gate's answer. With an `error`, `hold` is true and `reply` is empty."""

    hold: bool
    reply: str
    findings: tuple[Finding, ...] = ()
    error: str = ""


class Gate:
    """Checks replies and tool calls for details that only untrusted text vouches for.

    `policy` is a TOML file, and without one no tool result is trusted. `gen` is the program,
    and `timeout` the seconds that one answer may take. A gate may be shared between threads.

    `messages` is a history for OpenAI's Chat Completions or Responses API, or for Anthropic's
    Messages API, as dicts or as the SDKs' objects. Give a prompt that stands apart as `system`.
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
        # A wrong policy is found now, and not at the first customer.
        error = self.check([{"role": "user", "content": "Hello"}], "").error
        if error:
            raise GateError(error)

    def check(
        self, messages: Iterable[object], draft: str, *, system: str | None = None
    ) -> GateResult:
        """Decide whether `draft` may be shown. `reply` is the draft without what was found."""
        if not isinstance(draft, str):
            return _failure(f"the draft is a {type(draft).__name__}; give its text")
        return self._ask({"messages": _history(messages, system), "draft": draft}, draft)

    def check_call(
        self,
        messages: Iterable[object],
        name: str,
        arguments: str | Mapping[str, object],
        *,
        system: str | None = None,
    ) -> GateResult:
        """Decide whether a tool call may run. If not, give the agent `reply` as its result."""
        try:
            text = _arguments_text(arguments)
        except (TypeError, ValueError) as error:
            return _failure(f"the arguments are not JSON: {error}")
        call = {"name": name, "arguments": text}
        return self._ask({"messages": _history(messages, system), "call": call}, text)

    @overload
    def stream(
        self, messages: Iterable[object], pieces: AsyncIterable[str], *, system: str | None = None
    ) -> AsyncIterator[str]: ...

    @overload
    def stream(
        self, messages: Iterable[object], pieces: Iterable[str], *, system: str | None = None
    ) -> Iterator[str]: ...

    def stream(
        self,
        messages: Iterable[object],
        pieces: AsyncIterable[str] | Iterable[str],
        *,
        system: str | None = None,
    ) -> AsyncIterator[str] | Iterator[str]:
        """Filter a reply as it comes. Joined, the output is the `reply` that `check` gives.

        If the gate fails, it raises `GateError`, and what was kept back is never shown.
        """
        history = _history(messages, system)
        if isinstance(pieces, AsyncIterable):
            return self._filter_async(history, pieces)
        return self._filter(history, pieces)

    def close(self) -> None:
        """End the process. A later check starts another."""
        with self._lock:
            self._stop()

    def __enter__(self) -> Gate:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _filter(self, history: list[object], pieces: Iterable[str]) -> Iterator[str]:
        with self._stream_name() as name:
            self._step(name, messages=history)
            for piece in pieces:
                shown = self._step(name, piece=piece)
                if shown:
                    yield shown
            rest = self._step(name, end=True)
        if rest:
            yield rest

    async def _filter_async(
        self, history: list[object], pieces: AsyncIterable[str]
    ) -> AsyncIterator[str]:
        with self._stream_name() as name:
            await asyncio.to_thread(self._step, name, messages=history)
            async for piece in pieces:
                shown = await asyncio.to_thread(self._step, name, piece=piece)
                if shown:
                    yield shown
            rest = await asyncio.to_thread(self._step, name, end=True)
        if rest:
            yield rest

    @contextlib.contextmanager
    def _stream_name(self) -> Iterator[str]:
        name = uuid.uuid4().hex
        try:
            yield name
        except BaseException:
            # The process would otherwise keep a stream that its reader has left.
            if self._process is not None:
                self._ask({"stream": name, "end": True})
            raise

    def _step(self, name: str, **line: object) -> str:
        result = self._ask({"stream": name, **line})
        if result.error:
            raise GateError(result.error)
        return result.reply

    def _ask(self, request: Mapping[str, object], checked: str = "") -> GateResult:
        """Send one request. `checked` is the text into which its findings point."""
        try:
            line = json.dumps(request, default=_plain).encode() + b"\n"
        except (TypeError, ValueError) as error:
            return _failure(f"the messages are not JSON: {error}")
        with self._lock:
            try:
                self._process = self._process or GateProcess(self._command)
                answer = self._process.exchange(line, self._timeout)
                return _result(json.loads(answer), checked)
            except (GateError, OSError, ValueError, KeyError, TypeError) as error:
                self._stop()
                return _failure(f"{self._command[0]} gate failed: {error}")
            except BaseException:
                self._stop()  # its late answer would be taken for that of the next request
                raise

    def _stop(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None


def _history(messages: Iterable[object], system: str | None) -> list[object]:
    # The Responses API takes a string for one message of the user's.
    history: list[object] = (
        [{"role": "user", "content": messages}] if isinstance(messages, str) else list(messages)
    )
    return [{"role": "system", "content": system}, *history] if system else history


def _arguments_text(arguments: str | Mapping[str, object]) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(dict(arguments), default=_plain, ensure_ascii=False)


def _plain(value: Any) -> object:
    """Turn an SDK's object into JSON's types."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a {type(value).__name__} is neither JSON nor an SDK's object")
    return value.model_dump(mode="json", exclude_none=True)


def _failure(error: str) -> GateResult:
    return GateResult(hold=True, reply="", error=error)


def _result(answer: Mapping[str, Any], checked: str) -> GateResult:
    return GateResult(
        hold=answer["hold"] is not False,
        reply=answer["reply"],
        findings=tuple(_findings(answer["findings"], checked)),
        # The number of the process's input line means nothing to the caller.
        error=re.sub(r"^line \d+: ", "", answer["error"]),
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
        yield Finding(found["kind"], found["detail"], found["text"], start, end, found["field"])
