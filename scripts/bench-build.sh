#!/usr/bin/env bash
# Times builds and verification, and gives their peak memory. It needs GNU time.
# Usage: [PEER='python peer.py'] scripts/bench-build.sh [VARIANTS...]    (default: 1 10 100)
# PEER is a generator to compare with. It takes --rows N and --out DIR, writes
# DIR/rows.jsonl, and prints "N rows/s" last.
. "$(dirname "$0")/../.ci/lib.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- 1 10 100

# measure NAME CMD... prints a line of the table.
measure() {
	local name=$1 seconds kib
	shift
	env time -f '%e %M' -o "$work/time" "$@" >/dev/null 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
	read -r seconds kib <"$work/time"
	awk -v name="$name" -v s="$seconds" -v kib="$kib" -v bytes="$(wc -c <"$work/release/cases.jsonl")" \
		'BEGIN { printf "%-24s %8.2f s %7.1f MB/s %5d MiB\n", name, s, bytes / 1e6 / s, kib / 1024 }'
}

for variants; do
	measure "build, $variants variants" "$GEN" --seed 7 --variants "$variants" --out "$work/release"
	measure "verify, $variants variants" "$GEN" verify "$work/release"
	rm -r "$work/release"
done

go test -C "$ROOT" ./internal/release -run '^$' -bench 'BenchmarkBuild|Floor' -benchtime 3x | grep MB/s

if [ -n "${PEER:-}" ]; then
	rows=20000
	rate=$($PEER --rows $rows --out "$work/peer" | tail -n 1)
	awk -v rate="${rate%% *}" -v rows=$rows -v bytes="$(wc -c <"$work/peer/rows.jsonl")" \
		'BEGIN { printf "%-24s %18.1f MB/s\n", "peer", rate * bytes / rows / 1e6 }'
fi
