#!/usr/bin/env bash
# Lints all Python in the repository, and type-checks the package.
. "$(dirname "$0")/../lib.sh"
venv python "$ROOT/.ci/python-requirements.txt"

cd "$ROOT"
ruff check --no-cache .
ruff format --no-cache --check python internal
cd python
mypy --strict --cache-dir "$CACHE/mypy"
