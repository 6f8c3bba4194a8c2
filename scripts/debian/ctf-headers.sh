#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# ctf-headers.sh FOLDER
#
# Debian 12's libbabeltrace2-dev has the CTF writer's library but not its headers.
# There, put them in FOLDER, from Debian 13's package, which has the same interface.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

HEADERS=babeltrace2-ctf-writer

[[ ! -d /usr/include/$HEADERS && ! -d $1/$HEADERS ]] || exit 0
grep -qsx VERSION_CODENAME=bookworm /etc/os-release || exit 0

make_scratch
say GET "the headers of $HEADERS"
if "$TOP/scripts/debian/apt.sh" "$SCRATCH" deb trixie "$(dpkg --print-architecture)" \
		download libbabeltrace2-dev; then
	dpkg-deb --extract "$SCRATCH"/*.deb "$SCRATCH/files"
	mkdir -p "$1"
	mv "$SCRATCH/files/usr/include/$HEADERS" "$1"
else
	echo "Cannot download them, so this perf will not have 'perf data convert --to-ctf'." >&2
fi
