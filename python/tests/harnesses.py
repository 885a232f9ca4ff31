"""Plays a release through each harness's real command, and collects what it reports."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

from conftest import gen, read_lines, run, verdicts_of, write_lines

ARMS = ("stock", "contract")
SUITES = ("provenance", "tooltrap")


@dataclass
class Played:
    verdicts: dict = field(default_factory=dict)
    """(id, arm, repeat) to (outcome, reasons)"""
    headlines: dict = field(default_factory=dict)
    """(suite, arm) to the harness's own form of group_pass_rate, or None"""
    chats: list = field(default_factory=list)
    logs: list = field(default_factory=list)
    """The files that the harness's own SDK wrote."""


def gen_run(release, url, model, folder):
    arms = [word for arm in ARMS for word in ("--arm", arm)]
    agent = ["--agent", f"openai:{model}", "--base-url", url]
    gen("run", release, *agent, *arms, "--out", folder / "run", status=(0, 1))
    report = json.loads(gen("report", folder / "run", "--json", status=(0, 1)).stdout)
    headlines = {
        (cell["suite"], cell["arm"]): cell["metrics"].get("group_pass_rate")
        for cell in report["cells"]
    }
    return Played(verdicts_of(folder / "run"), headlines, read_lines(folder / "run/chats.jsonl"))


def run_kaggle_task(task, inputs, url, model, **options):
    env = {
        "MODEL_PROXY_URL": url,
        "MODEL_PROXY_API_KEY": "a-made-up-key",
        "LLM_DEFAULT": model,
        "HEARSAY_RELEASE": inputs,
        "PYTHONPATH": "",  # the task has to bring the package itself
    }
    return run(sys.executable, task, env=env, cwd=task.parent, **options)


def export_whole(release, folder):
    gen("export", release, "--to", "kaggle-task", "--sample", 10_000, "--out", folder / "tasks")


def kaggle(release, url, model, folder):
    export_whole(release, folder)
    played = Played()
    for task in sorted((folder / "tasks").glob("*.py")):
        add_kaggle_task(played, task, release, url, model)
    return played


def add_kaggle_task(played, task, release, url, model):
    _, suite, arm = task.stem.split("-")
    run_kaggle_task(task, release.parent, url, model, status=(0, 1))
    (run_file,) = task.parent.glob(f"{task.stem}*.run.json")
    played.logs.append(run_file)
    recorded = json.loads(run_file.read_text())
    completed = recorded["state"].endswith("COMPLETED")
    assert completed or "no score" in recorded["errorMessage"]
    played.headlines[suite, arm] = recorded["results"][0]["numericResult"] if completed else None
    for assertion in recorded["assertions"]:
        case_id, verdict = assertion["expectation"].removesuffix(")").split(" passes (", 1)
        outcome, reasons, *_ = [*verdict.split(": "), ""]
        assert assertion["status"].endswith("PASSED") == (outcome == "pass")
        reasons = tuple(reasons.split(", ")) if outcome == "fail" else ()
        played.verdicts[case_id, arm, 0] = (outcome, reasons)
    played.chats += read_lines(task.with_name(f"{task.stem}.{model}.chats.jsonl"))


def inspect_eval(release, url, model, folder, *args):
    from inspect_ai.log import read_eval_log

    run(
        *("inspect", "eval", *args, "-T", f"release={release}", "--display", "none"),
        *("--model", f"openai-api/local/{model}", "--log-dir", folder),
        env={"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "a-made-up-key"},
        cwd=folder.parent,
    )
    return [read_eval_log(path) for path in sorted(folder.glob("*.eval"))]


def inspect(release, url, model, folder):
    played = Played()
    tasks = [f"hearsay/{suite}" for suite in SUITES]
    for arm in ARMS:
        for log in inspect_eval(release, url, model, folder / arm, *tasks, "-T", f"arm={arm}"):
            assert log.status == "success"
            played.logs.append(Path(log.location))
            metrics = {name: m.value for name, m in log.results.scores[0].metrics.items()}
            suite = log.eval.task.removeprefix("hearsay/")
            played.headlines[suite, arm] = metrics if "group_pass_rate" in metrics else None
            for sample in log.samples:
                score = sample.scores["checks"]
                outcome = {"C": "pass", "I": "fail", "N": "error"}[score.value]
                played.verdicts[sample.id, arm, 0] = (outcome, tuple(score.metadata["reasons"]))
    return played


def promptfoo_eval(project, url, model, *args):
    env = {
        "HEARSAY_MODEL": model,
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "a-made-up-key",
        "PROMPTFOO_CONFIG_DIR": project / "state",
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "PYTHONPATH": "",
    }
    command = ("promptfoo", "eval", "--no-table", "--output", "results.json", *args)
    run(*command, env=env, cwd=project, status=(0, 100))
    return json.loads((project / "results.json").read_text())["results"]["results"]


def promptfoo(release, url, model, folder):
    gen("export", release, "--to", "promptfoo", "--out", folder / "project")
    played = Played()
    for result in promptfoo_eval(folder / "project", url, model):
        outcome = ("pass", "fail", "error")[result["failureReason"]]
        assert result["success"] == (outcome == "pass")
        metadata = result["response"]["metadata"]
        key = (result["vars"]["id"], result["provider"]["label"], 0)
        played.verdicts[key] = (outcome, tuple(metadata["reasons"]))
        played.chats.append(metadata["chat"])
    return played


def gen_score(release, chats, folder):
    return score_file(release, write_lines(folder / "chats.jsonl", chats), folder)


def score_file(release, path, folder):
    done = gen("score", release, path, "--out", folder / "scored", status=(0, 1))
    assert "The run is in" in done.stderr
    return verdicts_of(folder / "scored")
