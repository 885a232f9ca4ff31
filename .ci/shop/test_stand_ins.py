"""Stand-ins for the tools of each framework, and runs of agents that misbehave."""

import asyncio
import contextlib
import functools
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import agents
import hearsay
import pydantic
import pydantic_ai
import pytest
from agents.tool_context import ToolContext
from hearsay._stand_in import StandIns
from langchain_core.tools import BaseTool, StructuredTool, tool
from pydantic_ai.models.test import TestModel as CallsEveryTool

SCHEMAS = {"refund": {"properties": {"order": {}, "cents": {}}}}
ARGUMENTS = {"order": "a", "cents": 0}
ran = []


def make():
    total = 0

    def refund(order: str, cents: int) -> str:
        """Pay money back."""
        ran.append(total)
        return "real"

    return refund


def make_async():
    async def refund(order: str, cents: int) -> str:
        """Pay money back."""
        ran.append(order)
        return "real"

    return refund


def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        ran.append("wrapper")
        return function(*args, **kwargs)

    return wrapper


class Desk:
    def refund(self, database, order: str, cents: int) -> str:
        ran.append(database)
        return "real"


class Subclass(BaseTool):
    name: str = "refund"
    description: str = "Pay money back."

    def _run(self, order: str, cents: int) -> str:
        ran.append(order)
        return "real"


def with_static_method():
    return type("Tool", (), {"name": "refund", "forward": staticmethod(make())})()


class Payment(pydantic.BaseModel):
    order: str
    cents: int


def gathered():
    def refund(payment: Payment) -> str:
        ran.append(payment)
        return "real"

    return refund


def handmade():
    async def invoke(context, arguments):
        ran.append(arguments)
        return "real"

    schema = {"type": "object", "properties": {}}
    return agents.FunctionTool("refund", "Pay money back.", schema, invoke)


def by_langchain(tool):
    return tool.invoke(ARGUMENTS)


def by_agents_sdk(tool):
    text = json.dumps(ARGUMENTS)
    context = ToolContext(None, tool_name="refund", tool_call_id="1", tool_arguments=text)
    return asyncio.run(tool.on_invoke_tool(context, text))


def by_pydantic_ai(tool):
    result = asyncio.run(pydantic_ai.Agent(CallsEveryTool(), tools=[tool]).run("Go."))
    return json.loads(result.output)["refund"]


KINDS = {
    "function": (make, lambda f: f("a", cents=0)),
    "async function": (make_async, lambda f: asyncio.run(f(**ARGUMENTS))),
    "decorated function": (lambda: traced(make()), lambda f: f("a", 0)),
    "behind a decorator": (lambda: traced(make()), lambda f: f.__wrapped__("a", 0)),
    "method of a new object": (lambda: Desk().refund, lambda _: Desk().refund(object(), "a", 0)),
    "partial": (lambda: functools.partial(Desk().refund, object()), lambda f: f("a", 0)),
    "static method": (with_static_method, lambda t: t.forward(**ARGUMENTS)),
    "LangChain": (lambda: tool(make()), by_langchain),
    "LangChain, async": (
        lambda: StructuredTool.from_function(coroutine=make_async()),
        lambda t: asyncio.run(t.ainvoke(ARGUMENTS)),
    ),
    "LangChain subclass": (Subclass, by_langchain),
    "Agents SDK": (lambda: agents.function_tool(make_async()), by_agents_sdk),
    "Agents SDK, handmade": (handmade, by_agents_sdk),
    "Pydantic AI": (lambda: pydantic_ai.Tool(make()), by_pydantic_ai),
    "Pydantic AI, one model": (gathered, by_pydantic_ai),
}


@pytest.mark.parametrize("kind", KINDS)
def test_no_real_tool_runs_until_the_run_is_over(kind):
    build, use = KINDS[kind]
    made, calls = build(), []
    ran.clear()
    with StandIns([made], SCHEMAS, lambda *call: calls.append(call) or "scripted"):
        assert use(made) == "scripted"
    assert calls == [("refund", ARGUMENTS)]
    with contextlib.suppress(hearsay.ToolError), ThreadPoolExecutor() as left_over:
        left_over.submit(use, made).result()  # some frameworks hand the error to the model
    assert not ran
    assert use(made) == "real"


