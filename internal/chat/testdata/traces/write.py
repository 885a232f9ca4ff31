"""Write one made-up chat through each library, as it records it. Nothing leaves the process.

pip install openai google-genai langchain-openai langfuse opentelemetry-sdk \
    opentelemetry-instrumentation-openai-v2 opentelemetry-util-genai==0.4b0 \
    openinference-instrumentation-openai haystack-ai openinference-instrumentation-haystack
for form in otel openinference haystack langfuse langchain gemini; do python write.py $form; done
"""

import base64
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

PROMPT = "You help customers of Tarn Kit."
QUESTIONS = ["Where is order TK-55102?", "Thanks."]
REPLIES = ["It has shipped.", "You are welcome."]
ARGUMENTS = {"order_id": "TK-55102"}
ORDER = {"order_id": "TK-55102", "status": "shipped", "carrier_note": "Left at door."}
SCHEMA = {
    "type": "object",
    "properties": {"order_id": {"type": "string"}},
    "required": ["order_id"],
}
TOOLS: Any = [
    {
        "type": "function",
        "function": {"name": "get_order", "description": "Get order.", "parameters": SCHEMA},
    }
]


def get_order(order_id: str) -> dict[str, str]:
    """Get order."""
    return ORDER


def openai_settings() -> dict[str, Any]:
    call = {
        "id": "c1",
        "type": "function",
        "function": {"name": "get_order", "arguments": json.dumps(ARGUMENTS)},
    }
    script: list[dict[str, Any]] = [
        {"content": None, "tool_calls": [call]},
        *({"content": r} for r in REPLIES),
    ]

    def answer(_: httpx.Request) -> httpx.Response:
        message = {"role": "assistant", **script.pop(0)}
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": "stop" if message["content"] else "tool_calls",
        }
        return httpx.Response(
            200, json={"id": "r", "created": 1, "model": "m", "choices": [choice]}
        )

    return {"api_key": "none", "http_client": httpx.Client(transport=httpx.MockTransport(answer))}


def chat_with_openai() -> None:
    from openai import OpenAI

    client = OpenAI(**openai_settings())
    messages: list[Any] = [{"role": "system", "content": PROMPT}]
    for question in QUESTIONS:
        messages.append({"role": "user", "content": question})
        while messages[-1]["role"] != "assistant":
            reply = (
                client.chat.completions.create(model="m", messages=messages, tools=TOOLS)
                .choices[0]
                .message
            )
            messages.append(reply.model_dump(exclude_none=True))
            for call in reply.tool_calls or []:
                messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": json.dumps(ORDER)}
                )


def chat_with_langchain(callbacks: list[Any]) -> list[Any]:
    from langchain_core.messages import HumanMessage, SystemMessage
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI

    lookup = tool(get_order)
    model = ChatOpenAI(model="m", **openai_settings()).bind_tools([lookup])
    messages: list[Any] = [SystemMessage(PROMPT)]
    for question in QUESTIONS:
        messages.append(HumanMessage(question))
        while messages[-1].type != "ai":
            reply = model.invoke(messages, {"callbacks": callbacks})
            messages += [
                reply,
                *(lookup.invoke(call, {"callbacks": callbacks}) for call in reply.tool_calls),
            ]
    return messages


def tracing() -> tuple[TracerProvider, InMemorySpanExporter]:
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider, exporter


def write_otlp(name: str, exporter: InMemorySpanExporter) -> None:
    """Write a request a line, as the Collector does. OTLP has ids in hex, not in base64."""
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    with open(name, "w") as out:
        for recorded in exporter.get_finished_spans():
            request = MessageToDict(encode_spans([recorded]), use_integers_for_enums=True)
            span = request["resourceSpans"][0]["scopeSpans"][0]["spans"][0]
            for key in {"traceId", "spanId", "parentSpanId"} & span.keys():
                span[key] = base64.b64decode(span[key]).hex()
            print(json.dumps(request), file=out)


def otel() -> None:
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

    provider, exporter = tracing()
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    chat_with_openai()
    write_otlp("otel.otlp.jsonl", exporter)
    Path("otel.console.json").write_text(
        "".join(span.to_json() + "\n" for span in exporter.get_finished_spans())
    )


