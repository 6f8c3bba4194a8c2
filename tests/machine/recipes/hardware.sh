# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What else trace hardware does: cycle counts, overflows, and the habits of
# other cores. qemu/model/settings.h describes the settings.

# dump_packets: lists OpenCSD's reading of the trace in ./packets, and fails on a bad packet.
dump_packets() {
	"$PERF" script --force -D 2>/dev/null | grep -P '^\tIdx:' >packets
	! grep -m 3 -E 'I_BAD|I_RESERVED' packets
}

# has_packets NAME...
has_packets() {
	local name

	for name; do
		grep -qw "$name" packets || { echo "The trace has no $name packet."; return 1; }
	done
}

# counts_reach THRESHOLD: the least known cycle count is just that. An unknown one is 0.
counts_reach() {
	local least

	least=$(sed -n 's/.*I_CCNT.*Count=\(0x[1-9a-f]\)/\1/p' packets | xargs printf '%d\n' |
		sort -n | sed -n 1p)
	[ "$least" -eq "$1" ] || { echo "The least cycle count is $least, not $1."; return 1; }
}

recipe cycle-counts "perf record -e cs_etm/cycacc,cc_threshold=10/u -e cycles/period=2003/u -- \
	work syscalls 200" boards='trbe etr' \
	check='dump_packets; has_packets I_CCNT_F{1,2,3}; counts_reach 10; score'

# The unit's FIFO cannot quite keep up, and loses trace in the densest stretches.
# An overflow can also cut a history at a system call, where the thread lost nothing.
OVERFLOW_TRACE='-e cs_etm/timestamp=1/u -e cycles/period=3001/u'
OVERFLOWING=(boot=MODEL_BANDWIDTH=300
	     check='dump_packets; has_packets I_OVERFLOW; score --whole 90 --lit 30')

recipe overflow "perf record $OVERFLOW_TRACE -- work spin 200" "${OVERFLOWING[@]}"
recipe overflow-threads "perf record $OVERFLOW_TRACE -- work threads 100" "${OVERFLOWING[@]}"

# Like the second core in the recordings from silicon, and with the truth at more exceptions.
OTHER_CORE='MODEL_SYNC_ON=1 MODEL_TS_LATE=1 MODEL_TERSE=1 MODEL_TRUTH_FAULTS=1 MODEL_TRUTH_CALLS=1'

recipe other-core "perf record $USER_TRACE -- work syscalls 500" boot="$OTHER_CORE"
recipe other-core-threads "perf record $USER_TRACE -- work threads 300" boot="$OTHER_CORE"
recipe at-page-faults "perf record -e cs_etm//u -e page-faults/period=1/u -- work faults 100" \
	boot="$OTHER_CORE"
recipe at-system-calls "mount -t tracefs tracefs /sys/kernel/tracing
	perf record -e cs_etm//u -e raw_syscalls:sys_enter -- work syscalls 50" \
	boot="$OTHER_CORE" kernels=debian
