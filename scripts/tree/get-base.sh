#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# get-base.sh [TREE | TARBALL | URL]
#
# Put unmodified Linux 7.3.x at build/base. With no argument it is Debian's
# source package. Nothing ever writes to build/base, or to a user's TREE.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

SERIES=7.3
PACKAGE=linux-source-$SERIES
SUITE=trixie-backports
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/perf-lastbranch

origin=${1:-}
base=$BUILD/base
new=$base.new

is_cached() {
	[ -f "$1" ] && (cd "$CACHE" && sha256sum --status -c "$1.sha256" 2>/dev/null)
}

# keep FILE CACHED: the checksum lets a later run tell a damaged copy.
keep() {
	mkdir -p "$CACHE"
	mv "$1" "$2"
	(cd "$CACHE" && sha256sum "${2##*/}" >"$2.sha256")
}

download_debian() {
	[ -e /etc/debian_version ] ||
		die "This is not Debian. Name a Linux $SERIES tree, tarball or URL: make LINUX=..."
	say GET "$PACKAGE from $SUITE"
	"$TOP/scripts/debian/apt.sh" "$SCRATCH" deb "$SUITE" "$(dpkg --print-architecture)" \
		download "$PACKAGE" ||
		die "Cannot download $PACKAGE. Name a Linux $SERIES tree, tarball or URL: make LINUX=..."
	dpkg-deb --fsys-tarfile "$SCRATCH"/*.deb |
		tar -xO "./usr/src/$PACKAGE.tar.xz" >"$SCRATCH/download"
}

download_url() {
	[ -n "${LINUX_SHA256:-}" ] || [[ $origin == https://* ]] ||
		die "Nothing would verify $origin. Use https, or give LINUX_SHA256=..."
	"$TOP/scripts/need-packages.sh" curl ca-certificates
	say GET "$origin"
	curl -fsSL -o "$SCRATCH/download" "$origin" || die "Cannot download $origin."
}

# fetch CACHED DOWNLOADER: sets tarball.
fetch() {
	tarball=$CACHE/$1
	is_cached "$tarball" && return
	"$2"
	keep "$SCRATCH/download" "$tarball"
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
	exit 0
fi

make_scratch
mkdir -p "$BUILD"
rm -rf "$new"

if [ -z "$origin" ]; then
	fetch "$PACKAGE.tar.xz" download_debian
	unpack "$tarball"
elif [[ $origin == *://* ]]; then
	fetch "$(sha256sum <<<"$origin" | cut -c1-12)-${origin##*/}" download_url
	unpack "$tarball"
elif [ -d "$origin" ]; then
	ln -s "$(realpath "$origin")" "$new"
elif [ -f "$origin" ]; then
	unpack "$origin"
else
	die "LINUX=$origin is not a tree, a tarball or a URL."
fi

version=$(kernel_version "$new")
version=${version%.*}
[ "$version" = "$SERIES" ] ||
	die "${origin:-$PACKAGE} is not Linux $SERIES.x${version:+, but $version}."

# Only now, so that a mistyped name costs neither the base nor edits to the tree made from it.
rm -rf "$base" "$base.origin"
mv "$new" "$base"
printf '%s\n' "$origin" >"$base.origin"
