# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the scripts of the emulated machine share. docs/machine.md describes the settings.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

MACHINE=$TOP/tests/machine
MACHINE_CACHE=$(realpath -m "${MACHINE_CACHE:-$BUILD/machine/cache}")
GUEST_PERF=$(realpath -m "${GUEST_PERF:-$BUILD/arm64-perf}")
KERNEL=${KERNEL:-debian}
BOARDS=(trbe etr)

# depmod is there, and an ordinary user's PATH is not.
PATH=$PATH:/usr/sbin:/sbin

[[ " ${BOARDS[*]} " == *" ${BOARD:-trbe} "* ]] || die "BOARD must be one of: ${BOARDS[*]}."

# entries FILE: the lines of a list, without its comments.
entries() {
	sed '/^#/d; /^$/d' "$MACHINE/$1"
}

# claim_folder FOLDER: empties it, but only if an earlier run made it.
claim_folder() {
	[[ -e $1/.machine || -z $(ls -A "$1" 2>/dev/null) ]] ||
		die "$1 holds files that the machine did not write. Name another folder with OUT=..."
	rm -rf "$1"
	mkdir -p "$1"
	touch "$1/.machine"
}
