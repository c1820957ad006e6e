#!/usr/bin/env bash
# The compiler launcher of the emulator preset. A file of a target that links Kokkos goes to nvcc, which leaves its
# kernels in the object as the text of their PTX. Any other command runs as it is.
#
#   compile.sh [LAUNCHER] COMPILER ARGUMENT...
set -euo pipefail

[[ " $* " == *" -DKOKKOS_DEPENDENCE "* ]] || exec "$@"

while [[ $1 != -* ]]; do shift; done
arguments=()
while (($# > 0)); do
  case $1 in
    # gpu-compiler has its own copy of Kokkos's headers, and its own choice of standard and warnings.
    -isystem) [[ $2 == */include/kokkos ]] || arguments+=("$1" "$2") && shift ;;
    -std=* | -W*) ;;
    # The host's code takes far longer to optimise than to run. The kernels are optimised in any case.
    -O[0-3]) ;;
    -f* | -pthread) arguments+=(-Xcompiler "$1") ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
NVCC_ARCH=compute_90 exec bash "$(dirname "$0")/../../.ci/gpu-compiler" cuda --no-compress "${arguments[@]}"
