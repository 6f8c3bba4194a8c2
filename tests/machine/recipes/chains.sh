# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Call chains over the kernel's own signals, and over longjmp() and the unwinder.

stage_jumps() {
	aarch64-linux-gnu-gcc -O2 -D_GNU_SOURCE -fexceptions -static-libgcc -o usr/bin/jumps \
		"$TOP/tools/perf/tests/cs-sim/arm64/jumps.c"
}

# The truth's callers are misled by these, so the program's structure is the judge.
check_jumps() {
	decode report --itrace=G200 --stdio --quiet --no-children --sort comm \
		-g folded,0,caller,function,count | grep -E ';work(;|$)' >chains
	grep -q ';run_signals;kill;on_outer_signal;descend;descend;signal_self;kill;on_signal;' chains
	# Where a handler resumes fault() further on, its callers are in doubt until it returns.
	test "$(grep -cEv ';main;| fault;' chains)" = 0
}

recipe jumps "JUMPS_VDSO=1 perf record -m,64M -e cs_etm//u -e cycles/period=2003/u -- \
	jumps 20 longjmp unwind signals siglongjmp altstack faults" \
	stage=stage_jumps check=check_jumps
