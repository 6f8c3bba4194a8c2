# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Which threads and CPUs are traced, and when.

recipe thread-migrate "perf record --per-thread $USER_TRACE -- work migrate 1000"
recipe one-cpu "perf record -C 0 $DENSE_USER_TRACE -- work migrate 1000"
recipe other-cpu "perf record -C 0 $DENSE_USER_TRACE -- taskset 2 work migrate 200"
recipe attach "work server & sleep 0.005; perf record $USER_TRACE -p \$! -- sleep 0.02"
recipe wide-dense "perf record -a -e cs_etm//u -e cycles/period=503/u -- work pool 500"
# In a container, only switch records name the threads, and after a loss they may not fit the trace.
recipe container-wide "perf record -a -m,64K $USER_TRACE -- unshare -pf work threads 1000" \
	"${LOSS[@]}" score='--whole 85' may_say='thread is not known'

# Either timeout or perf, after the last range, ends the workload with a signal.
TOGGLED="$DENSE_USER_TRACE -D 1-3,5-7,9-11,13-15,17-19,21-23,25-27,29-31"
recipe toggled "perf record $TOGGLED -- timeout 0.04 work server || true" may_say=Terminated
recipe toggled-wide "perf record -a $TOGGLED -- timeout 0.04 work server || true" may_say=Terminated
