#!/bin/bash
# CoreSight --itrace=y and IPC: samples have the true cycles and instructions
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# check NAME ITRACE [CHECK OPTION...]
check() {
	cs_perf script "$1" --itrace="$2" -F tid,cpu,period,ip,ipc |
		cs_python check_cycles samples "$1" "${@:3}"
}

# try NAME THRESHOLD [OPTION...] PROGRAM
try() {
	cs_record "$1" --cycle-counts --cycle-threshold "$2" --path --period 0 --instructions 1e5 \
		--tick 4000 --sync-period 512 "${@:3}"
	check "$1" y1t --at-counts --period 1 --min-known 99
	check "$1" y1000t --at-counts --period 1000 --min-known 98
	check "$1" b --min-known 99
	check "$1" crA --min-known 99
	check "$1" i1i --at-counts --min-known 98
	check "$1" i100iA --min-known 98
}

try user 4 --threads 3 --signals 4 mix
try default 256 --instructions 2e5 text
try kernel 4 --trace uk --threads 3 server
try etmv4 16 --unit juno --sink shared --at-targets --trace uk text
try gaps 4 --strobe-on 700 --strobe-off 300 --overflows 10000 text

cs_use_decoder opencsd
check kernel y1t --at-counts --period 1 --min-known 99
cs_use_decoder native

# Without A, a call has no IPC unless a count is just there.
check kernel cr --at-counts --min-known 90

# A period in instructions ends at the first count that has as many.
cs_perf script user --itrace=y500i -F ip,ipc | awk -F '[(/]' '
	$2 < 500 || $2 > 600 { wrong++ } END { exit wrong || NR < 100 }' ||
	cs_fail "y500i does not give a sample for each 500 instructions"

# Each kind of sample has its own sums, whatever else is asked for.
for itrace in b y1000t; do
	cs_perf script user --itrace="$itrace" -F event,ip,ipc >alone
	cs_perf script user --itrace=by1000t -F event,ip,ipc |
		grep -F "$(awk '{ print $1; exit }' alone)" | diff -w alone -
done

# The samples' own branch stacks and call chains are those of an instruction sample there.
for itrace in y1t i1i; do
	cs_perf script default --itrace="${itrace}l4g4" -F ip,brstack |
		awk -v RS= '{ $1 = $1; print }' | sort -u >"$itrace.stacks"
done
[ -s y1t.stacks ]
cs_equal "stacks that no instruction has" "" "$(comm -23 y1t.stacks i1i.stacks)"

cs_perf inject user --itrace=y1000t --strip -o injected.data
cs_equal "injected samples" "$(cs_perf script user --itrace=y1000t -F tid,period,event,ip)" \
	"$(cs_perf script injected -F tid,period,event,ip)"

cs_record uncounted --period 0 --instructions 2e5 text
cs_perf script uncounted --itrace=y1t >samples
cs_said uncounted 'no cycle counts for --itrace=y' cycacc
cs_equal "samples" "" "$(<samples)"

# By default, cycles are among the events only if the trace has them.
for name in uncounted default; do
	cs_perf report "$name" --stdio | sed -n "s/^# Samples.*event '\(\w*\).*/\1/p" >"$name.events"
	cs_silent "$name"
done
cs_equal "events" "branches instructions" "$(xargs <uncounted.events)"
cs_equal "events" "branches instructions cycles" "$(xargs <default.events)"
