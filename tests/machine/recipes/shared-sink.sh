# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The ETR that the CPUs of the second board share. dump_packets is in hardware.sh.

# each_call_once ROUNDS: in each round, two processes made the same two system calls.
each_call_once() {
	local counts

	# A system call is known by its return address, which is in the packet after the exception.
	counts=$(awk '{ id = $2 } after[id] { sub(/.*Addr=/, ""); print substr($1, 1, 18) }
		      { after[id] = /I_EXCEPT .* Call;/ }' packets |
		sort | uniq -c | sort -nr | awk 'NR <= 2 { print $1 }' | xargs)
	echo "The trace has $counts of the $((2 * $1)) calls of each kind."
	[ "$counts" = "$((2 * $1)) $((2 * $1))" ]
}

# One process leaves the sink just as the other joins it, again and again.
recipe sink-handover "perf record -e cs_etm/timestamp=15/u -- work pingpong 500" \
	boards=etr kernels=tree check='dump_packets; each_call_once 500'

# Both leave it together.
recipe sink-exodus "perf record -e cs_etm/timestamp=15/u -- lockstep 500" \
	boards=etr kernels=tree check='dump_packets; each_call_once 500'
