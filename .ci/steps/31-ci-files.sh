#!/usr/bin/env bash
# Lints and runs the workflow in docs/reports.md, and reads the JUnit and Markdown that gen writes.
. "$(dirname "$0")/../lib.sh"
venv ci-files "$ROOT/.ci/ci-files-requirements.txt"
pin=actionlint=1.7.12
once "$CACHE/actionlint" "$pin" \
	micromamba create --quiet --yes --prefix "$CACHE/actionlint" --channel conda-forge "$pin"
export PATH=$CACHE/actionlint/bin:$(dirname "$GEN"):$PATH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
sed -n '/^```yaml/,/^```$/{/^```/!p}' "$ROOT/docs/reports.md" >workflow.yml
actionlint workflow.yml
sed 's/runs-on/run-on/' workflow.yml >broken.yml
if actionlint broken.yml >/dev/null; then
	echo "actionlint accepts a broken workflow" >&2
	exit 1
fi
python "$ROOT/internal/report/testdata/check_ci_files.py" workflow.yml
