"""`gen publish` through Kaggle's real CLI, against a stand-in for its server."""

import json
import re
import shutil

import hearsay
import pytest
from conftest import gen, run
from kaggle_stand_in import KaggleStandIn
from loopback import serve
from scripted_model import ScriptedModel

REF = "ada/hearsay-seed-7"


@pytest.fixture
def kaggle(monkeypatch, tmp_path):
    monkeypatch.delenv("KAGGLE_API_TOKEN", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KAGGLE_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("KAGGLE_USERNAME", "ada")
    monkeypatch.setenv("KAGGLE_KEY", "a-made-up-key")
    monkeypatch.setenv("KAGGLE_API_ENVIRONMENT", "LOCALHOST")  # which always means port 80
    stand_in = KaggleStandIn()
    with serve(stand_in, port=80):
        yield stand_in


def publish(release, *flags, status=0):
    return gen("publish", release, "--kaggle", REF, *flags, status=(status,))


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_create_download_and_add_a_version(kaggle, release, default_release, tmp_path):
    cluttered = shutil.copytree(release, tmp_path / "cluttered")
    (cluttered / "notes.txt").write_text("not for anyone else")
    before = snapshot(cluttered)
    assert "Created the private dataset" in publish(cluttered).stdout
    assert snapshot(cluttered) == before
    assert kaggle.is_private()
    assert kaggle.created["licenseName"] == "CC-BY-4.0"
    assert kaggle.created["description"].startswith("# Hearsay\n")
    described = [
        [c["name"] for c in f["columns"]] for f in kaggle.created["files"] if f.get("columns")
    ]
    header = (release / "preview.csv").read_text("utf-8-sig").splitlines()[0].split(",")
    assert sorted(described) == sorted([list(hearsay.load_cases(release)[0])] * 2 + [header])

    run("kaggle", "datasets", "download", REF, "--unzip", "--path", tmp_path / "download")
    assert snapshot(tmp_path / "download") == snapshot(release)
    gen("verify", tmp_path / "download", "--rebuild")

    assert "Added a version" in publish(default_release, "--notes", "--more; $(cases)").stdout
    assert kaggle.versions[-1]["versionNotes"] == "--more; $(cases)"
    assert kaggle.files()["cases.jsonl"] == (default_release / "cases.jsonl").read_bytes()

    assert "is private" in publish(release, "--public", status=1).stderr
    assert len(kaggle.versions) == 2


def test_a_version_says_what_changed_and_a_checkout_goes_up_as_built(kaggle, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    gen("--seed", 7, "--family", "coupon", "--out", old)
    gen("--seed", 7, "--family", "coupon,store-credit", "--out", new)
    built = snapshot(new)
    for path, content in built.items():
        if path.suffix != ".parquet":
            (new / path).write_bytes(content.replace(b"\n", b"\r\n"))
    publish(old)
    publish(new)
    notes = kaggle.versions[-1]["versionNotes"]
    assert "Families added: 1." in notes
    assert "only on the 8 cases that both have" in notes
    run("kaggle", "datasets", "download", REF, "--unzip", "--path", tmp_path / "download")
    assert snapshot(tmp_path / "download") == built

    kaggle.versions[-1]["files"] = []  # a dataset that is no release
    publish(old)
    assert re.fullmatch(r"Version \S+, seed 7", kaggle.versions[-1]["versionNotes"])


def test_the_notebook_goes_up_with_its_dataset(kaggle, tmp_path):
    small = tmp_path / "small"
    gen("--seed", 7, "--family", "coupon", "--out", small)
    assert "Uploaded the private notebook" in publish(small, "--notebook").stdout
    assert kaggle.notebook["slug"] == REF + "-starter"
    assert kaggle.notebook["isPrivate"]
    assert kaggle.notebook["datasetDataSources"] == [REF]
    cells = json.loads((small / "starter.ipynb").read_text())["cells"]
    sent = json.loads(kaggle.notebook["text"])["cells"]
    assert [cell["source"] for cell in sent] == ["".join(cell["source"]) for cell in cells]

    kaggle.notebook_refusal = "Too many sessions"
    assert kaggle.notebook_refusal in publish(small, "--notebook", status=1).stderr


def test_nothing_goes_public_unasked(kaggle, release):
    assert "Created the public dataset" in publish(release, "--public").stdout
    assert not kaggle.is_private()
    assert "add --public" in publish(release, status=1).stderr
    assert len(kaggle.versions) == 1


@pytest.mark.parametrize("exists", [False, True])
def test_a_refusal_fails_though_the_cli_exits_0(kaggle, release, exists):
    kaggle.created = {"title": "Hearsay", "isPrivate": True} if exists else None
    kaggle.refusal = "You are over your quota"
    stderr = publish(release, status=1).stderr
    assert "was not accepted" in stderr
    assert kaggle.refusal in stderr


def test_a_failed_upload_fails(kaggle, release):
    kaggle.broken_upload = "sources.zip"
    assert "Upload unsuccessful: sources.zip" in publish(release, status=1).stderr
    assert not kaggle.versions


def test_no_credentials(kaggle, release, monkeypatch):
    monkeypatch.delenv("KAGGLE_KEY")
    assert "kaggle auth login" in publish(release, status=1).stderr


def test_a_dry_run_contacts_nobody(kaggle, release):
    assert "sources/" in publish(release, "--dry-run").stdout
    assert kaggle.calls == []


def test_a_pushed_task_runs_as_a_notebook(kaggle, release, tmp_path):
    gen("export", release, "--to", "kaggle-task", "--out", tmp_path / "tasks")
    name = "hearsay-provenance-contract"
    task = tmp_path / "tasks" / f"{name}.py"
    run("kaggle", "benchmarks", "tasks", "push", name, "-f", task, "-d", REF)
    assert kaggle.task["options"]["datasetDataSources"] == [REF]
    (tmp_path / "task.ipynb").write_text(kaggle.task["text"])
    with serve(ScriptedModel(hearsay.load_cases(release))) as url:
        env = {
            "MODEL_PROXY_URL": url,
            "MODEL_PROXY_API_KEY": "a-made-up-key",
            "LLM_DEFAULT": "steady",
            "HEARSAY_RELEASE": release,
            "KAGGLE_KERNEL_RUN_TYPE": "Batch",
            "PYTHONPATH": "",
        }
        run("jupyter", "execute", "task.ipynb", env=env, cwd=tmp_path)
    (run_file,) = tmp_path.glob("*.run.json")
    assert 0 < json.loads(run_file.read_text())["results"][0]["numericResult"]["value"] < 1
