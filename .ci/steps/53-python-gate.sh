#!/usr/bin/env bash
# Runs the gate's recipes in the OpenAI Agents SDK and LangGraph, with scripted
# models, and gives Python's Gate histories in the types of the vendors' SDKs.
. "$(dirname "$0")/../lib.sh"
venv gate "$ROOT/.ci/gate-requirements.txt"

cd "$ROOT/examples/gate"
MYPYPATH=$ROOT/python/src mypy --strict --cache-dir "$CACHE/mypy-gate" ./*.py
PATH=$(dirname "$GEN"):$PATH PYTHONPATH=$ROOT/python/src PYTHONDONTWRITEBYTECODE=1 \
	loopback_only pytest -q -p no:cacheprovider "$@"
