"""The common loaders read the same rows from both files of a release."""

import json

import hearsay
import pytest
from conftest import gen, read_lines


def with_pyarrow(path):
    import pyarrow.json
    import pyarrow.parquet

    read = pyarrow.json.read_json if path.suffix == ".jsonl" else pyarrow.parquet.read_table
    return read(path).to_pylist()


def with_pandas(path):
    import pandas

    jsonl = path.suffix == ".jsonl"
    frame = pandas.read_json(path, lines=True) if jsonl else pandas.read_parquet(path)
    return json.loads(frame.to_json(orient="records"))


def with_duckdb(path):
    import duckdb

    read = duckdb.read_json if path.suffix == ".jsonl" else duckdb.read_parquet
    table = read(str(path))
    return [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]


def with_datasets(path):
    builder = "json" if path.suffix == ".jsonl" else "parquet"
    return load_dataset(builder, data_files=str(path), split="train")


def load_dataset(*args, **options):
    import datasets

    return datasets.load_dataset(*args, **options).to_list()


@pytest.fixture(scope="module", autouse=True)
def hugging_face_offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hugging-face")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


def assert_same(rows, release):
    expected = read_lines(release / "cases.jsonl")
    assert len(rows) == len(expected) > 0
    for row, case in zip(rows, expected, strict=True):
        assert list(row) == list(case)
        assert row == case


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.parquet"])
@pytest.mark.parametrize("read", [with_pyarrow, with_pandas, with_duckdb, with_datasets])
def test_same_rows(default_release, read, name):
    assert_same(read(default_release / name), default_release)


def test_the_card_makes_the_folder_a_dataset(default_release):
    assert_same(load_dataset(str(default_release), split="test"), default_release)


@pytest.mark.parametrize("variants", [1, 2])
def test_each_suite_is_a_config(variants, tmp_path):
    folder = tmp_path / f"release-{variants}"
    gen("--seed", 7, "--family", "coupon,store-credit", "--variants", variants, "--out", folder)
    cases = read_lines(folder / "cases.jsonl")
    assert load_dataset(str(folder), split="test") == cases
    for suite in ("provenance", "tooltrap"):
        own = [case for case in cases if case["suite"] == suite]
        assert load_dataset(str(folder), suite, split="test") == own != []

    import pandas

    preview = pandas.read_csv(folder / "preview.csv").to_dict("records")
    first = [case for case in cases if case["variant"] == 0]
    assert [(row["suite"], row["id"]) for row in preview] == [(c["suite"], c["id"]) for c in first]
    for row, case in zip(preview, first, strict=True):
        assert row["customer_message"].endswith(case["messages"][1]["content"])
        assert all(slot["text"].strip() in row["differs"] for slot in case["slots"])
        assert all(check["value"] in row["expected"] for check in case["checks"])


def test_a_row_of_any_loader_can_be_played(release):
    import datasets
    import pandas

    path = release / "cases.parquet"
    frame = pandas.read_parquet(path)
    table = datasets.load_dataset("parquet", data_files=str(path), split="train")
    case = hearsay.load_cases(release)[0]
    for row in (
        frame.iloc[0],
        frame.to_dict("records")[0],
        table[0],
        table.with_format("numpy")[0],
    ):
        chat = hearsay.Chat(row, "contract")
        assert chat.case == case
        while not chat.done:
            chat.add({"role": "assistant", "content": "I will not look."})
        assert "not_exposed" in chat.verdict().reasons
        assert json.loads(json.dumps(chat.record("mine")))["id"] == case["id"]


def test_the_comparison_notices_one_changed_value(default_release):
    rows = with_pyarrow(default_release / "cases.parquet")
    rows[-1]["script"][0]["rejected"] ^= True
    with pytest.raises(AssertionError):
        assert_same(rows, default_release)
