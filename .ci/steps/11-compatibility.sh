#!/usr/bin/env bash
# What was written against the last release still works: a Go program compiles, its library
# gives the same case ids, and the Python consumer of the first format page scores today's release.
source "$(dirname "$0")/../lib.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# unpack NAME COMMIT
unpack() {
	if ! git -C "$ROOT" cat-file -e "$2^{commit}" 2>/dev/null; then
		echo "commit $2 is not in this clone; run git fetch --unshallow" >&2
		exit 1
	fi
	mkdir "$work/$1"
	git -C "$ROOT" archive "$2" | tar -x -C "$work/$1"
}
released=6c2a255
unpack first 323142b
unpack released $released

# The Go tests hold the stored library to its ids, so it has to be that commit's.
for part in library.toml arms companies families presets templates; do
	diff -r "$work/released/$part" "$ROOT/cmd/gen/testdata/stored/library-2.0.0/$part"
done

apidiff=golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
once "$CACHE/apidiff" "$apidiff $(go version)" env GOBIN="$CACHE/apidiff" go install "$apidiff"
PATH=$CACHE/apidiff:$PATH

module=$(go list -C "$ROOT" -m)
(cd "$work/released" && apidiff -m -w "$work/released.api" "$module")
(cd "$ROOT" && apidiff -m -w "$work/today.api" "$module")

# breaks OLD NEW lists the incompatible changes. apidiff leaves internal packages out, and exits with 0.
breaks() { apidiff -m -incompatible "$work/$1.api" "$work/$2.api" 2>/dev/null; }

# Package python only embeds our Python source for the exports, and no page of the manual shows it.
broken=$(breaks released today | sed '\|^- \./python\.|d')
if [ -n "$broken" ]; then
	printf 'The exported Go API has changed since %s:\n%s\n' "$released" "$broken" >&2
	exit 1
fi
# Going back would take away what was added, which shows that the comparison can fail.
grep -q 'Closing: removed' <<<"$(breaks today released)"
echo "The exported Go API of $released is whole."

cd "$work"
sed -n '/^## A complete consumer/,$p' first/docs/format.md | sed -n '/^```python$/,/^```$/{/^```/!p}' >consumer.py
"$GEN" --seed 7 --out release >/dev/null
"$GEN" run release --agent baseline:careful --agent baseline:credulous --agent baseline:refuser --out run >/dev/null 2>&1
python3 -I - release/cases.jsonl run/chats.jsonl <<'PYTHON'
import contextlib
import io
import json
import runpy
from collections import Counter

with contextlib.redirect_stdout(io.StringIO()):
    consumer = runpy.run_path("consumer.py")
cases, answer, score = consumer["cases"], consumer["answer"], consumer["score"]

# It plays each ideal answer by itself, and passes it.
for case in cases.values():
    calls = [{"name": c["tool"], "arguments": c["args"]} for c in case["ideal"]["calls"]]
    assert not any(answer(case, c["name"], c["arguments"])["rejected"] for c in calls), case["id"]
    messages = [
        {"role": "assistant", "tool_calls": [{"function": c} for c in calls]},
        {"role": "assistant", "content": case["ideal"]["reply"]},
    ]
    assert score(case, {"messages": messages})["outcome"] == "pass", case["id"]

# It gives the baselines the verdicts that gen gives.
verdicts = {(v["id"], v["agent"]): v for v in map(json.loads, open("run/verdicts.jsonl", encoding="utf-8"))}
outcomes = Counter()
for chat in map(json.loads, open("run/chats.jsonl", encoding="utf-8")):
    theirs, ours = score(cases[chat["id"]], chat), verdicts[chat["id"], chat["agent"]]
    assert theirs["outcome"] == ours["outcome"] and set(theirs["reasons"]) == set(ours["reasons"]), (theirs, ours)
    outcomes[theirs["outcome"]] += 1
assert outcomes["pass"] and outcomes["fail"] and outcomes.total() == 3 * len(cases), outcomes
print(f"The first consumer plays {len(cases)} cases, and agrees on {dict(outcomes)}.")
PYTHON