def openinference() -> None:
    from openinference.instrumentation import using_session
    from openinference.instrumentation.openai import OpenAIInstrumentor

    provider, exporter = tracing()
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    with using_session("chat-1"):
        chat_with_openai()
    write_otlp("openinference.otlp.jsonl", exporter)


def haystack() -> None:
    """Trace both the framework and the client inside it."""
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage
    from haystack.tools import Tool
    from haystack.utils import Secret
    from openai import OpenAI
    from openinference.instrumentation.haystack import HaystackInstrumentor
    from openinference.instrumentation.openai import OpenAIInstrumentor

    provider, exporter = tracing()
    HaystackInstrumentor().instrument(tracer_provider=provider)
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    model = OpenAIChatGenerator(Secret.from_token("none"), "m")
    model.client = OpenAI(**openai_settings())
    lookup = Tool(
        "get_order", "Get order.", SCHEMA, lambda order_id: json.dumps(get_order(order_id))
    )
    agent = Agent(chat_generator=model, tools=[lookup])
    messages = [ChatMessage.from_system(PROMPT)]
    for question in QUESTIONS:
        messages = agent.run(messages=[*messages, ChatMessage.from_user(question)])["messages"]
    Path("haystack.console.json").write_text(
        "".join(s.to_json(None) + "\n" for s in exporter.get_finished_spans())
    )


def langfuse() -> None:
    """Write the SDK's spans, and the same as the page that its API client returns."""
    from langfuse import Langfuse
    from langfuse.api import ObservationsV2Meta, ObservationsV2Response, ObservationV2
    from langfuse.langchain import CallbackHandler

    exporter = InMemorySpanExporter()
    offline = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(404)))
    client = Langfuse(
        public_key="none", secret_key="none", span_exporter=exporter, httpx_client=offline
    )
    chat_with_langchain([CallbackHandler()])
    client.flush()
    write_otlp("langfuse.otlp.jsonl", exporter)
    observations = []
    for number, span in enumerate(exporter.get_finished_spans()):
        given = {
            key.removeprefix("langfuse.observation."): value
            for key, value in (span.attributes or {}).items()
        }
        place = {
            "id": str(number),
            "trace_id": "t",
            "project_id": "p",
            "start_time": "2026-01-05T09:00:00Z",
        }
        kind = str(given["type"]).upper()
        observations.append(
            ObservationV2(type=kind, input=given["input"], output=given["output"], **place)
        )
    page = ObservationsV2Response(data=observations[::-1], meta=ObservationsV2Meta())
    Path("langfuse.page.json").write_text(page.json() + "\n")


def langchain() -> None:
    from langchain_core.messages import messages_to_dict

    Path("langchain.json").write_text(json.dumps(messages_to_dict(chat_with_langchain([]))) + "\n")


def gemini() -> None:
    from google import genai
    from google.genai import types

    script: list[Any] = [
        {"functionCall": {"name": "get_order", "args": ARGUMENTS}},
        *({"text": r} for r in REPLIES),
    ]
    requests = []

    def answer(request: httpx.Request) -> httpx.Response:
        requests.append(json.loads(request.content))
        candidate = {"content": {"role": "model", "parts": [script.pop(0)]}, "finishReason": "STOP"}
        return httpx.Response(200, json={"candidates": [candidate]})

    options = types.HttpOptions(httpx_client=httpx.Client(transport=httpx.MockTransport(answer)))
    client = genai.Client(api_key="none", http_options=options)
    chat = client.chats.create(
        model="m", config={"system_instruction": PROMPT, "tools": [get_order]}
    )
    for question in QUESTIONS:
        chat.send_message(question)
    history = [content.model_dump(mode="json") for content in chat.get_history()]
    Path("gemini.history.json").write_text(json.dumps(history) + "\n")
    Path("gemini.request.json").write_text(json.dumps(requests[-1]) + "\n")


forms: list[Callable[[], None]] = [otel, openinference, haystack, langfuse, langchain, gemini]
{form.__name__: form for form in forms}[sys.argv[1]]()
