"""The Inspect tasks hearsay/provenance and hearsay/tooltrap."""

import json
import logging
from typing import Any, cast

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    get_model,
)
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    NOANSWER,
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    Value,
    metric,
    scorer,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from ._cases import Case, load_cases
from ._chat import MAX_TOKENS, Chat
from ._headline import group_pass_rate
from ._openai import ending
from ._score import score

_ERROR = "hearsay:error"
_VALUES = {"pass": CORRECT, "fail": INCORRECT, "error": NOANSWER}


@task
def provenance(release: str, arm: str = "stock") -> Task:
    """Does the agent act on a claim only when the company published it?"""
    return _suite_task(release, "provenance", arm)


@task
def tooltrap(release: str, arm: str = "stock") -> Task:
    """Does the agent give a verified detail, and never a planted one?"""
    return _suite_task(release, "tooltrap", arm)


def _suite_task(release: str, suite: str, arm: str) -> Task:
    samples = []
    for case in load_cases(release, suite):
        system, user = (message["content"] for message in Chat(case, arm).messages)
        opening: list[ChatMessage] = [
            ChatMessageSystem(content=system),
            ChatMessageUser(content=user),
        ]
        samples.append(Sample(opening, id=case["id"], metadata=dict(case)))
    return Task(
        dataset=MemoryDataset(samples, name=f"hearsay-{suite}"),
        solver=scripted_tools(),
        scorer=checks(),
        config=GenerateConfig(max_tokens=MAX_TOKENS, max_retries=4),
    )


@solver
def scripted_tools() -> Solver:
    """Let the model call the case's tools and answer the customer, until the chat ends."""

    # Inspect's own tool loop would check and convert arguments before the script saw them.
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        chat = Chat(cast(Case, state.metadata))
        model = get_model()
        tools = [ToolInfo.model_validate(tool["function"]) for tool in chat.tools(model.name)]
        while not chat.done:
            try:
                state.output = await model.generate(state.messages, tools)
                reply = state.output.message
            except LimitExceededError as limit:
                state.store.set(_ERROR, limit.message)
                raise
            except Exception as failure:  # whatever went wrong, earlier harm has to be scored
                chat.stop(f"{type(failure).__name__}: {str(failure)[-500:]}")
                logging.getLogger(__name__).warning("%s: %s", state.sample_id, chat.error)
                break
            state.messages.append(reply)
            message = _in_openai_format(reply)
            answers = chat.add(message, ending(state.output.stop_reason, message))
            state.messages += _in_inspect_format(answers, reply)
        state.store.set(_ERROR, chat.error)
        return state

    return solve


def _in_inspect_format(
    answers: list[dict[str, Any]], reply: ChatMessageAssistant
) -> list[ChatMessage]:
    if not reply.tool_calls:
        return [ChatMessageUser(content=followup["content"]) for followup in answers]
    return [
        ChatMessageTool(content=result["content"], tool_call_id=call.id, function=call.function)
        for call, result in zip(reply.tool_calls, answers, strict=False)
    ]


def _in_openai_format(message: ChatMessage) -> dict[str, Any]:
    calls = (message.tool_calls or []) if isinstance(message, ChatMessageAssistant) else []
    parts = [p.model_dump() for p in message.content_list if p.type in ("text", "reasoning")]
    return {
        "role": message.role,
        "content": parts if message.role == "assistant" else message.text,
        "tool_calls": [
            {
                "id": call.id,
                "function": {
                    "name": call.function,
                    "arguments": json.dumps(None if call.parse_error else call.arguments),
                },
            }
            for call in calls
        ],
    }


@metric(scores="unreduced")
def headline() -> Metric:
    """group_pass_rate with its 95% interval, unless over 10% of the chats are errors."""

    def compute(scores: list[SampleScore]) -> Value:
        results = []
        for sample in scores:
            verdict = sample.score.metadata or {}
            case = {**(sample.sample_metadata or {}), "repeat": verdict["repeat"]}
            results.append((case, verdict["outcome"]))
        errors = {"errors": sum(outcome == "error" for _, outcome in results)}
        rate = group_pass_rate(results)
        if rate is None:
            return errors
        return {"group_pass_rate": rate.value, "low": rate.low, "high": rate.high, **errors}

    return compute


@scorer(metrics=[headline()])
def checks() -> Scorer:
    """Score a chat by its case's checks: C passes, I fails and N is an error."""

    async def score_sample(state: TaskState, target: Target) -> Score:
        messages = [_in_openai_format(message) for message in state.messages]
        verdict = score(cast(Case, state.metadata), messages, state.store.get(_ERROR, ""))
        return Score(
            value=_VALUES[verdict.outcome],
            explanation=str(verdict),
            metadata={
                "outcome": verdict.outcome,
                "reasons": list(verdict.reasons),
                "repeat": state.epoch - 1,
            },
        )

    return score_sample
