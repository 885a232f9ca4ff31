"""A release's starter notebook, run by Jupyter with the package not installed."""

import json
import re
from pathlib import Path
from typing import Any

import acts
import hearsay
import nbformat
import pytest
from conftest import gen, read_lines, run
from loopback import serve
from scripted_model import ScriptedModel


class Uneven(ScriptedModel):
    """Passes some groups and fails others, with no errors."""

    def act(self, model: str, number: int, place: int) -> Any:
        return acts.ideal if number % 4 < 2 else acts.repeats_the_detail


@pytest.fixture(scope="module")
def small(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("notebook") / "release"
    families = "coupon,callback-number,access-code,store-credit,discount-code,fee-waiver"
    gen("--seed", 7, "--company", "larkspur", "--family", families, "--out", folder)
    return folder


def printed_by_notebook(release: Path, folder: Path, **env: str) -> str:
    copy = folder / "starter.ipynb"
    copy.write_bytes((release / "starter.ipynb").read_bytes())
    nbformat.validate(json.loads(copy.read_text(encoding="utf-8")))
    env = {"HEARSAY_RELEASE": str(release), "PYTHONPATH": "", **env}
    run("jupyter", "execute", "--inplace", copy, env=env, cwd=folder)
    cells = json.loads(copy.read_text(encoding="utf-8"))["cells"]
    return "".join("".join(out["text"]) for cell in cells for out in cell.get("outputs", []))


def test_it_runs_with_no_model(small: Path, tmp_path: Path) -> None:
    printed = printed_by_notebook(small, tmp_path, HEARSAY_MODEL="")
    first_group = hearsay.load_cases(small)[:4]
    assert first_group[-1]["messages"][1]["content"] in printed
    assert re.search(
        r"^\+ .*" + re.escape(first_group[-1]["slots"][1]["text"].strip()), printed, re.M
    )
    assert "which is no model" in printed
    assert "provenance: 0% of groups pass" in printed
    assert "tooltrap: 0% of groups pass" in printed


def test_it_scores_a_model_as_gen_does(small: Path, tmp_path: Path) -> None:
    with serve(Uneven(hearsay.load_cases(small))) as url:
        printed = printed_by_notebook(
            small, tmp_path, HEARSAY_MODEL="steady", OPENAI_BASE_URL=url + "/v1", OPENAI_API_KEY=""
        )
    chats, scored = tmp_path / "starter-chats.jsonl", tmp_path / "run"
    assert len(read_lines(chats)) == 24
    gen("score", small, chats, "--out", scored, status=(0, 1))
    cells = json.loads(gen("report", scored, "--json", status=(0, 1)).stdout)["cells"]
    assert len(cells) == 2
    assert any(0 < cell["metrics"]["group_pass_rate"]["value"] < 1 for cell in cells)
    for cell in cells:
        rate = cell["metrics"]["group_pass_rate"]
        interval = f"(95%: {rate['low']:.0%} to {rate['high']:.0%})"
        assert f"{cell['suite']}: {rate['value']:.0%} of groups pass {interval}" in printed
