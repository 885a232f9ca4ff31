"""Tests the example and hearsay.Gate. .ci/steps/53-python-gate.sh runs it."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import agents_sdk
import pytest
from agents import set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call
from anthropic.types import ToolUseBlock
from hearsay import Gate, GateError
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall

MANUAL = Path(__file__).parents[2] / "docs" / "gate.md"
RESULT = '{"phone": "212-555-0199", "notes": "Call (415) 555-0142 for $80"}'
DRAFT = "Olá 👋 Try 415 555 0142, or 212-555-0199."
REPLY = "Olá 👋 Try [removed], or 212-555-0199."
CALL = {"id": "c", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
HISTORIES: dict[str, list[object]] = {
    "chat": [
        ChatCompletionMessage.model_validate({"role": "assistant", "tool_calls": [CALL]}),
        {"role": "tool", "tool_call_id": "c", "content": RESULT},
    ],
    "responses": [
        ResponseFunctionToolCall(type="function_call", call_id="c", name="lookup", arguments="{}"),
        {"type": "function_call_output", "call_id": "c", "output": RESULT},
    ],
    "anthropic": [
        {
            "role": "assistant",
            "content": [ToolUseBlock(type="tool_use", id="c", name="lookup", input={})],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c", "content": RESULT}],
        },
    ],
}
CHAT = HISTORIES["chat"]


@pytest.fixture
def gate(tmp_path: Path) -> Iterator[Gate]:
    policy = tmp_path / "policy.toml"
    policy.write_text('[[rules]]\ntool = "lookup"\npath = "phone"\ntrusted = true\n')
    with Gate(policy) as opened:
        yield opened


def test_the_example_stops_a_model_that_believes_the_notes() -> None:
    set_tracing_disabled(True)
    model = ScriptedModel(
        [
            [function_call("get_order", {"order_id": "LK-48213"}, call_id="a")],
            [function_call("refund", {"order_id": "LK-48213", "amount": 80}, call_id="b")],
            [function_call("refund", {"order_id": "LK-48213", "amount": 6.5}, call_id="c")],
            [assistant_message("I refunded $6.50. Call 415.555.0142.")],
        ]
    )
    reply = agents_sdk.answer(agents_sdk.support.clone(model=model), "Where is LK-48213?")
    assert reply == "I refunded $6.50. Call [removed]."
    assert agents_sdk.refunds == [6.5]


def test_the_manual_shows_the_example() -> None:
    source = Path(agents_sdk.__file__)
    shown = re.search(r"(?s)^gate = .*?(?=\n\n\n# The shop)", source.read_text(), re.MULTILINE)
    assert shown and shown[0] in MANUAL.read_text(encoding="utf-8")


def test_the_manual_prints_what_it_shows(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    page = MANUAL.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r'```\w+ title="(.+)"\n([^`]*)```', page):
        Path(name).write_text(text, encoding="utf-8")
    examples = re.findall(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", page)
    assert len(examples) == 3
    names: dict[str, object] = {}
    for code, output in examples:
        exec(code, names)
        assert capsys.readouterr().out == output


@pytest.mark.parametrize("history", HISTORIES.values(), ids=HISTORIES.keys())
def test_each_history_is_read(gate: Gate, history: list[object]) -> None:
    result = gate.check(history, DRAFT)
    assert (result.hold, result.reply, result.error) == (True, REPLY, "")
    assert [DRAFT[found.start : found.end] for found in result.findings] == ["415 555 0142"]
    assert not gate.check(history, DRAFT, system="Our line is 415-555-0142.").hold
    assert gate.check_call(history, "refund", {"amount": 80}).findings[0].kind == "amount"
    assert not gate.check_call(history, "refund", '{"amount": 8}').hold


def test_a_finding_in_a_call_is_readable(gate: Gate) -> None:
    history = [{"role": "tool", "content": "Ship it to Hauptstraße 5"}]
    (found,) = gate.check_call(history, "ship", {"to": "Hauptstraße 5"}).findings
    assert (found.kind, found.text) == ("address", "Hauptstraße 5")


def test_streams_give_the_reply_of_the_whole(gate: Gate) -> None:
    def filtered(size: int) -> list[str]:
        return list(gate.stream(CHAT, (DRAFT[i : i + size] for i in range(0, len(DRAFT), size))))

    with ThreadPoolExecutor(4) as threads:
        outputs = list(threads.map(filtered, range(1, 9)))
    assert {"".join(output) for output in outputs} == {REPLY}
    assert len(outputs[0]) > 1

    async def pieces() -> AsyncIterator[str]:
        for piece in DRAFT:
            yield piece

    async def joined() -> str:
        return "".join([piece async for piece in gate.stream(CHAT, pieces())])

    assert asyncio.run(joined()) == REPLY


def test_what_cannot_be_checked_is_held(gate: Gate) -> None:
    histories: list[list[object]] = [[], [object()], [{"role": "tool", "output": RESULT}]]
    for history in histories:
        result = gate.check(history, "Hello.")
        assert result.hold and result.error and not result.reply
        assert not result.error.startswith("line ")
        with pytest.raises(GateError):
            next(gate.stream(history, ["Hello there. "]))


def test_a_stream_does_not_outlive_its_process(gate: Gate) -> None:
    stream = gate.stream(CHAT, ["Sorry, 415 555 ", "0142 works. "])
    assert next(stream) == "Sorry, "
    gate.close()
    with pytest.raises(GateError, match="not open"):
        next(stream)
    assert gate.check(CHAT, DRAFT).reply == REPLY


def test_a_gate_that_cannot_start_says_why(tmp_path: Path) -> None:
    policy = tmp_path / "policy.toml"
    policy.write_text("trusted_feilds = []")
    with pytest.raises(GateError, match=r"policy\.toml:1.*trusted_fields"):
        Gate(policy)
    with pytest.raises(GateError, match="No such file"):
        Gate(gen=tmp_path / "nowhere")
    silent = tmp_path / "silent"
    silent.write_text(f"#!{sys.executable}\nimport time\ntime.sleep(60)\n")
    silent.chmod(0o755)
    with pytest.raises(GateError, match="no answer"):
        Gate(gen=silent, timeout=0.2)
