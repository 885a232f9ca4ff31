#!/usr/bin/env bash
# Plays the tooltrap preset against a real model, SmolLM2-1.7B-Instruct behind
# Ollama, and prints the report whose figures are in docs/providers.md.
#
#   scripts/real-model.sh [FLAGS OF gen run]
#
# It needs Linux, Python, micromamba and iproute2. The first run downloads
# about 3.5 GB; tools, the model and each run are kept outside the repository.
# The same command goes on with a run that was interrupted.
. "$(dirname "$0")/../.ci/lib.sh"

here=$ROOT/scripts/real-model
home=$CACHE/real-model
repository=HuggingFaceTB/SmolLM2-1.7B-Instruct
weights_sha256=f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8
ollama_version=0.24.0

install_ollama() {
	micromamba create --yes --quiet --prefix "$home/ollama" --override-channels -c conda-forge "ollama=$ollama_version=cpu*"
}

convert_model() {
	venv real-model "$here/requirements.txt"
	hf download "$repository" config.json tokenizer.json model.safetensors --local-dir "$home/model/download" >&2
	sha256sum --check --quiet <<<"$weights_sha256  $home/model/download/model.safetensors"
	python "$here/to_gguf.py" "$home/model/download" "$home/model/model.gguf"
	rm -r "$home/model/download"
}

# play runs where there is only loopback, so the server can call nobody and its port is free.
play() {
	local work release run
	work=$(mktemp -d)
	HOME=$home OLLAMA_NO_CLOUD=1 ollama serve >"$home/ollama.log" 2>&1 &
	# shellcheck disable=SC2064
	trap "kill $!; rm -rf '$work'" EXIT
	for _ in $(seq 60); do ollama list >/dev/null 2>&1 && break || sleep 1; done
	# The model's threads spin while they wait for each other, so one core is left for all else.
	printf 'FROM %s\nPARAMETER num_thread %d\n' "$home/model/model.gguf" "$(nproc --ignore=1)" | cat - "$here/Modelfile" >"$work/Modelfile"
	ollama create smollm2 -f "$work/Modelfile" 2>>"$home/ollama.log" || { tail "$home/ollama.log" >&2 && exit 1; }

	release=$work/release
	"$GEN" --seed 7 --preset tooltrap --out "$release" >&2
	run=$home/runs/$(cat "$release/manifest.json" "$here/Modelfile" <(echo "$@") | sha256sum | cut -c1-12)
	echo "The chats are kept in $run" >&2
	"$GEN" run "$release" --agent openai:smollm2 --base-url http://127.0.0.1:11434/v1 --out "$run" \
		--temperature 0 --max-tokens 300 --max-rounds 4 --concurrency 1 --timeout 15m "$@"
}

once "$home/ollama" "$ollama_version" install_ollama
once "$home/model" "$weights_sha256 $(sha256sum <"$here/to_gguf.py")" convert_model
export PATH=$home/ollama/bin:$PATH here home
export -f play
loopback_only bash -euo pipefail -c 'play "$@"' -- "$@"
