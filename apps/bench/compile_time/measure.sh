#!/usr/bin/env bash
# Compiles the two files beside this one in turn, five times each, and prints the ratio of the median times.
#
#   measure.sh COMPILER FLAG...
set -euo pipefail
cd "$(dirname "$0")"

declare -A times median
for _ in 1 2 3 4 5; do
  for name in blockfold kokkos; do
    start=$(date +%s%N)
    "$@" -c "with_$name.cpp" -o /dev/null
    times[$name]+="$((($(date +%s%N) - start) / 1000000))"$'\n'
  done
done
for name in blockfold kokkos; do
  median[$name]=$(printf '%s' "${times[$name]}" | sort -n | sed -n 3p)
done
awk -v ours="${median[blockfold]}" -v theirs="${median[kokkos]}" \
  'BEGIN { printf "ten calls compile in %d ms with blockfold and %d ms with Kokkos: %.2f times\n", ours, theirs, ours / theirs }'
