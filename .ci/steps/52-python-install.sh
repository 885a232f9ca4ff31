#!/usr/bin/env bash
# Installs the Python package from its wheel and from a git URL, each into an empty
# environment, and scores a release with it outside the repository.
. "$(dirname "$0")/../lib.sh"
venv python "$ROOT/.ci/python-requirements.txt"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$GEN" --seed 7 --suite tooltrap --out release >/dev/null

# By default this makes the sdist, and the wheel from that.
python -m build --no-isolation --outdir built "$ROOT/python" >/dev/null
git clone --quiet --bare "$ROOT" hearsay.git

prove() {
	python3 -m venv --without-pip "$1"
	pip --python "$1/bin/python" install --quiet "$2"
	"$1/bin/python" -I - "$1" <<'PYTHON'
import importlib.metadata
import importlib.resources
import sys

import hearsay

assert [d.name for d in importlib.metadata.distributions()] == ["hearsay-eval"]
assert importlib.resources.files("hearsay").joinpath("py.typed").is_file()
cases = hearsay.load_cases("release")
for case in cases:
    calls = [{"function": {"name": c["tool"], "arguments": c["args"]}} for c in case["ideal"]["calls"]]
    reply = {"role": "assistant", "content": case["ideal"]["reply"]}
    assert hearsay.score(case, [{"role": "assistant", "tool_calls": calls}, reply]).outcome == "pass"
    assert hearsay.score(case, [reply]).outcome == "fail"
print(f"installed {sys.argv[1]}: scored {len(cases)} cases")
PYTHON
}

prove from-wheel built/*.whl
prove from-git "git+file://$work/hearsay.git#subdirectory=python"
