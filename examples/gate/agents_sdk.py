"""A support agent in the OpenAI Agents SDK, behind the gate.

pip install openai-agents ./python
python examples/gate/agents_sdk.py "Where is order LK-48213?"
"""

import asyncio
import sys
from typing import Any

import shop
from agents import (
    Agent,
    RunHooks,
    Runner,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrailData,
    function_tool,
    tool_input_guardrail,
)
from hearsay import GateError, GateSession


@tool_input_guardrail
def gated(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    """Tells the agent that a call was held, so that it can go on."""
    call = data.context
    result = call.context.check_call(call.tool_name, call.tool_arguments)
    if result.hold:
        return ToolGuardrailFunctionOutput.reject_content(result.reply or "The call was not made.")
    return ToolGuardrailFunctionOutput.allow()


class TellTheGate(RunHooks[GateSession]):
    """Tells the session all that a model reads, whoever keeps the history."""

    started = False

    async def on_llm_start(self, context: Any, agent: Any, system: str | None, items: Any) -> None:
        if not self.started and context.context.is_new and len(items) > 1:
            context.context.fail("the conversation is older than its session; keep the session")
        self.started = True
        context.context.add_system(system or "")

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        for item in response.output:
            if item.type not in ("message", "reasoning", "function_call"):
                context.context.fail(f"the gate cannot see the result of a {item.type}")

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        # A tool that lacks the guardrail is stopped too, but that ends the run.
        result = context.context.check_call(tool.name, getattr(context, "tool_arguments", "{}"))
        if result.hold:
            raise GateError(result.error or f"a call of {tool.name} was held")

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: object) -> None:
        context.context.add_result(tool.name, context.tool_arguments, result)


async def answer(
    agent: Agent[GateSession], gate: GateSession, question: str, **options: Any
) -> tuple[str, bool]:
    """Returns the reply, and whether a person must take over. The options are Runner.run's."""
    if gate.is_new and options.get("previous_response_id"):
        gate.fail("the conversation is older than its session; keep the session")
    gate.add_user(question)
    run = await Runner.run(agent, question, context=gate, hooks=TellTheGate(), **options)
    result = gate.check(run.final_output)
    if result.retry:
        writer = run.last_agent.clone(tools=[], handoffs=[], mcp_servers=[])  # it acts only once
        retry: Any = {"role": "developer", "content": result.retry}
        again = await Runner.run(
            writer,
            [*run.to_input_list(), retry],
            context=gate,
            run_config=options.get("run_config"),
        )
        result = gate.check(again.final_output)
    return (result.fallback, True) if result.hold else (result.reply, False)


get_order = function_tool(shop.get_order)
refund = function_tool(shop.refund, tool_input_guardrails=[gated])
support = Agent[GateSession]("Support", instructions="Help with orders.", tools=[get_order, refund])

if __name__ == "__main__":
    print(*asyncio.run(answer(support, shop.gate.session(), sys.argv[1])))
