# shellcheck shell=bash
# To be sourced. Reads the package lists of Debian unstable, trixie and bookworm into a temporary folder, and defines
# `unpack`, and `apt` as the options that lead apt to those lists. Needs no root. The caller defines `fail`.
# $DEBIAN_ARCHITECTURE chooses another machine's packages.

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
for release in sid trixie bookworm; do
  echo "deb [signed-by=$keyring] $mirror $release main"
done >"$work/sources.list"
# With root as its sandbox user, apt stays whoever it is, and so can write to the temporary folder.
apt=(-qq "-oDir::Etc::sourcelist=$work/sources.list" -oDir::Etc::sourceparts=/dev/null
  "-oDir::State::Lists=$work/lists" -oDir::State::status=/dev/null "-oDir::Cache=$work/cache"
  -oAPT::Sandbox::User=root -oAcquire::Retries=3)
if [[ -n ${DEBIAN_ARCHITECTURE:-} ]]; then apt+=(-oAPT::Architecture{,s}"=$DEBIAN_ARCHITECTURE"); fi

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

apt-get "${apt[@]}" update >&2 || fail "could not read the package lists of Debian unstable"
