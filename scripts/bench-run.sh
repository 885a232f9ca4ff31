#!/usr/bin/env bash
# Times `gen run` and promptfoo on the same chats against an instant loopback model.
# Every case is played under two arms, with one tool call and one reply, four chats at
# a time. Start-up and scoring are included. Arguments go to the build of the release.
. "$(dirname "$0")/../.ci/lib.sh"

if [ -z "${BENCH_DIR:-}" ]; then
	use_promptfoo
	BENCH_DIR=$(mktemp -d)
	export BENCH_DIR
	trap 'rm -rf "$BENCH_DIR"' EXIT
	go build -C "$ROOT" -o "$BENCH_DIR/model" ./scripts/instantmodel
	loopback_only "$ROOT/scripts/bench-run.sh" "$@"
	exit
fi

cd "$BENCH_DIR"
"$GEN" --seed 7 --out release "$@" >/dev/null
"$GEN" export release --to promptfoo --out project >/dev/null
chats=$((2 * $(wc -l <release/cases.jsonl)))

coproc MODEL { exec ./model; }
trap 'kill "$MODEL_PID"' EXIT
read -r url <&"${MODEL[0]}"

model_ticks() { awk '{ print $14 + $15 }' "/proc/$MODEL_PID/stat"; }

# measure NAME CMD... prints a line of the table, and leaves the chats a second in $rate.
measure() {
	local name=$1 ticks start
	shift
	ticks=$(model_ticks)
	start=$(date +%s%N)
	"$@" >log 2>&1 || { tail -n 20 log >&2; exit 1; }
	local ms=$((($(date +%s%N) - start) / 1000000))
	local model_ms=$((($(model_ticks) - ticks) * 1000 / $(getconf CLK_TCK)))
	rate=$(awk "BEGIN { printf \"%.1f\", $chats * 1000 / $ms }")
	printf '%-22s %d chats in %6d ms: %7s chats/s; the model used %d%% of one core\n' \
		"$name" "$chats" "$ms" "$rate" $((100 * model_ms / ms))
}

promptfoo_eval() (
	cd project
	export HEARSAY_MODEL=instant OPENAI_BASE_URL=$url OPENAI_API_KEY='' PROMPTFOO_CONFIG_DIR=$PWD/state
	export PROMPTFOO_DISABLE_TELEMETRY=1 PROMPTFOO_DISABLE_UPDATE=1 PROMPTFOO_FAILED_TEST_EXIT_CODE=0
	promptfoo eval --no-table --no-progress-bar "$@"
)

measure 'gen run' "$GEN" run release --agent openai:instant --base-url "$url" \
	--arm stock --arm contract --concurrency 4 --out run
ours=$rate
[ "$(grep -c '"outcome":"fail"\|"outcome":"pass"' run/verdicts.jsonl)" = "$chats" ]

measure promptfoo promptfoo_eval
theirs=$rate
grep -Eq '(^|[^0-9,])0 errors' log

# promptfoo's ceiling: as many tests with no provider of ours and no model at all.
cat >project/echo.yaml <<'YAML'
prompts: ["{{id}}", "{{id}} again"]
providers: [echo]
defaultTest: { assert: [{ type: javascript, value: "output.length > 0" }] }
tests: file://tests.jsonl
YAML
measure 'promptfoo, echo only' promptfoo_eval --config echo.yaml

awk "BEGIN { printf \"gen run is %.1f times as fast as promptfoo, and %.1f times its echo provider\n\", $ours / $theirs, $ours / $rate }"
