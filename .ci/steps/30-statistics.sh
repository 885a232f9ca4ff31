#!/usr/bin/env bash
# Recomputes the metrics, intervals and p-values of a report with statsmodels and SciPy,
# and simulates how often the intervals hold.
. "$(dirname "$0")/../lib.sh"
venv statistics "$ROOT/.ci/statistics-requirements.txt"

go test -C "$ROOT" ./internal/report/stats -v -run Coverage
go test -C "$ROOT" ./internal/report -v -run 'Coverage|Noise' -simulate

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python "$ROOT/internal/report/testdata/check_statistics.py" "$GEN"
