#!/usr/bin/env bash
# Unpacks a binary Kokkos from Debian unstable into a per-user folder, and prints its prefix. Needs no root, and
# changes nothing else on the system. The folder is $BLOCKFOLD_DEPENDENCIES, or blockfold/ in the user's cache.
#
#   unpack-kokkos.sh newest    Kokkos 5 with OpenMP
#   unpack-kokkos.sh oldest    Trilinos's Kokkos and Kokkos Kernels 4.5, Serial
set -euo pipefail

fail() {
  echo "unpack-kokkos.sh: $*" >&2
  exit 1
}

flavour=${1:-}
case $flavour in
  newest) packages=(libkokkos-dev) ;;
  oldest) packages=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev) ;;
  *) fail "expected 'newest' or 'oldest', not '$flavour'" ;;
esac

root=${BLOCKFOLD_DEPENDENCIES:-${XDG_CACHE_HOME:-$HOME/.cache}/blockfold}
home=$root/kokkos-$flavour${DEBIAN_ARCHITECTURE:+-$DEBIAN_ARCHITECTURE}
prefix=$home/usr
# A complete folder needs no lock, so it may belong to another user.
if [[ ! -e $home/complete ]]; then
  mkdir -p "$root"
  exec 9>"$root/lock"
  flock 9
fi
if [[ -e $home/complete ]]; then
  echo "$prefix"
  exit 0
fi

echo "Unpacking Debian's ${packages[*]} into $home" >&2
# shellcheck source=cmake/debian-unstable.sh
. "$(dirname "$0")/debian-unstable.sh"
rm -rf "$home"

# The run-time packages carry a version in their names, so they are found through the -dev packages.
mapfile -t needed < <(apt-cache "${apt[@]}" show "${packages[@]/%//sid}" | sed -n 's/^Depends: //p' |
  grep -oE '[a-z0-9.+-]*(kokkos|trilinos)[a-z0-9.+-]*' | sort -u)
unpack sid "$home" "${packages[@]}" "${needed[@]}"

config=$(find "$prefix" -name KokkosConfig.cmake)
[[ -f $config ]] || fail "${packages[0]} holds no KokkosConfig.cmake"
libraries=${config%/cmake/Kokkos/KokkosConfig.cmake}

# The packages name absolute include folders, and libkokkos-dev 5.2.2-2 two archives that it does not ship.
find "$libraries/cmake" -name 'Kokkos*Targets.cmake' -exec sed -i -E "s#([\";])/usr/include#\1$prefix/include#g" {} +
for archive in libkokkosalgorithms.a libkokkossimd.a; do
  [[ -e $libraries/$archive ]] || printf '!<arch>\n' >"$libraries/$archive"
done

# These libraries need glibc 2.38 and libstdc++ 13. On an older system, programs run on an unpacked newer run time.
# The options go on Kokkos's own target, so that everything that links it inherits them.
if dpkg --compare-versions "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)" lt 2.38; then
  unpack trixie "$home/runtime" libc6 libstdc++6 libgomp1 libgcc-s1
  loader=$(find "$home/runtime" -type f -name 'ld-linux*.so*')
  cat >>"$config" <<CMAKE

set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
  "LINKER:--allow-shlib-undefined,--dynamic-linker=$loader,--disable-new-dtags,-rpath,${loader%/*},-rpath,$libraries")
CMAKE
fi

touch "$home/complete"
echo "$prefix"
