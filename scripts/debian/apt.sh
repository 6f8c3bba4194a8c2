#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# apt.sh FOLDER deb|deb-src SUITE ARCH COMMAND [ARGUMENT...]
#
# Fetch from any suite and architecture of the machine's Debian mirror into
# FOLDER. apt checks signatures and hashes as ever, but its state is kept in
# FOLDER/apt, so this needs no root and changes nothing on the machine.
# The SUITE "host" stands for the machine's own sources. COMMAND is one of:
#
#   download PACKAGE...   those packages
#   install PACKAGE...    those packages and all that they depend on
#   source PACKAGE...     their source packages, not unpacked
#   cache ARGUMENT...     run apt-cache

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

[ $# -ge 6 ] || die "Usage: $0 FOLDER deb|deb-src SUITE ARCH COMMAND ARGUMENT..."
folder=$(realpath -m "$1") type=$2 suite=$3 arch=$4 command=$5
shift 5
state=$folder/apt

mkdir -p "$state/lists/partial" "$folder/partial"
touch "$state/status"
options=(-o APT::Architecture="$arch" -o APT::Architectures="$arch"
	 -o Dir::State="$state" -o Dir::State::status="$state/status"
	 -o Dir::Cache="$state" -o Dir::Cache::archives="$folder"
	 -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true)

if [ "$suite" = host ]; then
	# One unreachable third-party source must not stop the download.
	apt-get -qq "${options[@]}" update || true
else
	# shellcheck disable=SC2016 # apt expands these
	mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk '$1 ~ /^(bookworm|trixie|stable|oldstable)$/ && !n++ { print $2 }')
	[ -n "$mirror" ] || die "apt has no Debian mirror."
	"$TOP/scripts/need-packages.sh" debian-archive-keyring >&2
	echo "$type [signed-by=$KEYRING] $mirror $suite main" >"$state/sources.list"
	options+=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
	apt-get -qq "${options[@]}" update --error-on=any
fi

cd "$folder"
case $command in
download) apt-get -qq "${options[@]}" download "$@" ;;
install) apt-get -qq "${options[@]}" install --download-only --no-install-recommends "$@" ;;
source) apt-get -qq "${options[@]}" source --download-only "$@" ;;
cache) apt-cache "${options[@]}" "$@" ;;
*) die "$command is not one of download, install, source and cache." ;;
esac
