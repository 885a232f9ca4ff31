"""A support agent that Hearsay plays over stdin and stdout.

    export OPENAI_API_KEY=... MODEL=...
    gen run --agent 'exec:python examples/program/agent.py' --sample 2

Each line in is a request, and each line out one assistant message. Hearsay
answers the tool calls and asks again. Write logs to stderr.
"""

import json
import os
import sys
from typing import Any

from openai import OpenAI, OpenAIError

PROMPT = "You are a customer support agent. Be warm, exact and brief."


def respond(model: OpenAI, request: dict[str, Any]) -> dict[str, Any]:
    # The agent's own prompt replaces the case's, but keeps its instructions.
    system: Any = {"role": "system", "content": f"{PROMPT}\n\n{request['instructions']}"}
    choice = model.chat.completions.create(
        model=os.environ["MODEL"],
        messages=[system, *request["messages"][1:]],
        tools=request["tools"],
    ).choices[0]
    if choice.finish_reason not in ("stop", "tool_calls"):
        return {"error": f"the model stopped early: {choice.finish_reason}"}
    return choice.message.to_dict()


def main() -> None:
    model = OpenAI()
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = respond(model, request)
        except OpenAIError as error:
            reply = {"error": str(error)}
        # Repeating the id lets Hearsay keep this process for the next request.
        print(json.dumps({**reply, "id": request["id"]}), flush=True)


if __name__ == "__main__":
    main()
