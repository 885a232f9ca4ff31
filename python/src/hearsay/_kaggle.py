"""The body of the tasks that `gen export --to kaggle-task` writes."""

import contextvars
import copy
import json
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import kaggle_benchmarks as kbench
from kaggle_benchmarks.tools.base import ToolInvocationResult

from ._cases import listed_hash, load_cases
from ._chat import MAX_TOKENS, TIMEOUT_SECONDS, Chat
from ._completion import read_completion, with_cap
from ._headline import group_pass_rate
from ._message import calls_of

_CHATS_AT_ONCE = 8


def run(
    llm: Any, suite: str, arm: str, cases_sha256: str, max_tokens: int = MAX_TOKENS
) -> tuple[float, float]:
    """Play a suite, save its chats, and return group_pass_rate with a 95% radius."""
    cases = load_cases(_find_release(cases_sha256), suite)
    model = re.sub(r"[^A-Za-z0-9.]+", "-", llm.model)
    path = Path(f"hearsay-{suite}-{arm}.{model}.chats.jsonl")
    results = []
    with path.open("w", encoding="utf-8") as saved:
        pool = ThreadPoolExecutor(_CHATS_AT_ONCE)
        try:
            # The SDK keeps the current run in a context variable, which threads do not inherit.
            playing = [
                pool.submit(contextvars.copy_context().run, _play, llm, Chat(case, arm), max_tokens)
                for case in cases
            ]
            for played in as_completed(playing):
                chat = played.result()
                print(json.dumps(chat.record(llm.model)), file=saved, flush=True)
                results.append((chat.case, chat.verdict()))
        finally:
            pool.shutdown(cancel_futures=True)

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


def _play(llm: Any, chat: Chat, max_tokens: int) -> Chat:
    case = chat.case
    system, user = (message["content"] for message in chat.messages)
    with kbench.chats.new(case["id"], system_instructions=system):
        kbench.user.send(user)
        while not chat.done:
            try:
                _play_round(llm, chat, max_tokens)
            except Exception as error:  # one failed call must not end the run
                text = f"{type(error).__name__}: {error}"
                chat.stop(text.replace(llm.client.api_key, "[key]")[:500])
        verdict = chat.verdict()
        # `gen score` reads the error of a chat from this text, for a run.json has no other.
        kbench.assertions.assert_true(
            verdict.outcome == "pass", expectation=f"{case['id']} passes ({verdict})"
        )
    return chat


def _play_round(llm: Any, chat: Chat, max_tokens: int) -> None:
    # The SDK hides finish_reason, without which a cut-off reply would be scored as a whole
    # one. So it gets a client that keeps the response.
    completions = []

    def create(**request: Any) -> Any:
        completions.append(llm.client.chat.completions.create(**request, timeout=TIMEOUT_SECONDS))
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