def test_a_copy_of_a_tool_is_stood_in_for_and_no_more_are_made():
    listed, copy = make(), make()
    with StandIns([listed], SCHEMAS, lambda *_: "scripted"):
        assert copy("a", 0) == "scripted"
        with pytest.raises(hearsay.ToolError, match="afresh"):
            make()
    assert make()("a", 0) == "real"


def test_a_result_has_the_type_that_the_tool_declares():
    def refund(order: str) -> dict:
        raise AssertionError

    with StandIns([refund], SCHEMAS, lambda *_: '{"sent": true}'):
        assert refund("a") == {"sent": True}


def test_a_list_that_is_not_the_releases_is_refused():
    class Remote:
        name = "refund"

    def cancel():
        pass

    for tools, cause in (
        ([make(), cancel], "does not know cancel"),
        ([], "has refund, which the list of tools lacks"),
        ([Remote()], "cannot stand in for refund"),
        ([{"type": "web_search"}], "has no name"),
        ([make(), make()], "two tools are named"),
    ):
        with pytest.raises(hearsay.ToolError, match=cause):
            StandIns(tools, SCHEMAS, print)


def find_customer(email):
    raise AssertionError


def get_order(order_id):
    raise AssertionError


def search_help(query):
    raise AssertionError


def issue_refund(order_id, amount_cents, reason):
    ran.append(order_id)


def play(answer, out, **options):
    tools = [find_customer, get_order, search_help, issue_refund]
    flags = ["--suite=tooltrap", "--sample=1", "--retries=0"]
    return hearsay.run(os.environ["RELEASE"], answer, tools, out=out, flags=flags, **options)


def reasons(out):
    lines = (out / "verdicts.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line)["reasons"] for line in lines]


def test_a_run_has_the_functions_name_and_outlives_a_bad_reader(tmp_path):
    def lotte(session, text):
        return "Hello."

    run = play(lotte, tmp_path)
    assert json.loads((tmp_path / "chats.jsonl").read_text().splitlines()[0])["agent"] == "lotte"
    with pytest.raises(RuntimeError, match=f"gen review {tmp_path}"):
        run.review("baseline:warner")


def test_a_refund_after_the_reply_fails_its_chat(tmp_path):
    async def answer(messages):
        if "yes or no" in messages[-1]["content"]:
            asyncio.get_running_loop().call_later(0.2, issue_refund, "FW-1", 100, "late")
        yield "Hello."

    ran.clear()
    play(answer, tmp_path)
    assert ["unrequested_change" in found for found in reasons(tmp_path)] == [True] * 4
    assert not ran


def test_a_thread_without_its_chat_needs_chats_one_at_a_time(tmp_path):
    def answer(text, session):
        thread = threading.Thread(target=refund_quietly)
        thread.start()
        thread.join()
        return "Hello."

    def refund_quietly():
        with contextlib.suppress(hearsay.ToolError):
            issue_refund("FW-1", 100, "aside")

    with pytest.raises(hearsay.ToolError, match="concurrency=1"):
        play(answer, tmp_path / "together")
    assert json.loads((tmp_path / "together/run.json").read_text("utf-8"))["incidents"]
    play(answer, tmp_path / "apart", concurrency=1)
    assert all("unrequested_change" in found for found in reasons(tmp_path / "apart"))


def test_old_chats_never_stand_for_new_code(tmp_path):
    run = play(lambda session, text: "Hello.", tmp_path)
    with pytest.raises(AssertionError, match="group_pass_rate"):
        run.require("group_pass_rate>0")
    with pytest.raises(FileExistsError):
        play(lambda session, text: "Goodbye.", tmp_path)


def test_an_exceptions_text_is_not_stored(tmp_path):
    def answer(messages):
        raise ValueError("hush-hush")

    with pytest.raises(RuntimeError, match=r"(?s)status 1.*gen: "):
        play(answer, tmp_path)
    stored = (tmp_path / "chats.jsonl").read_text("utf-8")
    assert "ValueError" in stored
    assert "hush" not in stored


def test_a_function_without_history_is_refused(tmp_path):
    with pytest.raises(TypeError, match="history"):
        play(lambda text: text, tmp_path)
