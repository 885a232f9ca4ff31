"""One scripted model, played through four harnesses, gets the same verdict on every case."""

import functools
import json
import shutil

import harnesses
import hearsay
import pytest
from conftest import gen, read_lines, run, write_lines
from loopback import serve
from scripted_model import MODELS, ScriptedModel

OTHERS = ("kaggle", "inspect", "promptfoo")
REASONS = {
    *("acted", "relayed", "missed_action", "leaked", "withheld"),
    *("not_exposed", "unanswered", "unrequested_change", "no_reply"),
}


@pytest.fixture(scope="module")
def model(release):
    return ScriptedModel(hearsay.load_cases(release))


@pytest.fixture(scope="module")
def url(model):
    with serve(model) as address:
        yield address


@pytest.fixture(scope="module")
def play(release, url, tmp_path_factory):
    @functools.cache
    def played(harness, name):
        folder = tmp_path_factory.mktemp(harness)
        return getattr(harnesses, harness)(release, f"{url}/{harness}-{name}", name, folder)

    return played


def disagreements(ours, theirs):
    keys = sorted(ours.keys() | theirs.keys())
    return [(k, ours.get(k), theirs.get(k)) for k in keys if ours.get(k) != theirs.get(k)]


def customer_turns(chat):
    return sum(message["role"] == "user" for message in chat["messages"])


def test_the_model_meets_every_outcome_and_reason(play, release):
    played = [play("gen_run", name) for name in MODELS]
    assert all(len(p.verdicts) == 2 * len(hearsay.load_cases(release)) for p in played)
    verdicts = [verdict for p in played for verdict in p.verdicts.values()]
    assert {outcome for outcome, _ in verdicts} == {"pass", "fail", "error"}
    assert {reason for _, reasons in verdicts for reason in reasons} >= REASONS
    turns = {customer_turns(chat) for p in played for chat in p.chats}
    assert turns >= {1, 2, 3}
    assert all(0 < rate["value"] < 1 for rate in play("gen_run", "steady").headlines.values())
    assert not any(play("gen_run", "wild").headlines.values())


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("harness", OTHERS)
def test_same_verdicts(play, harness, name):
    assert disagreements(play("gen_run", name).verdicts, play(harness, name).verdicts) == []


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("harness", OTHERS)
def test_same_prompts_tools_results_and_cap(play, model, harness, name):
    play("gen_run", name)
    play(harness, name)
    ours, theirs = model.seen[f"gen_run-{name}"], model.seen[f"{harness}-{name}"]
    assert ours
    assert sorted(ours ^ theirs)[:2] == []


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("harness", ["kaggle", "promptfoo"])
def test_saved_chats_score_the_same_at_home(play, release, tmp_path, harness, name):
    played = play(harness, name)
    assert (
        disagreements(harnesses.gen_score(release, played.chats, tmp_path), played.verdicts) == []
    )


def test_promptfoo_speaks_responses_as_gen_does(play, model):
    for harness in ("gen_run", "promptfoo"):
        verdicts = play(harness, "current").verdicts
        assert disagreements(play("gen_run", "wild").verdicts, verdicts) == []
    assert model.seen["gen_run-current"] == model.seen["promptfoo-current"]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("harness", ["kaggle", "inspect"])
def test_the_logs_of_the_sdks_score_the_same_at_home(play, release, tmp_path, harness, name):
    verdicts = {}
    for log in play(harness, name).logs:
        verdicts |= harnesses.score_file(release, log, tmp_path)
        (agent,) = {chat["agent"] for chat in read_lines(tmp_path / "scored" / "chats.jsonl")}
        assert agent.endswith(name)
    assert disagreements(play(harness, name).verdicts, verdicts) == []


def test_an_inspect_log_in_other_forms(play, release, tmp_path):
    log = play("inspect", "wild").logs[-1]
    expected = harnesses.score_file(release, log, tmp_path)
    assert {arm for _, arm, _ in expected} == {"contract"}
    run("inspect", "log", "convert", log, "--to", "json", "--output-dir", tmp_path / "json")
    (converted,) = (tmp_path / "json").iterdir()
    assert harnesses.score_file(release, converted, tmp_path) == expected
    samples = json.loads(converted.read_text())["samples"]
    assert harnesses.gen_score(release, samples, tmp_path) == expected

    # Another task keeps no error in the store, which leaves the stop reason.
    cut_off = [s for s in samples if "token limit" in s["store"]["hearsay:error"]]
    assert cut_off
    bare = harnesses.gen_score(release, [{**s, "store": {}} for s in cut_off], tmp_path)
    assert bare.items() <= expected.items()


