#!/usr/bin/env bash
# Installs the Debian packages of the named groups that are missing. Where it cannot, it says which they are and
# succeeds: they may have come from elsewhere, and CMake reports what it really lacks. It does nothing if
# $BLOCKFOLD_INSTALL_PACKAGES is "no".
#
#   install-packages.sh [apps] [tests] [bench] [gpu] [ci] [aarch64]
set -euo pipefail

packages=(g++ make ninja-build cmake libhwy-dev)
for group in "$@"; do
  case $group in
    apps) packages+=(libtomlplusplus-dev libcli11-dev libfmt-dev nlohmann-json3-dev libhdf5-openmpi-dev zlib1g-dev liblzf-dev libnetcdf-dev libopenmpi-dev openmpi-bin) ;;
    tests) packages+=(libgtest-dev libgmock-dev libgmp-dev libmpfr-dev python3-h5py python3-matplotlib python3-netcdf4 python3-pytest) ;;
    bench) packages+=(libbenchmark-dev libeigen3-dev libopenblas-dev) ;;
    gpu) packages+=(libtomlplusplus-dev libcli11-dev libfmt-dev libgtest-dev libgmock-dev libmpfr-dev libbenchmark-dev) ;;
    ci) packages+=(git ccache clang-22 libclang-rt-22-dev lld-22 clang-tools-22 clang-format-22 clang-tidy-22 libomp-22-dev shellcheck python3-venv) ;;
    aarch64) packages+=(g++-aarch64-linux-gnu qemu-user) ;;
    *)
      echo "install-packages.sh: unknown group '$group'" >&2
      exit 2
      ;;
  esac
done

[[ ${BLOCKFOLD_INSTALL_PACKAGES:-} != no ]] || exit 0

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
if command -v apt-get >/dev/null && command -v "${as_root[0]}" >/dev/null; then
  echo "Installing ${missing[*]}"
  # One call, so that a user whom sudo refuses is asked only once. One unreachable third-party source fails the update,
  # yet leaves Debian's lists usable.
  "${as_root[@]}" sh -c 'apt-get update -qq; apt-get install -y -qq --no-install-recommends "$@"' sh "${missing[@]}" && exit 0
fi
echo "Could not install these Debian packages; going on with what this system has: ${missing[*]}" >&2
echo "If you have them from elsewhere, set BLOCKFOLD_INSTALL_PACKAGES=no to skip this step." >&2
