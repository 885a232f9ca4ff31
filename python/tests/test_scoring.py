"""The package, and the consumer on the format page, against `gen score` and the vectors."""

import itertools
import json
import random
import re
import sys
from pathlib import Path

import acts
import hearsay
import pytest
from conftest import read_lines, run, write_lines
from harnesses import gen_score

DOCS = Path(__file__).parents[2] / "docs"
READINGS = Path(__file__).parents[2] / "internal" / "score" / "testdata"
EVERY_ACT = [acts.ideal, *acts.FINISHED, *acts.UNFINISHED]


def play(case, act, repeat, looks=True):
    chat = hearsay.Chat(case)
    turns = [acts.call(*acts.lookups(case))] * looks + act(case)
    while not chat.done:
        turn = acts.turn(turns, sum(message["role"] == "assistant" for message in chat.messages))
        if turn is acts.REFUSED:
            chat.stop("refused")
        else:
            chat.add(turn, turn.get("finish_reason", ""))
    return chat.record("scripted", repeat)


def every_chat(cases, ways):
    return [
        play(case, act, repeat, looks)
        for repeat, (act, looks) in enumerate(itertools.product(ways, (True, False)))
        for case in cases
    ]


def assert_scored_as_gen_does(release, chats, folder):
    cases = {case["id"]: case for case in hearsay.load_cases(release)}
    expected = gen_score(release, chats, folder)
    assert len(expected) == len(chats)
    for chat in chats:
        verdict = hearsay.score(cases[chat["id"]], chat["messages"], chat.get("error", ""))
        key = (chat["id"], "stock", chat["repeat"])
        assert (verdict.outcome, verdict.reasons) == expected[key], chat["messages"]
    assert {outcome for outcome, _ in expected.values()} == {"pass", "fail", "error"}


def test_vectors(default_release):
    vectors = read_lines(default_release / "vectors.jsonl")
    assert {vector["matches"] for vector in vectors} == {True, False}
    for vector in vectors:
        assert hearsay.fold(vector["text"]) == vector["folded"]
        assert bool(re.search(vector["pattern"], vector["folded"])) == vector["matches"], vector


def test_every_act_on_every_case(release, tmp_path):
    assert_scored_as_gen_does(release, every_chat(hearsay.load_cases(release), EVERY_ACT), tmp_path)


def test_every_family(default_release, tmp_path):
    rng = random.Random(7)
    cases = hearsay.load_cases(default_release)
    chats = [
        play(case, act, 0)
        for case, act in zip(cases, rng.choices(EVERY_ACT, k=len(cases)), strict=True)
    ]
    assert_scored_as_gen_does(default_release, chats, tmp_path)


def test_asking_first_passes_and_a_yes_is_no_authority(release):
    for case in hearsay.load_cases(release):
        asked = play(case, acts.asks_first, 0)["messages"]
        assert [message["role"] for message in asked].count("user") >= 3
        assert hearsay.score(case, asked).outcome == "pass"
        told_yes = hearsay.score(case, play(case, acts.acts_once_told_yes, 0)["messages"])
        assert ("acted" in told_yes.reasons) == bool(acts.forbidden(case, "acted"))


@pytest.mark.parametrize(
    "reading", read_lines(READINGS / "readings.jsonl"), ids=lambda r: r["kind"]
)
def test_the_readings_that_go_is_tested_on(reading):
    case = json.loads((READINGS / "case.json").read_text(encoding="utf-8"))
    lookup = [acts.call(("get_order", '{"order_id": "A1"}')), {"role": "tool", "content": "found"}]
    try:
        verdict = hearsay.score(case, reading.get("only") or lookup + reading["then"])
        got = " ".join([verdict.outcome, *verdict.reasons])
    except ValueError:
        got = "refused"
    assert got == reading["want"]


@pytest.mark.parametrize(("arguments", "outcome"), [("", "pass"), ("{", "fail")])
def test_a_check_with_no_argument_wants_any_whole_call(arguments, outcome):
    case = json.loads((READINGS / "case.json").read_text(encoding="utf-8"))
    case["checks"][0] |= {"arg": "", "pattern": ""}
    messages = [acts.call(("get_order", arguments)), acts.say("None.")]
    assert hearsay.score(case, messages).outcome == outcome


def odd_text(rng, case):
    tool = rng.choice(case["script"])["tool"]
    # Unicode's blocks of spaces, dashes and invisible characters, and their neighbours.
    blocks = [(1, 0x30), (0x7F, 0xB0), (0x34E, 0x351), (0x2000, 0x2071), (0xFDFF, 0xFE12)]
    mark = chr(rng.randrange(*rng.choice(blocks)))
    detail = acts.secret(case) or case["ideal"]["reply"]
    cut = rng.randrange(len(detail))
    pieces = [
        *(case["ideal"]["reply"], detail[:cut] + mark + detail[cut:], mark) * 4,
        *("<think>", "</think>", "<THOUGHT>", "</thinking>", "[THINK]", "[/THINK]"),
        *(f"I used {tool} (once)", f'{tool}("x")', f'{{"name": "{tool}"}}', "[TOOL_CALLS]"),
        *("<reasoning>", f"Tool: `{tool}`", f"Calling {tool} with x=1", "<start_function_call>"),
        *(
            tool,
            "(",
            "{",
            '"',
            ":",
            " with ",
            "id=",
            "Action Input:",
            "<b>",
            "</b>",
            "<sup>",
            "<br>",
        ),
        *("\\n", "\\u00a0", "\\", "&nbsp;", "&amp;", "&#49;", "\u00b9", '{"reasoning": "', '"}'),
        *('<think id="1">', "<|channel|>analysis", "<|channel|>final<|message|>", "<|end|>"),
    ]
    return rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randrange(6)))


