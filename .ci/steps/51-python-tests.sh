#!/usr/bin/env bash
# Proves the Python package, the exports and `gen publish` with the real tools that
# consume them. Arguments go to pytest.
. "$(dirname "$0")/../lib.sh"
use_promptfoo
venv python "$ROOT/.ci/python-requirements.txt"

# The package goes apart from the cached tools. Inspect names its tasks hearsay/... only
# if the folder is called site-packages.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
pip install --quiet --no-deps --no-build-isolation --target "$work/site-packages" "$ROOT/python"

# The tools start dozens of times, and compiling them takes longer than running them.
unset PYTHONDONTWRITEBYTECODE
cd "$ROOT/python"
PYTHONPATH=$work/site-packages XDG_DATA_HOME=$work/data loopback_only pytest -q -p no:cacheprovider "$@"
