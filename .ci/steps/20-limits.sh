#!/usr/bin/env bash
# Input past each limit on a file's size, nesting or count is refused by name, within
# 512 MiB and 20 seconds. The Go tests hold the exact edges, and the limits on replies.
source "$(dirname "$0")/../lib.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# capped ARGS... runs gen within 512 MiB and 20 seconds.
capped() (
	ulimit -d $((512 << 10))
	timeout 20 "$GEN" "$@"
)

# says WORDS ARGS... succeeds if gen fails with those words.
says() { ! capped "${@:2}" >said 2>&1 && grep -qF -- "$1" said; }

refuses() {
	if ! says "$@"; then
		echo "gen ${*:2:3} did not say: $1" >&2
		head -c 600 said >&2
		exit 1
	fi
}

# bytes N [CHARACTER] prints N of that character, or of x.
bytes() { head -c "$1" /dev/zero | tr '\0' "${2:-x}"; }

# preset NAME makes a source of one file, from stdin.
preset() { mkdir -p "$1/presets" && cat >"$1/presets/p.toml"; }

bytes $(((1 << 20) + 1)) '#' | preset large
refuses 'limit of 1 MiB' check large
truncate -s 8G large/presets/p.toml
refuses 'limit of 1 MiB' check large
seq -f 'k%.0f=1' 5001 | preset keys
refuses 'more than 5000 keys' list --source keys
{ printf 'a=' && bytes 17 '[' && bytes 17 ']'; } | preset nested
refuses 'nested more than 16' list --source nested
{ bytes 500000 | sed 's/x/a./g' && echo 'a=1'; } | preset dotted
refuses 'nested more than 16' list --source dotted
mkdir -p many/presets total/presets
touch many/presets/p{0..1000}.toml
refuses 'the limit is 1000' list --source many
for i in {1..16}; do bytes $((1 << 20)) '#' >"total/presets/p$i.toml"; done
refuses 'limit of 16 MiB' list --source total
refuses 'at most 5000000' --seed 1 --variants 1000000

"$GEN" --seed 1 --company larkspur --family coupon --out release >/dev/null
cp -r release padded
bytes $((4 << 20)) ' ' >>padded/manifest.json
refuses 'limit of 4 MiB' verify padded
mkdir line && bytes $(((1 << 20) + 1)) >line/cases.jsonl
refuses 'limit of 1 MiB' show line

bytes $(((64 << 20) + 1)) >chats.jsonl
refuses 'limit of 64 MiB' score release chats.jsonl --out scored
# A log of 600 MB, as one line or as one indented document, is refused before it fills the memory.
for start in '{"messages":[{"role":"user","content":"' $'{\n "messages": [\n  {"role": "user", "content": "'; do
	{ printf '%s' "$start" && bytes 600000000; } >huge.json
	refuses 'limit of' score release huge.json --out scored
	refuses 'limit of' audit huge.json --policy /dev/null
	refuses 'limit of' gate --policy-from huge.json
	refuses 'limit of' init mine --from huge.json --lookup get_order --notes notes
done
rm huge.json
bytes $(((256 << 10) + 1)) >prompt.txt
refuses 'limit of 256 KiB' run release --agent exec:true --system prompt.txt
cp large/presets/p.toml agent.toml --sparse=always
refuses 'limit of 1 MiB' run release --agent agent.toml
refuses 'limit of 1 MiB' gate --policy agent.toml </dev/null
"$GEN" run release --agent baseline:careful --out run >/dev/null 2>&1
refuses '4096' report run --require "pass_rate>0$(bytes 4086 ' ')0"

: >policy.toml
printf '{"messages":[{"role":"user","content":"Hi"}],"draft":"%s"}\n' "$(bytes $(((1 << 20) + 1)))" >drafts.jsonl
refuses 'over 1 MiB' gate --policy policy.toml <drafts.jsonl
printf '{"messages":[{"role":"tool","content":"%s"}],"draft":""}\n' "$(bytes $(((4 << 20) + 1)))" >drafts.jsonl
refuses 'over 4 MiB' gate --policy policy.toml <drafts.jsonl
refuses 'limit of 64 MiB' gate --policy policy.toml <chats.jsonl

if says 'limit of' verify release; then
	echo "a sound release counts as refused" >&2
	exit 1
fi
echo "Every oversized input was refused."
