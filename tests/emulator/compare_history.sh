#!/usr/bin/env bash
# Checks that two builds of an app write the same history.
#
#   compare_history.sh PROGRAM OTHER_PROGRAM ARGUMENT...
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" "${@:3}" --set "output.directory=$work/first" | sed -n 1p
"$2" "${@:3}" --set "output.directory=$work/second" | sed -n 1p
diff "$work/first/history.csv" "$work/second/history.csv"
lines=$(wc -l <"$work/first/history.csv")
echo "both wrote the same $lines lines"
((lines > 2))
