#!/bin/bash
# CoreSight worker threads: any number gives the same output
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

use_threads() {
	printf '[cs-etm]\n\tthreads = %s\n' "$1" >"$PERF_CONFIG"
}

# everything NAME: all that each kind of reader prints, with its messages.
everything() {
	local itrace

	for itrace in L L4G4 i20011il16e; do
		cs_perf script "$1" --itrace="$itrace" --ns -F tid,cpu,time,ip,brstack
		cat "$1.err"
	done
	rm -rf profiles
	perf data convert -i "$1.data" --symfs symfs --to-bolt profiles 2>&1
	grep -r '' profiles | sort
}

# compare NAME OPTION...: the trace is long enough to be read in several pieces.
compare() {
	local threads

	cs_record "$@" --trace-bytes 2e6 --period 20011 --tick 1e5 --round 3e6 text mix
	for threads in 1 2 7; do
		use_threads "$threads"
		everything "$1" >"$threads"
		diff 1 "$threads" >differences ||
			cs_fail "$1 with $threads threads: $(head -c 2000 differences)"
	done
}

compare raw --threads 2 --forks 1 --exec mix
cs_check_stacks raw
compare shared --unit juno --sink shared --cpus 3 --threads 2 --truncate 3
compare kernel --trace uk --event uk --sink formatted
cs_check_stacks kernel
compare unproven --build-ids none --lost-records 2e6

# Only the main thread may find that code is missing, and say so.
rm symfs/lib/libc.so.6
compare missing --unreadable libc
cs_said missing 'libc\.so'

for threads in 0 -1 two; do
	use_threads "$threads"
	cs_refused script raw --itrace=L
	cs_said raw "cs-etm.threads must be a number from 1 up, not '$threads'"
done
