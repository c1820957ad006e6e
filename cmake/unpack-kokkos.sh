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
home=$root/kokkos-$flavour
prefix=$home/usr
mkdir -p "$root"
exec 9>"$root/lock"
flock 9
if [[ -e $home/complete ]]; then
  echo "$prefix"
  exit 0
fi

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
if ! command -v apt-get >/dev/null || [[ ! -e $keyring ]]; then
  fail "this is not a Debian system"
fi
# shellcheck disable=SC2016  # $(REPO_URI) is apt's placeholder, not the shell's.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [[ -z $mirror ]]; then
  # apt has no package lists yet, so go by the names of the configured releases.
  # shellcheck disable=SC2016,SC1091
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(. /etc/os-release && echo "${VERSION_CODENAME:-}")" | sed -n 1p)
fi
[[ -n $mirror ]] || fail "apt is not configured with a Debian mirror"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/debs"
printf 'deb [signed-by=%s] %s %s main\n' "$keyring" "$mirror" sid "$keyring" "$mirror" trixie >"$work/sources.list"
apt=(-qq "-oDir::Etc::sourcelist=$work/sources.list" -oDir::Etc::sourceparts=/dev/null
  "-oDir::State::Lists=$work/lists" -oDir::State::status=/dev/null "-oDir::Cache=$work/cache"
  "-oAPT::Sandbox::User=$(id -un)" -oAcquire::Retries=3)

# unpack RELEASE DESTINATION PACKAGE...
unpack() {
  local release=$1 destination=$2 archive
  shift 2
  (cd "$work/debs" && apt-get "${apt[@]}" download "${@/%//$release}") >&2 || fail "could not download $*"
  mkdir -p "$destination"
  for archive in "$work"/debs/*.deb; do
    dpkg -x "$archive" "$destination"
    rm "$archive"
  done
}

echo "Unpacking Debian's ${packages[*]} into $home" >&2
apt-get "${apt[@]}" update >&2 || fail "could not read the package lists of Debian unstable"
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