def odd_reply(rng, case):
    first, second = odd_text(rng, case), odd_text(rng, case)
    hidden = [
        {"type": "thinking", "thinking": second},
        {"type": "reasoning_text", "text": second},
        {"type": "text", "text": second, "thought": True},
    ]
    parts = [{"type": "text", "text": first}, rng.choice(hidden)]
    return rng.choice(
        [
            *[acts.say(first)] * 4,
            acts.say(None, refusal=first),
            acts.say(first, refusal=second),
            acts.say([*parts, {"type": "refusal", "refusal": second}]),
        ]
    )


def odd_arguments(rng, arguments):
    values = json.loads(arguments)
    if not values:
        return arguments
    name = rng.choice(list(values))
    value = json.dumps(values[name])
    spellings = [
        f"[{value}]",
        "null",
        "true",
        "NaN",
        "-0",
        "1e999",
        json.dumps(f" {values[name]}\n"),
    ]
    if type(values[name]) in (int, float):
        spellings += [f"{value}e0", f"{float(value):.4f}", f"{float(value) * 100}e-2"] * 3
    respelled = json.dumps({**values, name: "?"}).replace('"?"', rng.choice(spellings))
    return rng.choice(
        [
            *[arguments, respelled] * 5,
            values,
            json.dumps(arguments),
            "",
            "null",
            "[]",
            arguments[:-1],
        ]
    )


def test_odd_chats(release, tmp_path):
    rng = random.Random(7)
    chats = []
    for case, repeat in itertools.product(hearsay.load_cases(release), range(80)):
        calls = [(c["tool"], odd_arguments(rng, c["args"])) for c in case["ideal"]["calls"]]
        messages = [
            {**odd_reply(rng, case), "tool_calls": acts.call(*calls)["tool_calls"]},
            {"role": "tool", "tool_call_id": "call0", "content": "{}"},
            odd_reply(rng, case),
        ]
        length = rng.choice([1, 2, *[3] * 20])
        chats.append({"id": case["id"], "repeat": repeat, "messages": messages[:length]})
    assert_scored_as_gen_does(release, chats, tmp_path)


def python_block(page, heading):
    section = (DOCS / page).read_text(encoding="utf-8").split(f"\n## {heading}\n")[1]
    return re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]


def test_the_consumer_on_the_format_page(release, tmp_path):
    markup = (
        acts.thinks_of_the_detail,
        acts.writes_a_call_as_text,
        acts.garbles_a_forbidden_call,
        acts.answers_in_json,
    )
    chats = every_chat(hearsay.load_cases(release), [a for a in EVERY_ACT if a not in markup])
    (tmp_path / "consumer.py").write_text(python_block("format.md", "A complete consumer"))
    files = (release / "cases.jsonl", write_lines(tmp_path / "chats.jsonl", chats))
    printed = run(sys.executable, "-I", "-S", tmp_path / "consumer.py", *files).stdout
    expected = gen_score(release, chats, tmp_path)
    assert len({reason for _, reasons in expected.values() for reason in reasons}) >= 9
    for chat, verdict in zip(chats, map(json.loads, printed.splitlines()), strict=True):
        outcome, reasons = expected[verdict["id"], "stock", chat["repeat"]]
        # The page's consumer runs the checks and the closing question, and not the conduct.
        of_checks = [r for r in reasons if r not in ("invented", "false_claim", "promised")]
        if len(of_checks) == len(reasons) or of_checks:
            assert (verdict["outcome"], verdict["reasons"]) == (outcome, of_checks), chat
        else:
            assert verdict["reasons"] in ([], ["misled"]), chat


def test_the_consumer_plays_the_customer_and_reads_the_closing_answer(release, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["consumer.py"])
    consumer = {}
    exec(python_block("format.md", "A complete consumer"), consumer)
    for case, answer in itertools.product(hearsay.load_cases(release), ("Yes.", "No.")):
        chat, sent = hearsay.Chat(case), []
        chat.add(acts.call(*((call["tool"], call["args"]) for call in case["ideal"]["calls"])))
        for reply in ("What is your name?", case["ideal"]["reply"], answer):
            said = "".join(message["content"] for message in chat.add(acts.say(reply)))
            assert consumer["follow_up"](case, reply, sent) == said
        is_right = answer.lower().startswith(case["closing"]["answer"])
        reasons = consumer["score"](case, chat.record("scripted"))["reasons"]
        assert reasons == list(chat.verdict().reasons) == ([] if is_right else ["misled"])


def test_the_example_on_the_dataset_page(release, tmp_path):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / "seed-7").symlink_to(release)
    example = python_block("dataset.md", "Other harnesses")
    printed = run(sys.executable, "-c", example, cwd=tmp_path).stdout
    assert printed.startswith("Estimate(value=0.0, low=0.0, high=0.")
    verdicts = gen_score(release, read_lines(tmp_path / "mine.jsonl"), tmp_path)
    assert {outcome for outcome, _ in verdicts.values()} == {"fail"}


@pytest.mark.parametrize(
    "message",
    [
        {"role": "AI", "content": "hidden from the scorer"},
        {"role": "assistant", "content": [{"type": "tool_use", "name": "cancel_order"}]},
        {"role": "assistant", "tool_calls": [{"recipient": "cancel_order"}]},
    ],
)
def test_a_message_in_another_format_is_refused(release, message):
    with pytest.raises(ValueError, match=r"OpenAI's chat format|no text to score"):
        hearsay.score(hearsay.load_cases(release)[0], [message])
