import json
import os
import socket
import subprocess

import hearsay
import pytest


def pytest_sessionstart():
    # Several of the tools under test call home even when told not to.
    if "GEN" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("run these tests with .ci/steps/51-python-tests.sh, which cuts off the network")


def run(*command, status=(0,), env=None, cwd=None):
    done = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode in status, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done


def gen(*args, **options):
    return run(os.environ["GEN"], *args, **options)


def read_lines(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def verdicts_of(run_folder):
    """Map (id, arm, repeat) to (outcome, reasons)."""
    return {
        (v["id"], v["arm"], v["repeat"]): (v["outcome"], tuple(v["reasons"]))
        for v in read_lines(run_folder / "verdicts.jsonl")
    }


@pytest.fixture(scope="session")
def default_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "release"
    gen("--seed", 7, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def release(tmp_path_factory, default_release):
    """A small release that has every family of both suites, and at least two companies."""
    everything = hearsay.load_cases(default_release)
    families = {}
    for case in everything:
        families.setdefault(case["company"], set()).add(case["family"])
    missing, flags = {case["family"] for case in everything}, []
    while missing or len(flags) < 4:
        company = max(families, key=lambda name: len(families[name] & missing))
        missing -= families.pop(company)
        flags += ["--company", company]
    folder = tmp_path_factory.mktemp("small") / "release"
    gen("--seed", 7, "--out", folder, *flags)
    assert {c["family"] for c in hearsay.load_cases(folder)} == {c["family"] for c in everything}
    return folder
