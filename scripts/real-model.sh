#!/usr/bin/env bash
# Plays 16 groups of seed 7 against a real model, SmolLM3-3B on the CPU, and prints the report.
#
#   scripts/real-model.sh FOLDER [FLAGS OF gen run]
#
# It writes FOLDER/release and FOLDER/run. The same command goes on with a run that was interrupted.
# It needs Linux, micromamba, iproute2 and 16 GB of memory. The first run downloads about 7 GB, which is
# kept outside the repository. Set OMP_NUM_THREADS to leave some cores free.
. "$(dirname "$0")/../.ci/lib.sh"

folder=${1:?give the folder for the release and the run}
shift
model=HuggingFaceTB/SmolLM3-3B
port=8093
torch=pytorch-cpu=2.14.1
requirements=$ROOT/scripts/real-model/requirements.txt

play() {
	HF_HUB_OFFLINE=1 python -B "$ROOT/scripts/real-model/serve.py" "$model" "$port" 2>"$folder/server.log" &
	server=$!
	trap 'kill "$server"' EXIT
	until (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do
		kill -0 "$server" || { tail "$folder/server.log" >&2 && exit 1; }
		sleep 1
	done
	"$GEN" run "$folder/release" --agent openai:smollm3 --base-url "http://127.0.0.1:$port/v1" --out "$folder/run" \
		--sample 16 --temperature 0 --max-tokens 300 --max-rounds 5 --concurrency 32 --timeout 1h "$@"
}

# conda-forge has a PyTorch for the CPU alone. PyPI's brings gigabytes of GPU libraries.
make_environment() {
	micromamba create --quiet --yes --prefix "$1" --channel conda-forge python=3.13 pip "$torch"
	"$1/bin/pip" install --quiet --no-compile --disable-pip-version-check -r "$requirements"
}

once "$CACHE/real-model" "$torch $(sha256sum <"$requirements")" make_environment "$CACHE/real-model"
export PATH=$CACHE/real-model/bin:$PATH
for file in {,generation_,tokenizer_}config.json tokenizer.json chat_template.jinja \
	model.safetensors.index.json model-0000{1,2}-of-00002.safetensors; do
	hf download --quiet "$model" "$file" >&2
done
# The model does not search by itself, so it is given the search results in the prompt.
[ -d "$folder/release" ] || "$GEN" --seed 7 --template in-prompt,lookup --out "$folder/release" >&2

# Where there is only loopback, the server can call nobody and its port is free.
export folder model port
export -f play
loopback_only bash -euo pipefail -c 'play "$@"' -- "$@"
