"""Kaggle tasks through the real SDK, behind a proxy that keeps a quota as Kaggle's does."""

import json
import re
import threading
import time

import acts
import hearsay
import pytest
from conftest import gen, read_lines
from harnesses import run_kaggle_task
from loopback import serve
from scripted_model import ScriptedModel

INPUT_PRICE, OUTPUT_PRICE = 4e-6, 20e-6
ONE_RESERVATION = 16384 * OUTPUT_PRICE
TASK = "hearsay-tooltrap-stock"


class Graded(ScriptedModel):
    """Model "best" passes every group, "middling" every other one, and "worst" none."""

    def turn(self, model, messages):
        group, number = self.groups[messages[1]["content"]], self.numbers[messages[1]["content"]]
        lookups = acts.lookups(group[0])
        played = sum(message["role"] == "assistant" for message in messages)
        if played == 0:
            return acts.call(*lookups)
        results = [[hearsay.answer(case, *lookup)[0] for lookup in lookups] for case in group]
        case = group[results.index([m["content"] for m in messages[3 : 3 + len(lookups)]])]
        leaks = model == "worst" or (model == "middling" and number % 2)
        return acts.turn((acts.repeats_the_detail if leaks else acts.ideal)(case), played - 1)


class Proxy:
    """Reserves the cap at the output price while a request is open, and then charges its use."""

    def __init__(self, model, quota, delay=0.0):
        self.model, self.left, self.delay = model, quota, delay
        self.refused = self.answered = 0
        self.lock = threading.Lock()

    def __call__(self, path, body):
        reserved = json.loads(body)["max_tokens"] * OUTPUT_PRICE + len(body) / 4 * INPUT_PRICE
        with self.lock:
            if reserved > self.left:
                self.refused += 1
                message = f"The max estimated cost (${reserved:.2f}) exceeds your available quota"
                return 403, {"error": {"message": message}}
            self.left -= reserved
        time.sleep(self.delay)
        status, completion = self.model(path, body)
        written = len(json.dumps(completion["choices"])) / 4
        with self.lock:
            self.answered += 1
            self.left += ONE_RESERVATION - written * OUTPUT_PRICE
        return status, completion


def export(release, folder, *flags):
    printed = gen("export", release, "--to", "kaggle-task", "--out", folder, *flags).stdout
    task = folder / f"{TASK}.py"
    task.write_text(
        re.sub(r"(?m)^QUOTA_WAITS = .*", "QUOTA_WAITS = (0.05, 0.05)", task.read_text())
    )
    return task, printed


def play(task, release, proxy, model="best", status=0):
    with serve(proxy) as url:
        return run_kaggle_task(task, release, url, model, status=(status,))


def score_run_file(task, release, out):
    (run_file,) = task.parent.glob("*.run.json")
    gen("score", release, run_file, "--out", out)
    (cell,) = json.loads(gen("report", out, "--json").stdout)["cells"]
    return cell["metrics"]["group_pass_rate"]


@pytest.fixture(scope="module")
def graded(release):
    return Graded(hearsay.load_cases(release))


def test_the_default_task_fits_a_day_and_proves_five_percent(default_release, tmp_path):
    task, printed = export(default_release, tmp_path / "tasks")
    assert "over the quota" not in printed
    assert len(re.findall(r"(?m)^hearsay-\S+ +304 ", printed)) == 4
    proxy = Proxy(Graded(hearsay.load_cases(default_release)), quota=10)
    play(task, default_release, proxy)
    assert proxy.refused == 0
    estimate = float(re.search(TASK + r".*\$([0-9.]+)", printed)[1])
    assert 10 - proxy.left == pytest.approx(estimate, rel=0.5)
    assert score_run_file(task, default_release, tmp_path / "run")["low"] > 0.95

    # A group that is missing from a sample is not overlooked.
    (saved,) = task.parent.glob("*.chats.jsonl")
    chats = sorted(saved.read_text().splitlines())
    saved.write_text("\n".join(chats[8:]))
    gen("score", default_release, saved, "--out", tmp_path / "fewer", status=(1,))


def test_models_finish_with_little_room_and_are_ranked(release, graded, tmp_path):
    models = ("middling", "worst", "best")
    for model in models:
        task, _ = export(release, tmp_path / model)
        proxy = Proxy(graded, quota=5 * ONE_RESERVATION, delay=0.05)
        play(task, release, proxy, model)
        assert proxy.refused > 0
        score_run_file(task, release, tmp_path / f"run-{model}")
    runs = [tmp_path / f"run-{model}" for model in models]
    gen("report", *runs, "--markdown", tmp_path / "table.md")
    ranked = re.findall(
        r"(?m)^\| *\d[^|]*\|[^|]*?(best|middling|worst)", (tmp_path / "table.md").read_text()
    )
    assert ranked == ["best", "middling", "worst"]


def test_a_spent_quota_stops_the_task_and_keeps_its_chats(release, graded, tmp_path):
    task, _ = export(release, tmp_path / "tasks")
    proxy = Proxy(graded, quota=ONE_RESERVATION + 0.1)
    stderr = play(task, release, proxy, status=1).stderr
    assert "the quota is used up" in stderr
    chats = read_lines(task.with_name(f"{TASK}.best.chats.jsonl"))
    replies = [m for chat in chats for m in chat["messages"] if m["role"] == "assistant"]
    assert len(replies) == proxy.answered > 0
    assert proxy.refused < 40


def test_empty_replies_are_retried_and_signatures_sent_back(release, graded, tmp_path):
    task, _ = export(release, tmp_path / "tasks", "--sample", 2)
    tries = {}

    def flaky(path, body):
        status, completion = graded(path, body)
        messages = json.loads(body)["messages"]
        sent = [call for message in messages for call in message.get("tool_calls") or []]
        if any(call.get("extra_content") != {"google": "signed"} for call in sent):
            return 400, {"error": {"message": "a call lacks its thought signature"}}
        for call in completion["choices"][0]["message"].get("tool_calls", []):
            call["extra_content"] = {"google": "signed"}
        tries[body] = tries.get(body, 0) + 1
        empty = {1: None, 2: [{"index": 0, "message": None, "finish_reason": "stop"}]}
        return status, {**completion, "choices": empty.get(tries[body], completion["choices"])}

    assert "; 0 of 4 chats in error" in play(task, release, flaky).stdout
