# shellcheck shell=bash
# Sourced by every script in .ci/steps. It gives:
#   $ROOT                 the repository
#   $CACHE                a folder outside it for tools, kept between runs
#   $GEN                  the gen binary, built now unless GEN is already set
#   venv NAME FILE        puts a virtual environment with FILE's packages on PATH
#   use_promptfoo         puts promptfoo, and the Node that it needs, on PATH
#   loopback_only CMD...  runs CMD in a network namespace that has only loopback
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${HEARSAY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hearsay-ci}
mkdir -p "$CACHE"

if [ -z "${GEN:-}" ]; then
	# One folder for each checkout, so that two of them never test each other's binary.
	GEN=$CACHE/bin/$(cksum <<<"$ROOT" | cut -d' ' -f1)/gen
	go build -C "$ROOT" -o "$GEN" ./cmd/gen
fi
export ROOT CACHE GEN

# once DIR STAMP CMD... fills an empty DIR with CMD, unless that was already done for STAMP.
once() {
	local dir=$1 stamp=$2
	shift 2
	mkdir -p "$(dirname "$dir")"
	(
		flock 9
		if [ "$(cat "$dir/.stamp" 2>/dev/null)" != "$stamp" ]; then
			rm -rf "$dir"
			"$@"
			printf '%s\n' "$stamp" >"$dir/.stamp"
		fi
	) 9>"$dir.lock"
}

make_venv() {
	python3 -m venv "$1"
	"$1/bin/pip" install --quiet --no-compile --disable-pip-version-check -r "$2"
}

venv() {
	local dir=$CACHE/venv/$1
	once "$dir" "$(python3 --version) $(sha256sum <"$2")" make_venv "$dir" "$2"
	export PATH=$dir/bin:$PATH
}

loopback_only() {
	local as_root=()
	[ "$(id -u)" = 0 ] || as_root=(--map-root-user)
	unshare --net "${as_root[@]}" bash -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' -- "$@"
}

make_promptfoo() {
	micromamba create --quiet --yes --prefix "$1" --channel conda-forge "$2"
	PATH=$1/bin:$PATH npm install --global --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error "$3"
}

use_promptfoo() {
	local dir=$CACHE/promptfoo pins=(nodejs=22.22.3 promptfoo@0.126.0)
	once "$dir" "${pins[*]}" make_promptfoo "$dir" "${pins[@]}"
	export PATH=$dir/bin:$PATH
}
