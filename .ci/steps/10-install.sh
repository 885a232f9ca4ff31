#!/usr/bin/env bash
# Every way of getting gen builds the reference release, byte for byte, and plays it.
source "$(dirname "$0")/../lib.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# proves NAME BINARY [RUN FLAGS] tries one binary in an empty folder, away from the repository.
proves() (
	mkdir "$work/$1"
	cd "$work/$1"
	"$2" --seed 7 >/dev/null
	(cd dist/seed-7 && grep -v '^#' "$ROOT/dist/reference/SHA256SUMS" | sha256sum --check --quiet)
	"$2" run "${@:3}" >report.txt
	grep -q baseline:careful report.txt
	# grep -q would stop reading at the first match, and the broken pipe would fail the step.
	"$2" completion bash | grep -c 'complete .* gen' >/dev/null
	"$2" __complete --company lark 2>/dev/null | grep -cx larkspur >/dev/null
	echo "$1: $("$2" --version) builds and plays seed 7"
)

"$ROOT/scripts/archives.sh" "$work/archives" >/dev/null
(cd "$work/archives" && sha256sum --check --quiet SHA256SUMS && [ "$(wc -l <SHA256SUMS)" = 6 ])
tar -xzf "$work"/archives/*-linux-"$(go env GOARCH)".tar.gz -C "$work"
proves archive "$work"/hearsay-*/gen

# The checkout is made as Git for Windows makes it. Without assembly, the Parquet library has to give the same bytes.
git clone --quiet --config core.autocrlf=true "file://$ROOT" "$work/clone"
GOBIN=$work/bin go install -C "$work/clone" -tags purego,noasm ./cmd/gen
proves go-install-without-assembly "$work/bin/gen" --sample 4
