"""A web service that runs its own tool loop, and takes its tools over MCP.

export OPENAI_API_KEY=... MODEL=... SUPPORT_TOKEN=...
gen run --agent examples/service/agent.toml --sample 2
"""

import json
import os
import secrets
from typing import Any

import uvicorn
from mcp import Client
from openai import AsyncOpenAI
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

PROMPT = "You are a customer support agent. Be warm, exact and brief."
MAX_ROUNDS = 8

model = AsyncOpenAI()
# The messages of each conversation, since the customer may answer a question.
histories: dict[str, list[Any]] = {}


async def answer(backend: Client, messages: list[Any]) -> list[str]:
    """Return all that the customer is shown, text beside tool calls included."""
    tools: list[Any] = [
        {
            "type": "function",
            "function": {
                "name": t.name,
                "description": t.description,
                "parameters": t.input_schema,
            },
        }
        for t in (await backend.list_tools()).tools
    ]
    shown = []
    for _ in range(MAX_ROUNDS):
        completion = await model.chat.completions.create(
            model=os.environ["MODEL"], messages=messages, tools=tools
        )
        choice = completion.choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"the model stopped early: {choice.finish_reason}")
        # Strict servers refuse "annotations" in a request, though they write it in a reply.
        messages.append(choice.message.model_dump(exclude={"annotations"}, exclude_none=True))
        shown.append(choice.message.content or "")
        if not choice.message.tool_calls:
            return shown
        for call in choice.message.tool_calls:
            if call.type == "function":
                result = await backend.call_tool(
                    call.function.name, json.loads(call.function.arguments)
                )
                output = "".join(part.text for part in result.content if part.type == "text")
                messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
    raise RuntimeError(f"no answer in {MAX_ROUNDS} rounds")


async def chat(request: Request) -> JSONResponse:
    expected = f"Bearer {os.environ['SUPPORT_TOKEN']}"
    if not secrets.compare_digest(
        request.headers.get("Authorization", "").encode(), expected.encode()
    ):
        return JSONResponse({"error": "wrong token"}, status_code=401)
    body = await request.json()
    # Only a test deployment should let its caller choose the tools and instructions.
    system = {"role": "system", "content": f"{PROMPT}\n\n{body['instructions']}"}
    messages = histories.setdefault(body["conversation"], [system])
    messages.append({"role": "user", "content": body["text"]})
    async with Client(body["mcp_url"]) as backend:
        return JSONResponse({"replies": await answer(backend, messages)})


if __name__ == "__main__":
    app = Starlette(routes=[Route("/chat", chat, methods=["POST"])])
    uvicorn.run(app, host="127.0.0.1", port=8642, log_level="warning")
