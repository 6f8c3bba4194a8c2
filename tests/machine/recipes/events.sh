# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Other sampling events, terms of the trace event, and options of perf record.

# shellcheck disable=SC2016 # the checks expand these

CYCLES='-e cycles/period=10007/u'

recipe two-events "perf record $USER_TRACE -e instructions/period=7001/u -- work syscalls 1000"
recipe frequency "perf record -e cs_etm//u -e cycles:u -F 20000 -- work syscalls 2000"
recipe cpu-clock "perf record -e cs_etm//u -e cpu-clock/period=50000/u -- work syscalls 2000"
recipe callgraph "perf record -g $USER_TRACE -- work syscalls 1000"
recipe compressed "perf record -z $USER_TRACE -- work syscalls 1000"
recipe no-switch "perf record --no-switch-events $USER_TRACE -- work threads 1000"

recipe retstack "perf record -e cs_etm/retstack/u $CYCLES -- work syscalls 1000"
recipe broadcast "perf record -e cs_etm/branch_broadcast/u $CYCLES -- work syscalls 1000"
recipe dense "perf record -e cs_etm/timestamp=1/u $CYCLES -- work syscalls 1000"
recipe no-context "perf record -e cs_etm/contextid=0/u $CYCLES -- work threads 1000"
# Only some 25 samples fall in this function.
recipe filter "perf record -e cs_etm//u --filter 'filter compute @ /usr/bin/work' $CYCLES -- \
	work spin 5000" score='--whole 80'

# has_timestamps LEVEL FILE: the term is in bits 4 to 7 of the first event's config.
has_timestamps() {
	local config

	config=$("$PERF" evlist --force -v -i "$2" | sed -En '1s/.* config: (0x[0-9a-f]+).*/\1/p')
	[ $((config >> 4 & 15)) = "$1" ]
}

# Timestamps are sparse only for the PMU's samples, with no filter, strobe or clock to be fitted.
recipe timestamp-defaults "perf record $USER_TRACE -- true
	perf record -o clock.data -k 1 $USER_TRACE -- true
	perf record -o strobed.data -e cs_etm/autofdo/u $CYCLES -- true; $RESET_STROBE
	perf record -o filtered.data -e cs_etm//u --filter 'filter main @ /usr/bin/work' $CYCLES -- true
	perf record -o faults.data $USER_TRACE -e page-faults:u -- true
	perf record -o alone.data -e cs_etm//u -- true" boards='trbe etr' \
	check='for file in clock strobed filtered faults alone; do has_timestamps 1 $file.data; done' \
	trbe:check='has_timestamps 9 perf.data' etr:check='has_timestamps 1 perf.data'
