#!/usr/bin/env bash
# Lints all Go, tests included.
source "$(dirname "$0")/../lib.sh"
linter=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
once "$CACHE/golangci-lint" "$linter $(go version)" env GOBIN="$CACHE/golangci-lint" go install "$linter"

cd "$ROOT"
go mod tidy -diff
"$CACHE/golangci-lint/golangci-lint" run --allow-parallel-runners ./...
