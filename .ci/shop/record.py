"""Writes examples/langgraph/traces.jsonl: one chat, as OpenInference's instrumentation traces it.

pip install openinference-instrumentation-langchain opentelemetry-sdk
export MODEL=careful PYTHONPATH=examples/langgraph
python .ci/shop/model.py /dev/null python .ci/shop/record.py
"""

from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from support import answer

with open("examples/langgraph/traces.jsonl", "w", encoding="utf-8") as out:

    def line(span):
        is_request = span.attributes["openinference.span.kind"] == "LLM"
        return span.to_json(indent=None) + "\n" if is_request else ""

    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=out, formatter=line)))
    LangChainInstrumentor().instrument(tracer_provider=provider)
    for text in (
        "The bell in order FW-204817 arrived damaged. Can I have its $24 back?",
        "odile.marsh@postbox.example",
        "Yes please.",
    ):
        print(answer("recorded", text))
