#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# [ANY_VERSION=1] get-base.sh [TREE | TARBALL | URL]
#
# Put unmodified Linux at build/base. With no argument it is Debian's source
# package, or else the kernel's own tarball of the release in patches/base.
# Nothing ever writes to build/base, or to a user's TREE.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

RELEASE=$(<"$TOP/patches/base")
SERIES=${RELEASE%.*}
PACKAGE=linux-source-$SERIES
SUITE=trixie-backports
# The first release of a series has no ".0" in its name.
OFFICIAL=linux-${RELEASE%.0}.tar.xz
MIRROR=${KERNEL_MIRROR:-https://cdn.kernel.org/pub/linux/kernel}/v${RELEASE%%.*}.x
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/perf-lastbranch

origin=${1:-}
base=$BUILD/base
new=$base.new

is_cached() {
	[ -f "$1" ] && (cd "$CACHE" && sha256sum --status -c "$1.sha256" 2>/dev/null)
}

# keep FILE CACHED: the checksum lets a later run tell a damaged copy.
keep() {
	mkdir -p "$CACHE" && mv "$1" "$2" &&
		(cd "$CACHE" && sha256sum "${2##*/}" >"$2.sha256")
}

# download URL FILE: a redirection must not lead away from https.
download() {
	"$TOP/scripts/need-packages.sh" curl ca-certificates &&
		say GET "$1" &&
		curl -fsSL --proto-redir =https -o "$2" "$1"
}

download_debian() {
	command -v apt-get >/dev/null &&
		say GET "$PACKAGE from $SUITE" &&
		"$TOP/scripts/debian/apt.sh" "$SCRATCH" deb "$SUITE" "$(dpkg --print-architecture)" \
			download "$PACKAGE" &&
		dpkg-deb --fsys-tarfile "$SCRATCH"/*.deb |
		tar -xO "./usr/src/$PACKAGE.tar.xz" >"$SCRATCH/download"
}

# https vouches for the server, and its list of checksums for the bytes. The list's
# signature is not checked.
download_official() {
	local sum

	[[ $MIRROR == https://* ]] || die "Nothing would verify $MIRROR. KERNEL_MIRROR must use https."
	download "$MIRROR/sha256sums.asc" "$SCRATCH/sums" &&
		download "$MIRROR/$OFFICIAL" "$SCRATCH/download" || return
	sum=$(sha256sum <"$SCRATCH/download")
	grep -qxF "${sum%% *}  $OFFICIAL" "$SCRATCH/sums" ||
		die "$OFFICIAL does not have the checksum in $MIRROR/sha256sums.asc."
}

download_url() {
	[ -n "${LINUX_SHA256:-}" ] || [[ $origin == https://* ]] ||
		die "Nothing would verify $origin. Use https, or give LINUX_SHA256=..."
	download "$origin" "$SCRATCH/download"
}

# fetch CACHED DOWNLOADER: sets tarball.
fetch() {
	tarball=$CACHE/$1
	is_cached "$tarball" || { "$2" && keep "$SCRATCH/download" "$tarball"; }
}

fetch_default() {
	for tarball in "$CACHE"/{"$PACKAGE.tar.xz","$OFFICIAL"}; do
		! is_cached "$tarball" || return 0
	done
	fetch "$PACKAGE.tar.xz" download_debian || fetch "$OFFICIAL" download_official ||
		die "Cannot download Debian's $PACKAGE, or $MIRROR/$OFFICIAL." \
		    "Name a Linux $SERIES tree, tarball or URL: make LINUX=..."
}

# fits TREE: sets version.
fits() {
	version=$(kernel_version "$1")
	version=${version%.*}
	[[ $version == "$SERIES" || (-n $version && -n ${ANY_VERSION:-}) ]]
}

unpack() {
	if [ -n "${LINUX_SHA256:-}" ] && ! sha256sum --status -c <<<"$LINUX_SHA256 $1"; then
		rm -f "$CACHE/${1##*/}.sha256"
		die "$1 does not have the checksum in LINUX_SHA256."
	fi
	say UNPACK "${1##*/}"
	mkdir "$new"
	XZ_OPT=-T0 tar -xf "$1" -C "$new" --strip-components=1 --no-same-owner
}

# A base that was once named stays, so that plain "make" goes on using it.
if [ -f "$base.origin" ] && [[ -z $origin || $origin == "$(<"$base.origin")" ]]; then
	! fits "$base" || exit 0
	origin=$(<"$base.origin")
fi

make_scratch
mkdir -p "$BUILD"
rm -rf "$new"

if [ -z "$origin" ]; then
	fetch_default
	unpack "$tarball"
elif [[ $origin == *://* ]]; then
	fetch "$(sha256sum <<<"$origin" | cut -c1-12)-${origin##*/}" download_url ||
		die "Cannot download $origin."
	unpack "$tarball"
elif [ -d "$origin" ]; then
	ln -s "$(realpath "$origin")" "$new"
elif [ -f "$origin" ]; then
	unpack "$origin"
else
	die "LINUX=$origin is not a tree, a tarball or a URL."
fi

fits "$new" || die "${origin:-$tarball} is not Linux $SERIES.x${version:+, but $version}."

# Only now, so that a mistyped name costs neither the base nor edits to the tree made from it.
rm -rf "$base" "$base.origin"
mv "$new" "$base"
printf '%s\n' "$origin" >"$base.origin"
