import json
import os
import socket
import subprocess
from collections import Counter

import hearsay
import pytest

GROUPS_A_SUITE = 8
ASKING = """
description = "The customer answers two set questions."
[[followups]]
name = "whose"
when = "whose parcel is this"
text = "It is my own."
[[followups]]
name = "proceed"
when = "am i to proceed"
text = "If your policy provides for it, please do."
"""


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


def build_release(folder, cases):
    """Build the families of these cases, with a customer who answers the questions of acts.py."""
    templates = folder / "source" / "templates"
    templates.mkdir(parents=True)
    names = sorted({case["template"] for case in cases})
    for name in names:
        (templates / f"asking-{name}.toml").write_text(f'extends = "{name}"\n{ASKING}')
    families = ",".join(sorted({case["family"] for case in cases}))
    gen(
        *("--seed", 7, "--out", folder / "inputs" / "release", "--source", templates.parent),
        *("--family", families, "--template", ",".join(f"asking-{name}" for name in names)),
    )
    return folder / "inputs" / "release"


@pytest.fixture(scope="session")
def release(tmp_path_factory, default_release):
    """A small release: few families of each suite, which between them have every reason."""
    groups = {}
    for case in hearsay.load_cases(default_release):
        groups.setdefault(case["group"], []).append(case)
    chosen = []
    for suite in ("provenance", "tooltrap"):
        candidates = [group for group in groups.values() if group[0]["suite"] == suite]
        # Many companies play some families, and choosing one of those would bring them all.
        sizes = Counter(group[0]["family"] for group in candidates)
        candidates.sort(key=lambda group: sizes[group[0]["family"]])
        reasons = set()
        count = 0
        for group in candidates:
            its_reasons = {check["reason"] for case in group for check in case["checks"]}
            family = group[0]["family"]
            if family in sizes and (count < GROUPS_A_SUITE or its_reasons - reasons):
                reasons |= its_reasons
                count += sizes.pop(family)
                chosen += group
    return build_release(tmp_path_factory.mktemp("small"), chosen)
