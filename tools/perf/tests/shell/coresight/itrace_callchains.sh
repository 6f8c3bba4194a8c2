#!/bin/bash
# CoreSight --itrace=G: call chains
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

try() {
	cs_record "$1" --instructions 1e6 "${@:2}"
	cs_check_chains "$1"
}

# A thread's callers outlive interrupts, context switches and migration.
try trbe --threads 3 --tick 3000 mix
cs_check_chains trbe --some zero-ip
try etr --unit juno --threads 3 text
try shared --unit vhe --sink shared --cpus 4 --threads 5 mix
try return-stack --return-stack --threads 3 mix
try per-thread --mode per-thread mix
try kernel --mode system-wide --trace uk --event uk --tick 2000 --threads 2 mix
try user-event --trace uk --threads 2 mix

# After a gap there are only the calls seen since.
try pause --period 2003 --resume-period 4513 --threads 3 mix
cs_said pause 'call chains lack their outer frames: [0-9]+ follow a pause or another gap'
try overflows --overflows 20000 mix
cs_said overflows 'follow a pause or another gap'
try exec --signals 10 --forks 1 --exec text mix
cs_silent exec

# An exec is no signal, even if the trace's times put it before the record of the exec.
cs_record early --instructions 2e5 --period 2003 --timestamp 15 --clock-offset -3000 \
	--exec server server
cs_chains early --itrace=G64T | cs_python check chains early --min-full 0

# The summary counts the chains that a wake-up cut. With a larger buffer there is none.
try wake-ups --aux-size 65536 mix
whole=$(cs_check_chains wake-ups | grep -oP '\d+(?= whole)')
placed=$(grep -oP '\d+(?= call chains lack)' wake-ups.err)
cs_said wake-ups " $((placed - whole)) of $placed call chains" \
	" $((placed - whole)) follow lost trace" '-m,SIZE'
try roomy --aux-size 1048576 mix
cs_check_chains roomy --min-whole 100
cs_silent roomy

cs_chains trbe --itrace=G4 | cs_python check chains trbe --depth 4
cs_chains trbe --itrace=G64L | cs_python check chains trbe
cs_stacks trbe --itrace=G64L | cs_python check stacks trbe

cs_perf report trbe --itrace=G --stdio --quiet --no-children --sort symbol \
	-g folded,0,caller,function,count >folded
grep -q 'main;work_with;interpret;next_value$' folded || cs_fail "report has no call chains"

# A recorded chain stays: these reach back past gaps that the trace cannot cross.
cs_record recorded --call-chains --period 2003 --resume-period 4513 --instructions 5e5 mix
cs_chains recorded --no-itrace >before
cs_chains recorded --itrace=G >after
cmp before after || cs_fail "--itrace=G changed recorded call chains"
cs_silent recorded
