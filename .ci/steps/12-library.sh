#!/usr/bin/env bash
# Every built-in family keeps the invariants in every template, in every language.
source "$(dirname "$0")/../lib.sh"

"$GEN" check

for locale in de-DE fr-FR; do
	"$GEN" check --locale $locale
done
