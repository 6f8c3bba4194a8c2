# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Following docs/pgo.md on this machine, and checking the profiles. The page is
# written for an Arm machine, so the caller supplies a function "perf" too.

PATH=/usr/lib/llvm-19/bin:$PATH
APP_FLAGS=()
COUNTS_FLAGS=()
PROFILED=app

clang() {
	command clang --target=aarch64-linux-gnu "${APP_FLAGS[@]}" "$@"
}

gcc-11() {
	aarch64-linux-gnu-gcc-11 "${APP_FLAGS[@]}" "$@"
}

# commands_under HEADING
commands_under() {
	awk -v heading="$1" '/^#+ / { sub(/^#+ /, ""); here = $0 == heading }
		/^```/ { code = /sh$/; next }
		here && code' "$TOP/docs/pgo.md" | grep . ||
		die "docs/pgo.md has no commands under \"$1\"."
}

# counts KIND PROFILE: the profile is of the file PROFILED.
counts() {
	local base

	base=$(perf script --no-itrace --show-mmap-events -F pid |
		sed -n 's,.*MMAP2.*\[\(0x[0-9a-f]*\)(.*/'"$PROFILED"'$,\1,p')
	PYTHONPATH=$TOP/tools/perf/tests/shell/coresight/lib python3 -B \
		"$TOP/tests/consumers/counts.py" "${COUNTS_FLAGS[@]}" "$1" "$2" "$PROFILED" perf "${base:-0}"
}

# check_sample_profile flat|context [PROFILE]: the counts are taken from that, if not from app.prof.
check_sample_profile() {
	llvm-profdata merge --sample --text "${2:-app.prof}" -o app.prof.txt
	counts "$1" app.prof.txt
	# clang accepts a profile that matches nothing, so look for its effect.
	clang -O2 -g -fdebug-info-for-profiling -fprofile-sample-use=app.prof -S -emit-llvm app.c
	grep -E '"branch_weights", i32 [0-9]{3,}' app.ll
}

# check_bolt [MISMATCHES]
check_bolt() {
	grep -F "traces mismatching disassembled function contents: ${1:-0} " log
	grep -E 'reordering modified layout of [1-9]' log
	counts bolt app.fdata
}
