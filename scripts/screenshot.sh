#!/usr/bin/env bash
# Refreshes docs/report.png from a run of three baselines. Needs Go and Chromium.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go build -C "$root" -o "$work/gen" ./cmd/gen
"$work/gen" run --sample 40 --out "$work/run" \
	--agent baseline:careful --agent baseline:tone --agent baseline:warner >/dev/null
"$work/gen" report "$work/run" --html "$work/report.html" >/dev/null

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync --user-data-dir="$work/profile" --hide-scrollbars)
if [ "$(id -u)" = 0 ]; then
	flags+=(--no-sandbox)
fi
chromium "${flags[@]}" --window-size=1280,1112 --screenshot="$root/docs/report.png" "file://$work/report.html"
