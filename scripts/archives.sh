#!/usr/bin/env bash
# Builds gen for each platform, and writes the archives and their checksums.
# Usage: scripts/archives.sh [DIR [OS/ARCH...]]    (default: build/archives, and all six)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/build/archives}
platforms=("${@:2}")
[ ${#platforms[@]} -gt 0 ] || platforms=({linux,darwin,windows}/{amd64,arm64})
mkdir -p "$out"
out=$(cd "$out" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$(go run -C "$root" ./cmd/gen --version)

for platform in "${platforms[@]}"; do
	os=${platform%/*} arch=${platform#*/}
	name=hearsay-${version##* }-$os-$arch
	mkdir "$work/$name"
	# The linker drops debug information, so the compiler need not make it.
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -C "$root" -trimpath -gcflags=all=-dwarf=false -ldflags='-s -w' \
		-o "$work/$name/" ./cmd/gen
	cp -R "$root"/{README.md,LICENSE,LICENSE-DATA,docs,examples} "$work/$name"
	if [ "$os" = windows ]; then
		(cd "$work" && zip -qr "$name.zip" "$name")
	else
		tar -czf "$work/$name.tar.gz" -C "$work" "$name"
	fi
	rm -r "${work:?}/$name"
done

cd "$work"
if command -v sha256sum >/dev/null; then sha256sum hearsay-*; else shasum -a 256 hearsay-*; fi >SHA256SUMS
mv hearsay-* SHA256SUMS "$out"
cat "$out/SHA256SUMS"
