#!/bin/bash
# CoreSight bad input: lack of memory
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need nm addr2line
# CS_PERF names the binary, if the perf in PATH is a script that starts it.
perf=${CS_PERF:-$(command -v perf)}
nm -n "$perf" >symbols 2>/dev/null || cs_skip "perf is not a program of this machine"
! grep -q __asan_init symbols || cs_skip "AddressSanitizer has its own allocator"
cc -O0 -shared -fPIC -o fail_alloc.so "$CS_DIR/lib/fail_alloc.c" -Wl,--no-undefined ||
	cs_skip "the C library's allocator cannot be wrapped"

# The objects of the engine and the decoder are linked side by side.
awk '$2 == "T" && $3 ~ /^(etm_unframer|cs_engine)__/ { print $1 }' symbols >ours
[ -s ours ] || cs_skip "perf has no symbols"
FAIL_FROM=$(head -n 1 ours) FAIL_TO=$(tail -n 1 ours)
export FAIL_FROM FAIL_TO

# starve NAME OPTION...: whichever allocation fails, perf says so or does without it.
starve() {
	local script=("$perf" script -i "$1.data" --symfs symfs "${@:2}") site status faults=0

	"${script[@]}" >expected 2>expected.err
	for ((site = 1; ; site++)); do
		rm -f failed
		status=0
		FAIL_SITE=$site LD_PRELOAD=$PWD/fail_alloc.so "${script[@]}" >found 2>found.err ||
			status=$?
		[ -e failed ] || break

		if ((status == 0)); then
			cmp -s expected found && cmp -s expected.err found.err && continue
			# Code that cannot be loaded costs only its own branches.
			grep -q 'cannot be read: .*memory' found.err && continue
		elif ((status <= 128 || status > 128 + 31)) && grep -qi 'memory' found.err &&
			! grep -qi 'damaged\|missing' found.err; then
			# What came before the failure is right.
			cmp -s -n "$(stat -c %s found)" expected found && continue
		fi
		echo "Exit status $status: $(<found.err)"
		addr2line -fipse "$perf" <failed
		faults=$((faults + 1))
	done
	echo "$1: allocations failed in $((site - 1)) places"
	((site > 20)) || cs_fail "too few allocations were seen"
	cs_equal "failures that were mishandled" 0 "$faults"
}

cs_record raw --threads 2 --period 2003 --instructions 3e4 mix
starve raw --itrace=L8G8 -F tid,ip,brstack

cs_record framed --unit juno --sink shared --physical-time --trace uk --event uk --forks 1 \
	--period 1009 --instructions 2e4 mix
cs_use_decoder opencsd
starve framed --itrace=i500il4g4L4 -F tid,ip,brstack