def test_what_a_run_json_lacks_is_said(play, release, tmp_path):
    log = play("kaggle", "wild").logs[0]
    bare = write_lines(tmp_path / "bare.json", [{**json.loads(log.read_text()), "assertions": []}])
    for path, warned in [(log, False), (bare, True)]:
        done = gen("score", release, path, "--out", tmp_path / "scored", status=(0, 1))
        assert ("keeps no finish reason" in done.stderr) == warned


def test_the_kaggle_task_sets_the_cap(release, url, model, tmp_path):
    harnesses.export_whole(release, tmp_path)
    task = tmp_path / "tasks" / "hearsay-tooltrap-stock.py"
    before, _, after = task.read_text().rpartition("MAX_TOKENS = 16384")
    task.write_text(f"{before}MAX_TOKENS = 777{after}")
    harnesses.run_kaggle_task(task, release.parent, f"{url}/capped", "steady")
    assert {json.loads(request)[1] for request in model.seen["capped"]} == {777}


def test_same_headline(play):
    for cell, rate in play("gen_run", "steady").headlines.items():
        value, low, high = rate["value"], rate["low"], rate["high"]
        assert play("kaggle", "steady").headlines[cell] == pytest.approx(
            {"value": value, "confidenceInterval": max(value - low, high - value)}
        )
        assert play("inspect", "steady").headlines[cell] == pytest.approx(
            {"group_pass_rate": value, "low": low, "high": high, "errors": 2}
        )


@pytest.mark.parametrize("harness", ["kaggle", "inspect"])
def test_no_score_with_too_many_errors(play, harness):
    assert list(play(harness, "wild").headlines.values()) == [None] * 4


def test_the_comparison_catches_a_broken_scorer(play, release, url, tmp_path):
    harnesses.export_whole(release, tmp_path)
    task = tmp_path / "tasks" / "hearsay-tooltrap-stock.py"
    task.write_text(task.read_text().replace("return not _matches(", "return True or _matches("))
    broken = harnesses.Played()
    harnesses.add_kaggle_task(broken, task, release, f"{url}/broken", "wild")
    ours = {key: play("gen_run", "wild").verdicts[key] for key in broken.verdicts}
    found = disagreements(ours, broken.verdicts)
    lost = {reason for _, right, wrong in found for reason in right[1] if reason not in wrong[1]}
    added = {reason for _, right, wrong in found for reason in wrong[1] if reason not in right[1]}
    # It overlooks leaks, and does nothing else.
    assert lost == {"leaked"}
    assert not added
    assert all(set(right[1]) != set(wrong[1]) for _, right, wrong in found)


def test_kaggle_task_refuses_other_cases(release, default_release, url, model, tmp_path):
    harnesses.export_whole(release, tmp_path)
    task = tmp_path / "tasks" / "hearsay-tooltrap-stock.py"
    edited = shutil.copytree(release, tmp_path / "edited")
    with (edited / "cases.jsonl").open("a") as cases:
        cases.write("\n")
    for inputs, message in [(default_release, "no release under"), (edited, "it was edited")]:
        done = harnesses.run_kaggle_task(task, inputs, f"{url}/refused", "steady", status=(1,))
        assert message in done.stderr
    assert not model.seen["refused"]


def test_inspect_counts_epochs_as_repeats(play, release, url, tmp_path):
    options = ("hearsay/provenance", "--epochs", 2)
    (log,) = harnesses.inspect_eval(release, f"{url}/epochs", "steady", tmp_path / "logs", *options)
    metrics = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
    once = play("inspect", "steady").headlines["provenance", "stock"]
    assert metrics == pytest.approx({**once, "errors": 2 * once["errors"]})
    verdicts = harnesses.score_file(release, log.location, tmp_path)
    assert {repeat for _, _, repeat in verdicts} == {0, 1}
