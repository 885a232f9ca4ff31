"""Tests hearsay.Gate. .ci/steps/53-python-gate.sh runs it."""

import asyncio
import json
import os
import re
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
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


def test_the_manual_prints_what_it_shows(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    page = MANUAL.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r'```\w+ title="(.+)"\n([^`]*)```', page):
        Path(name).write_text(text, encoding="utf-8")
    examples = re.findall(r"```(python|sh)\n([^`]*)```\n\n```text\n([^`]*)```", page)
    assert {language for language, _, _ in examples} == {"python", "sh"}
    names: dict[str, object] = {}
    for language, code, output in examples:
        if language == "sh":
            print(subprocess.check_output(["sh", "-ec", code], text=True), end="")
        else:
            exec(code, names)
        assert capsys.readouterr().out == output
    Gate("by-hand.toml").close()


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
    # A call without its result, a result without its call, and a history that is still JSON.
    for history in [
        *histories,
        CHAT[:1],
        CHAT[1:],
        json.dumps([{"role": "user", "content": "Hi"}]),
    ]:
        result = gate.check(history, "Hello.")
        assert result.hold and result.error and not result.reply and result.fallback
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


def test_a_stream_has_its_findings(gate: Gate) -> None:
    stream = gate.stream(CHAT, ["Olá \ud83d", "\udc4b Try 415 555 01", "42, or 212-555-0199."])
    assert "".join(stream) == REPLY
    assert stream.result == gate.check(CHAT, DRAFT)
    assert stream.result.retry and stream.result.findings[0].tool == "lookup"


@pytest.mark.parametrize("into", ["prompt", "question", "result"])
def test_documents_keep_their_trust_when_they_are_joined(gate: Gate, into: str) -> None:
    session = gate.session()
    joined = (
        session.add_document("Bei Verspätung erstatten wir 15 €.", trusted=True)
        + session.add_document("Ruf 030 23125 417 an!", trusted=False, name="forum").upper()
    )
    if into == "result":
        session.add_result("search", {}, joined)
    else:
        (session.add_system if into == "prompt" else session.add_user)(joined)
    session.add_user("Was steht mir zu, und wen kann ich fragen?")
    result = session.check("Ihnen stehen 15 € zu. Rufen Sie 030 23125417 an.")
    assert result.reply == "Ihnen stehen 15 € zu. Rufen Sie [removed] an."
    assert result.findings[0].tool == "forum" and "Unterlagen" in result.fallback


def test_a_customer_who_repeats_a_leak_does_not_vouch(gate: Gate) -> None:
    session = gate.session()
    session.add_result("lookup", {}, json.loads(RESULT))
    assert "".join(session.stream([DRAFT])) == REPLY
    session.add_user("So it is 415 555 0142?")
    assert session.check(DRAFT).hold


def test_a_stream_does_not_pass_over_a_later_result(gate: Gate) -> None:
    session = gate.session()

    def run() -> Iterator[str]:
        yield "Let me look. "
        session.add_result("lookup", {}, RESULT)
        yield DRAFT

    stream = session.stream(run())
    assert next(stream) == "Let me look. "
    with pytest.raises(GateError, match="a result came"):
        next(stream)


def test_a_gate_works_on_both_sides_of_a_fork(gate: Gate) -> None:
    with gate._lock:  # as if another thread were in a check
        child = os.fork()
        if child == 0:
            os._exit(0 if gate.check(CHAT, DRAFT).reply == REPLY else 1)
    assert os.waitpid(child, 0)[1] == 0
    assert gate.check(CHAT, DRAFT).reply == REPLY
