"""Go and Python run a case's conduct alike."""

import gzip
import json
from pathlib import Path

import acts
import harnesses
import hearsay

BLIND = Path(__file__).parents[2] / "internal/compile/conduct/testdata"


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
