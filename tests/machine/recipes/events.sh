# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Other sampling events, terms of the trace event, and options of perf record.

CYCLES='-e cycles/period=10007/u'

recipe two-events "perf record $USER_TRACE -e instructions/period=7001/u -- work syscalls 1000"
recipe frequency "perf record -e cs_etm//u -e cycles:u -F 20000 -- work syscalls 2000"
recipe cpu-clock "perf record -e cs_etm//u -e cpu-clock/period=50000/u -- work syscalls 2000"
recipe callgraph "perf record -g $USER_TRACE -- work syscalls 1000"
recipe compressed "perf record -z $USER_TRACE -- work syscalls 1000"
recipe no-switch "perf record --no-switch-events $USER_TRACE -- work threads 1000"

recipe retstack "perf record -e cs_etm/retstack/u $CYCLES -- work syscalls 1000"
recipe broadcast "perf record -e cs_etm/branch_broadcast/u $CYCLES -- work syscalls 1000"
recipe sparse "perf record -e cs_etm/timestamp=15/u $CYCLES -- work syscalls 1000"
recipe no-context "perf record -e cs_etm/contextid=0/u $CYCLES -- work threads 1000"
recipe filter "perf record -e cs_etm//u --filter 'filter compute @ /usr/bin/work' $CYCLES -- \
	work spin 1000"
