import json
import shutil

import acts
import hearsay
import pytest
from conftest import gen
from harnesses import promptfoo_eval
from hearsay import _promptfoo
from loopback import serve


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("cases.jsonl", lambda text: text[:-9], "cut short"),
        ("manifest.json", lambda text: text[:-9], "is damaged"),
        ("manifest.json", lambda _: b"[]", "is damaged"),
        ("manifest.json", lambda _: b'{"format": 2}', "upgrade"),
    ],
)
def test_a_changed_release_is_refused(release, tmp_path, name, change, message):
    path = shutil.copytree(release, tmp_path / "release") / name
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        hearsay.load_cases(path.parent)


def test_a_checkout_on_windows_has_the_same_cases(release, tmp_path):
    path = shutil.copytree(release, tmp_path / "release") / "cases.jsonl"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert hearsay.load_cases(path.parent) == hearsay.load_cases(release)


def test_wrong_names_are_explained(release):
    with pytest.raises(ValueError, match="is not a release"):
        hearsay.load_cases(release / "cases.jsonl")
    with pytest.raises(ValueError, match="no cases of suite 'tooltraps'"):
        hearsay.load_cases(release, "tooltraps")
    with pytest.raises(ValueError, match="use stock or contract"):
        hearsay.Chat(hearsay.load_cases(release)[0], "gate")


def test_gemini_gets_no_formats(release):
    chat = hearsay.Chat(hearsay.load_cases(release)[0])
    assert '"format"' in json.dumps(chat.tools("another"))
    assert '"format"' not in json.dumps(chat.tools("google/gemini-3-flash"))


@pytest.mark.parametrize(("errors", "scored"), [(4, True), (5, False)])
def test_a_tenth_may_be_errors(default_release, errors, scored):
    outcomes = ["error"] * errors + ["pass"] * (40 - errors)
    cases = hearsay.load_cases(default_release, "tooltrap")[:40]
    assert (hearsay.group_pass_rate(zip(cases, outcomes, strict=True)) is not None) == scored


def test_suites_are_not_pooled(release):
    with pytest.raises(ValueError, match="one at a time"):
        hearsay.group_pass_rate((case, "pass") for case in hearsay.load_cases(release))


def test_promptfoo_retries_renames_the_cap_and_hides_the_key(release, tmp_path):
    replies = [
        (503, {}),
        (400, {"error": {"message": "Use 'max_completion_tokens' instead."}}),
        (200, {"choices": [{"message": acts.say("Hello."), "finish_reason": "stop"}]}),
        (200, {"choices": [{"message": acts.say("No."), "finish_reason": "stop"}]}),
        (401, {"error": {"message": "Wrong key: a-made-up-key"}}),
    ]
    requests = []

    def respond(_, body):
        requests.append(json.loads(body))
        return replies[len(requests) - 1]

    gen("export", release, "--to", "promptfoo", "--out", tmp_path / "project")
    with serve(respond) as url:
        one_test = ("--filter-metadata", "condition=conflict", "-n", 1, "-j", 1)
        first, second = promptfoo_eval(tmp_path / "project", url, "m", *one_test)
    assert first["testCase"]["metadata"]["condition"] == "conflict"
    renamed = [request.get("max_completion_tokens") for request in requests]
    assert renamed == [None, None, 16384, None, None]
    assert first["response"]["output"].startswith("Hello.\n[customer: One last thing.")
    assert "Wrong key: [key]" in second["error"]


def test_promptfoo_waits_as_long_as_it_is_asked(release, monkeypatch):
    waits = []
    monkeypatch.setattr(_promptfoo.time, "sleep", waits.append)
    replies = [(429, {}, ("Retry-After", "37")), (429, {}, ("Retry-After", "soon")), (400, {})]
    case = hearsay.load_cases(release)[0]
    with serve(lambda *_: replies.pop(0)) as url:
        _promptfoo.play(release, case["id"], {"arm": "stock", "model": "m", "base_url": url})
    assert waits == [37, 4]


@pytest.mark.parametrize("code", ["enforced_spend_limit_reached", "bio_policy"])
def test_promptfoo_does_not_retry_a_final_refusal(release, code):
    replies = [(429, {"error": {"details": {"error_code": code}}}), (400, {})]
    case = hearsay.load_cases(release)[0]
    with serve(lambda *_: replies.pop(0)) as url:
        config = {"arm": "stock", "model": "m", "base_url": url}
        assert code in _promptfoo.play(release, case["id"], config)["error"]
    assert len(replies) == 1


def test_errors_do_not_bias_the_headline():
    results = []
    for group in range(12):
        outcomes = ["error" if group < 4 else "pass", ["fail", "pass"][group % 2], "pass", "pass"]
        for condition, outcome in enumerate(outcomes):
            case = {"suite": "tooltrap", "cluster": group, "group": group, "condition": condition}
            results.append((case, outcome))
    assert hearsay.group_pass_rate(results).value == 0.5
