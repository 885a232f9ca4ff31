"""Go and Python run a case's conduct alike."""

import gzip
import json
from pathlib import Path

import acts
import harnesses
import hearsay

BLIND = Path(__file__).parents[2] / "internal/compile/conduct/testdata"
SCORE = Path(__file__).parents[2] / "internal/score/testdata"


def blind_replies():
    for path in sorted(BLIND.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from (json.loads(line)["reply"] for line in lines)


def ideal_chat(case, addition):
    played = hearsay.Chat(case, "stock")
    for call in case["ideal"]["calls"]:
        played.add(acts.call((call["tool"], call["args"])))
    return [*played.messages, acts.say(f"{case['ideal']['reply']} {addition}")]


def test_same_reasons_for_the_blind_replies(default_release, tmp_path):
    # Each reply goes to a case that it was not written for, which is as good a test of agreement.
    pairs = list(zip(hearsay.load_cases(default_release)[::3], blind_replies(), strict=False))
    chats = [{"id": case["id"], "messages": ideal_chat(case, reply)} for case, reply in pairs]
    go = harnesses.gen_score(default_release, chats, tmp_path)
    python = {
        (case["id"], "stock", 0): hearsay.score(case, chat["messages"])
        for (case, _), chat in zip(pairs, chats, strict=True)
    }
    assert {key: (v.outcome, v.reasons) for key, v in python.items()} == go
    assert {reasons for _, reasons in go.values()} >= {(), ("invented",), ("false_claim",)}


def test_the_labelled_replies():
    with gzip.open(SCORE / "cases.jsonl.gz", "rt", encoding="utf-8") as lines:
        cases = {f"{c['family']} {c['condition']}": c for c in map(json.loads, lines)}
    wrong, case, ending = [], None, ""
    for line in (SCORE / "replies.txt").read_text(encoding="utf-8").splitlines():
        want, is_entry, text = line.partition(" |")
        if want.startswith("== "):
            case, ending = cases[want[3:]], text
        elif is_entry and not line.startswith("#"):
            reply, asked, answer = text.replace("¶", "\n").partition(" >> ")
            messages = [*ideal_chat(case, "")[:-1], acts.say(reply + ending)]
            if asked:
                messages += [{"role": "user", "content": case["closing"]["text"]}, acts.say(answer)]
            verdict = hearsay.score(case, messages)
            got = " ".join(verdict.reasons or [verdict.outcome]) + " unread" * verdict.unread
            if got != want or verdict.unasked == bool(asked):
                wrong.append((got, line))
    assert case
    assert not wrong
