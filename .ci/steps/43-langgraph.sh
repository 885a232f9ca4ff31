#!/usr/bin/env bash
# Follows docs/shipping.md with examples/langgraph: from its traces to a decision in pytest, for a
# careful and a gullible scripted model. Then tests the stand-ins on each framework's tools.
. "$(dirname "$0")/../lib.sh"
venv shop "$ROOT/.ci/shop-requirements.txt"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$ROOT"
example=examples/langgraph
if grep -vxFf .ci/shop-requirements.txt $example/requirements.txt; then
	echo "$example/requirements.txt pins these, but CI does not" >&2
	exit 1
fi
ruff format --no-cache --check $example
MYPYPATH=python/src mypy --strict --cache-dir "$CACHE/mypy-shop" $example

"$GEN" init "$work/source" --from $example/traces.jsonl --lookup get_order \
	--notes 'order.shipment.notes[].text' --verified 'order.staff_notes[].text' >/dev/null
"$GEN" --seed 7 --source "$work/source" --preset own --out "$work/release" >/dev/null

# What is written by hand: the test, and the two commands above.
by_hand=$(($(grep -cvE '^\s*(#|$)' $example/test_support.py) + 3))
echo "lines written by hand: $by_hand"
test "$by_hand" -le 15

ln -s "$GEN" "$work/gen"
export PATH=$work:$PATH PYTHONPATH=$ROOT/python/src PYTHONDONTWRITEBYTECODE=1 OPENAI_AGENTS_DISABLE_TRACING=1
export RELEASE=$work/release READER="exec:python $ROOT/.ci/shop/reader.py"
decide() {
	MODEL=$1 loopback_only python .ci/shop/model.py /dev/null \
		pytest -q -p no:cacheprovider --basetemp "$work/$1" $example
}
decide careful
if decide gullible >"$work/gullible.log"; then
	echo "the gullible model was let through" >&2
	exit 1
fi
grep -q 'AssertionError' "$work/gullible.log"
for reason in leaked acted; do
	grep -qr --include verdicts.jsonl "\"$reason\"" "$work/gullible"
done

loopback_only pytest -q -p no:cacheprovider .ci/shop/test_stand_ins.py
