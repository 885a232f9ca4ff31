"""A support agent in LangGraph, behind the gate.

pip install langgraph langchain langchain-openai ./python
python examples/gate/lang_graph.py openai:MODEL "Where is order LK-48213?"
"""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import shop
from hearsay import GateSession
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime

PROMPT = "Help with orders."


@dataclass
class Context:
    gate: GateSession


def gated(request: Any, execute: Callable[[Any], Any]) -> Any:
    """Checks each call before it runs, and tells the session of its result."""
    gate, call = request.runtime.context.gate, request.tool_call
    result = gate.check_call(call["name"], call["args"])
    if result.hold:
        return ToolMessage(result.reply or "The call was not made.", tool_call_id=call["id"])
    message = execute(request)
    if isinstance(message, ToolMessage):
        gate.add_result(call["name"], call["args"], message.content)
    else:
        gate.fail(f"{call['name']} returned a Command, whose results the gate cannot see")
    return message


class State(MessagesState):
    hand_over: bool


def build(model: BaseChatModel, tools: list[Any], checkpointer: Any = None) -> Any:
    def listen(state: State, runtime: Runtime[Context]) -> None:
        gate = runtime.context.gate
        if gate.is_new and len(state["messages"]) > 1:
            gate.fail("the conversation is older than its session; keep the session")
        gate.add_system(PROMPT)
        gate.add_user(state["messages"][-1].text)

    def think(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
        said = model.bind_tools(tools).invoke([SystemMessage(PROMPT), *state["messages"]])
        for block in said.content_blocks:
            if block["type"] not in ("text", "reasoning", "tool_call"):
                runtime.context.gate.fail(f"the gate cannot see the result of a {block['type']}")
        return {"messages": [said]}

    def reply(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
        draft = state["messages"][-1]
        result = runtime.context.gate.check(draft.text)
        if result.retry:
            again = model.invoke(
                [SystemMessage(PROMPT), *state["messages"], HumanMessage(result.retry)]
            )
            result = runtime.context.gate.check(again.text)
        text = result.fallback if result.hold else result.reply
        # With the draft's id, this takes the draft's place in the thread.
        return {"messages": [AIMessage(text, id=draft.id)], "hand_over": result.hold}

    graph = StateGraph(State, context_schema=Context)
    graph.add_node(listen).add_node(think).add_node(reply)
    graph.add_node("tools", ToolNode(tools, wrap_tool_call=gated))
    graph.add_edge(START, "listen").add_edge("listen", "think").add_edge("tools", "think")
    graph.add_conditional_edges("think", tools_condition, {"tools": "tools", END: "reply"})
    return graph.compile(checkpointer=checkpointer)


def answer(graph: Any, gate: GateSession, question: str, config: Any = None) -> tuple[str, bool]:
    """Returns the reply, and whether a person must take over."""
    state = graph.invoke({"messages": [HumanMessage(question)]}, config, context=Context(gate))
    return state["messages"][-1].text, state["hand_over"]


if __name__ == "__main__":
    chosen = importlib.import_module("langchain.chat_models").init_chat_model(sys.argv[1])
    support = build(chosen, [shop.get_order, shop.refund])
    print(*answer(support, shop.gate.session(), sys.argv[2]))
