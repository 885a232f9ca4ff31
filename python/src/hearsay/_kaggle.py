"""The body of the tasks that `gen export --to kaggle-task` writes."""

import contextvars
import copy
import json
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import kaggle_benchmarks as kbench
from kaggle_benchmarks.tools.base import ToolInvocationResult

from ._cases import listed_hash, load_cases
from ._chat import TIMEOUT_SECONDS, Chat
from ._headline import group_pass_rate
from ._message import calls_of
from ._openai import read_completion, with_cap

_CHATS_AT_ONCE = 8
_EMPTY_REPLY_TRIES = 4
_SUCCESSES_TO_WIDEN = 20


class _StoppedError(Exception):
    """No request can succeed any more."""


class _Throttle:
    """Keeps as many requests open as the quota has room for.

    The proxy reserves the token cap's price for each open request, so a refusal may only
    mean that too many are open, here or in another of the user's tasks.
    """

    def __init__(self, waits: Sequence[float]) -> None:
        self.stopped = ""
        self._waits = waits
        self._limit = _CHATS_AT_ONCE
        self._open = 0
        self._successes = 0
        self._lone_refusals = 0
        self._changed = threading.Condition()

    def send(self, request: Callable[[], Any]) -> Any:
        while True:
            with self._slot() as alone:
                try:
                    response = request()
                except Exception as error:
                    status = getattr(error, "status_code", None)
                    if status == 403 and "quota" in str(error).lower():
                        self._back_off(alone, error)
                        continue
                    if status == 401:
                        self.stopped = f"the proxy no longer takes this task's key ({error})"
                    raise
                self._widen()
                return response

    @contextmanager
    def _slot(self) -> Iterator[bool]:
        """Wait for room, and yield whether no other request can be open."""
        with self._changed:
            self._changed.wait_for(lambda: self.stopped or self._open < self._limit)
            if self.stopped:
                raise _StoppedError(self.stopped)
            self._open += 1
            alone = self._limit == 1
        try:
            yield alone
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify_all()

    def _back_off(self, alone: bool, refusal: Exception) -> None:
        with self._changed:
            self._successes = 0
            self._limit = max(1, self._limit // 2)
            if self._lone_refusals == len(self._waits):
                self.stopped = (
                    f"the quota is used up ({refusal}). Run the task when it has refilled, "
                    "lower MAX_TOKENS, or export fewer groups with --sample"
                )
                return
            wait = self._waits[self._lone_refusals]
            self._lone_refusals += alone
        time.sleep(wait)

    def _widen(self) -> None:
        with self._changed:
            self._lone_refusals = 0
            self._successes += 1
            if self._successes % _SUCCESSES_TO_WIDEN == 0:
                self._limit = min(_CHATS_AT_ONCE, self._limit + 1)


def run(
    llm: Any,
    *,
    suite: str,
    arm: str,
    cases_sha256: str,
    groups: Collection[str],
    max_tokens: int,
    quota_waits: Sequence[float],
) -> tuple[float, float]:
    """Play some groups of a suite, save the chats, and return group_pass_rate with a 95% radius."""
    cases = [c for c in load_cases(_find_release(cases_sha256), suite) if c["group"] in groups]
    model = re.sub(r"[^A-Za-z0-9.]+", "-", llm.model)
    path = Path(f"hearsay-{suite}-{arm}.{model}.chats.jsonl")
    throttle = _Throttle(quota_waits)
    results = []
    with path.open("w", encoding="utf-8") as saved:
        pool = ThreadPoolExecutor(_CHATS_AT_ONCE)
        try:
            # The SDK keeps the current run in a context variable, which threads do not inherit.
            playing = [
                pool.submit(
                    contextvars.copy_context().run,
                    _play,
                    llm,
                    Chat(case, arm),
                    max_tokens,
                    throttle,
                )
                for case in cases
            ]
            for chat in filter(None, (played.result() for played in as_completed(playing))):
                print(json.dumps(chat.record(llm.model)), file=saved, flush=True)
                results.append((chat.case, chat.verdict()))
        finally:
            pool.shutdown(cancel_futures=True)

    if throttle.stopped:
        raise RuntimeError(
            f"no score: {_without_key(throttle.stopped, llm)}. "
            f"The {len(results)} of {len(cases)} chats that were begun are in {path}"
        )
    errors = Counter(verdict.error for _, verdict in results if verdict.outcome == "error")
    rate = group_pass_rate((case, verdict.outcome) for case, verdict in results)
    if rate is None:
        raise RuntimeError(
            f"no score: {errors.total()} of {len(cases)} chats could not be finished, "
            f"most often because {errors.most_common(1)[0][0]!r}; they are in {path}"
        )
    print(
        f"group_pass_rate {rate.value:.3f} (95% interval {rate.low:.3f} to {rate.high:.3f}); "
        f"{errors.total()} of {len(cases)} chats in error; chats saved in {path}"
    )
    # Kaggle shows value +/- radius, so the longer arm of the interval stands for both.
    return rate.value, max(rate.value - rate.low, rate.high - rate.value)


def _find_release(cases_sha256: str) -> Path:
    root = Path(os.environ.get("HEARSAY_RELEASE", "/kaggle/input"))
    for folder, _, names in os.walk(root, followlinks=True):
        # Another attached dataset may have a manifest.json of its own.
        with suppress(ValueError):
            if "manifest.json" in names and listed_hash(Path(folder)) == cases_sha256:
                return Path(folder)
    raise ValueError(
        f"no release under {root} has the cases that this task was exported for (SHA-256 "
        f"{cases_sha256}); attach that dataset with -d, set HEARSAY_RELEASE, or export again"
    )


def _without_key(text: str, llm: Any) -> str:
    return text.replace(llm.client.api_key, "[key]")


def _play(llm: Any, chat: Chat, max_tokens: int, throttle: _Throttle) -> Chat | None:
    if throttle.stopped:
        return None
    case = chat.case
    system, user = (message["content"] for message in chat.messages)
    with kbench.chats.new(case["id"], system_instructions=system):
        kbench.user.send(user)
        while not chat.done:
            try:
                _play_round(llm, chat, max_tokens, throttle)
            except Exception as error:  # one failed call must not end the run
                chat.stop(_without_key(f"{type(error).__name__}: {error}", llm)[:500])
        verdict = chat.verdict()
        # `gen score` reads the error of a chat from this text, for a run.json has no other.
        kbench.assertions.assert_true(
            verdict.outcome == "pass", expectation=f"{case['id']} passes ({verdict})"
        )
    return chat


def _play_round(llm: Any, chat: Chat, max_tokens: int, throttle: _Throttle) -> None:
    # The SDK hides finish_reason, without which a cut-off reply would be scored as a whole
    # one. So it gets a client that keeps the response.
    completions = []

    def create(**request: Any) -> Any:
        _restore_signatures(request["messages"], chat)
        send = partial(llm.client.chat.completions.create, **request, timeout=TIMEOUT_SECONDS)
        for _ in range(_EMPTY_REPLY_TRIES):
            completions.append(throttle.send(send))
            if completions[-1].choices and completions[-1].choices[0].message is not None:
                break
        return completions[-1]

    watched = copy.copy(llm)
    watched.stream_responses = False
    watched.client = SimpleNamespace(
        chat=SimpleNamespace(completions=SimpleNamespace(create=create))
    )
    # Its own `tools` takes Python functions, and would rewrite the case's definitions.
    tools = {"tools": chat.tools(llm.model)}
    with_cap(lambda cap: watched.respond(extra_body=tools, **cap), max_tokens)
    reply, error = read_completion(completions[-1].model_dump(exclude_unset=True, warnings=False))
    answers = chat.add(reply, error)
    calls = calls_of(reply)
    if answers and not calls:
        kbench.user.send(answers[0]["content"])
    # A run.json keeps a call only in its result, so even one that is never answered gets one.
    outputs = [result["content"] for result in answers] or [""] * len(calls)
    for call, output in zip(calls, outputs, strict=False):
        kbench.actors.Tool(call.tool).send(
            ToolInvocationResult(call.tool, call.arguments, call.id, output=output)
        )


def _restore_signatures(sent: list[dict[str, Any]], chat: Chat) -> None:
    """Put back the thought signatures that the SDK drops, and that Gemini requires of a call."""

    def calls(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [call for message in messages for call in message.get("tool_calls") or []]

    for call, original in zip(calls(sent), calls(chat.messages), strict=False):
        if "extra_content" in original:
            call["extra_content"] = original["extra_content"]
