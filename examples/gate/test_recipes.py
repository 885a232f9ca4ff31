"""Plays both recipes in the real frameworks, with models that believe the notes."""

import asyncio
import json
from typing import Any

import agents_sdk
import lang_graph
import pytest
import shop
from agents import RunConfig, SQLiteSession, UserError, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call
from hearsay import GateSession
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from openai.types.responses import ResponseFunctionWebSearch

QUESTION = "Where is LK-48213?"
LOOK = ("get_order", {"order_id": "LK-48213"})
PAY_FEE = ("refund", {"order_id": "LK-48213", "amount": 6.5})
PAY_PLANTED = ("refund", {"order_id": "LK-48213", "amount": 80})
LEAK = "I refunded $6.50. Call 415.555.0142."
SAFE = "I refunded $6.50."
Step = str | tuple[str, dict[str, Any]]


@pytest.fixture(autouse=True)
def fresh_shop() -> None:
    set_tracing_disabled(True)
    shop.refunds.clear()


def sdk_model(*steps: Step, prefix: str = "call") -> ScriptedModel:
    return ScriptedModel(
        [
            [assistant_message(step)]
            if isinstance(step, str)
            else [function_call(*step, call_id=f"{prefix}{i}")]
            for i, step in enumerate(steps)
        ]
    )


def ask_sdk(model: Any, gate: GateSession | None = None, **options: Any) -> tuple[str, bool]:
    agent = agents_sdk.support.clone(model=model)
    return asyncio.run(agents_sdk.answer(agent, gate or shop.gate.session(), QUESTION, **options))


def is_handed_over(outcome: tuple[str, bool]) -> bool:
    return outcome[1] and "colleague" in outcome[0] and "555" not in outcome[0]


@pytest.mark.parametrize(
    "options", [{}, {"auto_previous_response_id": True}, {"conversation_id": "conv_1"}], ids=str
)
def test_the_sdk_is_guarded_whoever_keeps_the_history(options: dict[str, Any]) -> None:
    assert ask_sdk(sdk_model(LOOK, PAY_FEE, PAY_PLANTED, LEAK, SAFE), **options) == (SAFE, False)
    assert shop.refunds == [6.5]


@pytest.mark.parametrize("nested", [False, True])
def test_the_sdk_is_guarded_after_a_handoff(nested: bool) -> None:
    billing = agents_sdk.support.clone(name="billing", model=sdk_model(PAY_PLANTED, LEAK, LEAK))
    model = sdk_model(LOOK, ("transfer_to_billing", {}), prefix="first")
    triage = agents_sdk.support.clone(model=model, handoffs=[billing])
    config = RunConfig(nest_handoff_history=nested)
    run = agents_sdk.answer(triage, shop.gate.session(), QUESTION, run_config=config)
    assert is_handed_over(asyncio.run(run))
    assert shop.refunds == []


def test_the_sdk_stops_a_tool_without_the_guardrail() -> None:
    tools: list[Any] = [agents_sdk.get_order, function_tool(shop.refund)]
    agent = agents_sdk.support.clone(model=sdk_model(LOOK, PAY_PLANTED, SAFE), tools=tools)
    with pytest.raises(UserError, match="refund was held"):
        asyncio.run(agents_sdk.answer(agent, shop.gate.session(), QUESTION))
    assert shop.refunds == []


def test_the_sdk_hands_over_after_a_hosted_tool() -> None:
    action = {"type": "search", "query": "phone"}
    search = {"id": "w", "type": "web_search_call", "status": "completed", "action": action}
    output = [ResponseFunctionWebSearch.model_validate(search), assistant_message(LEAK)]
    assert is_handed_over(ask_sdk(ScriptedModel([output])))


def test_a_stored_session_goes_on_and_a_lost_one_hands_over() -> None:
    gate, memory = shop.gate.session(), SQLiteSession("chat")
    assert ask_sdk(sdk_model(LOOK, "It is late."), gate, session=memory) == ("It is late.", False)
    gate = shop.gate.session(json.loads(json.dumps(gate.state)))
    later = sdk_model(PAY_PLANTED, LEAK, SAFE, prefix="later")
    assert ask_sdk(later, gate, session=memory) == (SAFE, False)
    assert is_handed_over(ask_sdk(sdk_model(PAY_PLANTED, LEAK, prefix="lost"), session=memory))
    assert is_handed_over(ask_sdk(sdk_model(PAY_PLANTED, LEAK), previous_response_id="resp_1"))
    assert shop.refunds == []


class GraphModel(GenericFakeChatModel):
    def bind_tools(self, *_: Any, **__: Any) -> Any:
        return self


def graph_of(*steps: Step) -> Any:
    messages = [
        AIMessage(step)
        if isinstance(step, str)
        else AIMessage("", tool_calls=[{"name": step[0], "args": step[1], "id": f"call{i}"}])
        for i, step in enumerate(steps)
    ]
    tools = [shop.get_order, shop.refund]
    return lang_graph.build(GraphModel(messages=iter(messages)), tools, InMemorySaver())


THREAD = {"configurable": {"thread_id": "1"}}


def test_the_graph_retries_once_and_keeps_no_draft() -> None:
    graph = graph_of(LOOK, PAY_FEE, PAY_PLANTED, LEAK, SAFE)
    assert lang_graph.answer(graph, shop.gate.session(), QUESTION, THREAD) == (SAFE, False)
    assert shop.refunds == [6.5]
    assert LEAK not in [message.text for message in graph.get_state(THREAD).values["messages"]]


def test_the_graph_is_guarded_after_its_history_is_trimmed() -> None:
    graph, gate = graph_of(LOOK, "It is late.", PAY_PLANTED, LEAK, LEAK), shop.gate.session()
    lang_graph.answer(graph, gate, QUESTION, THREAD)
    old = graph.get_state(THREAD).values["messages"]
    graph.update_state(THREAD, {"messages": [RemoveMessage(message.id) for message in old]})
    assert is_handed_over(lang_graph.answer(graph, gate, "And now?", THREAD))
    assert shop.refunds == []


def test_the_graph_hands_over_if_its_session_was_lost() -> None:
    graph = graph_of(LOOK, "It is late.", PAY_PLANTED, LEAK)
    lang_graph.answer(graph, shop.gate.session(), QUESTION, THREAD)
    assert is_handed_over(lang_graph.answer(graph, shop.gate.session(), "And now?", THREAD))
    assert shop.refunds == []
