# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What every script of the project shares. Source it first.

set -euo pipefail

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # used by the scripts that source this file
BUILD=${BUILD:-$TOP/build}

# No test or benchmark may ask the user's servers for files.
unset DEBUGINFOD_URLS

say() {
	printf '  %-8s%s\n' "$1" "$2"
}

die() {
	printf '%s\n' "$@" >&2
	exit 1
}

# Sets SCRATCH to a folder that goes away with the script.
make_scratch() {
	SCRATCH=$(mktemp -d)
	trap 'rm -rf "$SCRATCH"' EXIT
}

# kernel_version TREE: prints a version like 7.3.11, and nothing for other folders.
kernel_version() {
	[[ -d $1/tools/perf && -f $1/Makefile ]] || return 0
	awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) =/ { printf "%s%s", n++ ? "." : "", $3 }' "$1/Makefile"
}
