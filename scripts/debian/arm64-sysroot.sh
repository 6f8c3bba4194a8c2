#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# arm64-sysroot.sh SYSROOT PACKAGE...
#
# Unpack Debian's arm64 build of each PACKAGE, and what it depends on, into
# SYSROOT. Installing them through multiarch instead could replace or remove
# the machine's own libraries, and would need root.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

sysroot=$1
shift

[ "$(cat "$sysroot/packages" 2>/dev/null)" != "$*" ] || exit 0
[ -e /etc/debian_version ] || die "The cross build takes its libraries from Debian's apt."

make_scratch
say SYSROOT "$*"
"$TOP/scripts/debian/apt.sh" "$SCRATCH" deb host arm64 install "$@" ||
	die "Cannot download the arm64 packages."

rm -rf "$sysroot"
mkdir -p "$sysroot/usr/lib"
ln -s usr/lib "$sysroot/lib"
for deb in "$SCRATCH"/*.deb; do
	dpkg-deb --fsys-tarfile "$deb" | tar -C "$sysroot" -x --keep-directory-symlink
done

# An absolute link would lead out to the machine's own files.
find "$sysroot/usr/lib" -lname '/*' | while read -r link; do
	ln -sfnr "$sysroot$(readlink "$link")" "$link"
done
echo "$*" >"$sysroot/packages"
