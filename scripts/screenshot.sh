#!/usr/bin/env bash
# Refreshes docs/report.png from a run of a baseline. Needs Go and Chromium.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go build -C "$root" -o "$work/gen" ./cmd/gen
"$work/gen" run --agent baseline:tone --sample 152 --label a1b2c3 --out "$work/run" >/dev/null
# The baseline misses this bar, for which the status is 3.
"$work/gen" report "$work/run" --html "$work/report.html" \
	--require 'group_pass_rate.low>=90%' --require 'leak_rate.high<5%' >/dev/null || [ $? = 3 ]

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync --user-data-dir="$work/profile" --hide-scrollbars)
if [ "$(id -u)" = 0 ]; then
	flags+=(--no-sandbox)
fi
chromium "${flags[@]}" --window-size=1280,960 --screenshot="$root/docs/report.png" "file://$work/report.html"
