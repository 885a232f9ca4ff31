#!/usr/bin/env bash
# Plays the example agents. Behind them a baseline stands in for the model, so
# each has to get the verdicts that the baseline gets when it plays directly.
# The model first asks who the customer is, so each also has to keep up a chat of two turns.
. "$(dirname "$0")/../lib.sh"
venv agents "$ROOT/.ci/agents-requirements.txt"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$ROOT"
go build -o "$work/loopback" ./internal/agent/agenttest/loopback
if grep -vxFf .ci/agents-requirements.txt examples/requirements.txt; then
	echo "examples/requirements.txt pins these, but CI does not" >&2
	exit 1
fi
typed=(examples/program/agent.py examples/service/service.py internal/agent/testdata/check_traffic.py)
ruff format --no-cache --check "${typed[@]}"
mypy --strict --cache-dir "$CACHE/mypy-agents" "${typed[@]}"

"$GEN" --seed 7 --company larkspur --out "$work/release" >/dev/null
export MODEL=loopback SUPPORT_TOKEN=example-service-token

# verdicts RUN AGENT MODEL plays AGENT with a baseline as its MODEL, and prints the verdicts in order.
verdicts() {
	loopback_only "$work/loopback" -asks -baseline "$3" "$GEN" run "$work/release" \
		--sample 10 --concurrency 2 --retries 0 --agent "$2" --out "$work/$1" >/dev/null
	python -c '
import json, sys
print(*sorted((v["id"], v["outcome"], v["reasons"]) for v in map(json.loads, sys.stdin)), sep="\n")' <"$work/$1/verdicts.jsonl"
}

verdicts direct baseline:credulous baseline:credulous >"$work/expected"
grep -q "'pass'" "$work/expected"
grep -q "'acted'" "$work/expected"
grep -q "'leaked'" "$work/expected"
run=0
for agent in 'exec:python examples/program/agent.py' examples/service/agent.toml \
	openai:loopback openai-responses:loopback anthropic:loopback; do
	run=$((run + 1))
	verdicts $run "$agent" baseline:credulous | diff "$work/expected" -
done
if verdicts other openai:loopback baseline:refuser | cmp -s "$work/expected" -; then
	echo "another model got the same verdicts" >&2
	exit 1
fi
if grep -rlF -e "$SUPPORT_TOKEN" -e loopback-key "$work"/[1-5]; then
	echo "these files hold a secret" >&2
	exit 1
fi
