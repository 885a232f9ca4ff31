#!/usr/bin/env bash
# Checks our requests, and the test server's answers, against the types of the vendors' Python SDKs.
. "$(dirname "$0")/../lib.sh"
venv agents "$ROOT/.ci/agents-requirements.txt"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -C "$ROOT" -o "$work/loopback" ./internal/agent/agenttest/loopback
cd "$work"
"$GEN" --seed 7 --company larkspur --family coupon,store-credit --out release >/dev/null

play() { loopback_only ./loopback -asks -record traffic.jsonl "$GEN" run release --sample 2 "$@" >/dev/null; }
play --out openai --agent openai:loopback --agent openai:loopback-reasoner --agent gemini:loopback \
	--agent openai:loopback-responses --agent openai-responses:loopback --temperature 0.5 --effort low
# Anthropic's SDK has no temperature to check one against.
play --out anthropic --agent anthropic:loopback --effort low
if play --out unknown --agent openai:unknown --agent openai-responses:unknown --agent anthropic:unknown 2>/dev/null; then
	echo "a run of unknown models succeeded" >&2
	exit 1
fi
python "$ROOT/internal/agent/testdata/check_traffic.py" traffic.jsonl
