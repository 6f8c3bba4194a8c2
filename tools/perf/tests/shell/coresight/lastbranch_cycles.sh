#!/bin/bash
# CoreSight --itrace=L: an entry has its true cycles, or none
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# try NAME THRESHOLD PERCENT [OPTION...] PROGRAM: that share of the entries has cycles.
try() {
	cs_record "$1" --cycle-counts --cycle-threshold "$2" --instructions 3e5 --period 1009 \
		--tick 4000 --sync-period 512 "${@:4}"
	cs_check_stacks "$1" --min-full 90
	cs_python check_cycles entries "$1" --min-known "$3" <"$1.stacks"
}

try user 1 100 --threads 3 --signals 4 mix
try kernel 1 100 --trace uk --event uk --threads 3 --at-targets server
try mixed 1 100 --trace uk --threads 3 server
try etmv4 1 100 --unit juno --sink shared --trace uk --event uk text
try trace-on 1 99 --unit vhe text
try gaps 1 100 --resume-period 2309 --overflows 10000 text
try least 4 50 --trace uk --event uk --return-stack text
try sparse 16 1 --threads 2 mix

cs_use_decoder opencsd
cs_stacks kernel --itrace=L | diff kernel.stacks -
cs_use_decoder native

# The oldest entry of a stack needs the count of a branch that is not in it.
cs_stacks user --itrace=L1 | cs_python check_cycles entries user

cs_perf inject user --itrace=L --strip -o injected.data
cs_stacks injected | cs_python check_cycles entries user
