#!/bin/bash
# CoreSight --itrace=G: longjmp, exceptions, signals and coroutines
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}g++"
cs_cc -o symfs/usr/bin/jumps -fexceptions -static-libgcc "$CS_SIM_SOURCE/arm64/jumps.c"
"${CS_CROSS}g++" -O2 -Wl,--build-id -static-libstdc++ -static-libgcc -o throws.elf \
	"$CS_SIM_SOURCE/arm64/throws.cc"

# capture NAME ROUNDS MODE...: with too few rounds, the loader's loop would be the one repeated.
capture() {
	cs-sim capture "$PWD/symfs" "$1" /usr/bin/jumps "${@:2}"
}

# try NAME WHOLE [OPTION...] PROGRAM: no chain is wrong, and that share reach the outermost frame.
try() {
	cs_record "$1" --instructions 5e5 --period 307 "${@:3}"
	cs_check_chains "$1" --min-full 0 --min-whole "$2"
}

# share NAME FUNCTION: the percentage of samples that have it in their chains.
share() {
	cs_perf report "$1" --itrace=G64 --stdio --quiet -g none --sort symbol --fields \
		overhead_children,symbol | awk -v name="$2" '$3 == name { n = $1 } END { print int(n) }'
}

# survives NAME [OPTION...]: each chain of that program is whole. The loader has the other samples.
survives() {
	try "$1" 100 "${@:2}" "$1"
	cs_silent "$1"
	(($(share "$1" main) > 30)) || cs_fail "main lacks the samples of $1"
}

capture jumps 100 longjmp signals siglongjmp
survives jumps
capture unwind 8 unwind
survives unwind
cs_capture throws throws.elf
survives throws --instructions 0

# With damaged unwind tables, exceptions end the chains.
cs_need readelf
for section in .eh_frame .gcc_except_table; do
	read -r offset size < <(readelf -SW throws.elf |
		sed -n "s/.* $section  *PROGBITS  *[^ ]* \([^ ]*\) \([^ ]*\) .*/0x\1 0x\2/p")
	cp throws.elf symfs/usr/bin/throws
	dd if=throws.elf of=symfs/usr/bin/throws bs=$((size)) count=1 status=none conv=notrunc \
		skip=$((offset + 1)) seek=$((offset)) iflag=skip_bytes oflag=seek_bytes
	cs_check_chains throws --min-full 0
	cs_said throws 'call chains lack their outer frames'
done

# The outer frames come back once the returns have shown which frame it landed in.
capture recursion 100 recursion
try recursion 80 recursion
cs_said recursion 'call chains lack their outer frames: [0-9]+ follow a switch of stacks, or a jump'

for mode in contexts switch yield; do
	capture $mode 50 $mode
	try $mode 0 $mode
	cs_said $mode 'follow a switch of stacks'
done
cs_record recorded --instructions 5e5 --period 307 --call-chains contexts
cs_check_chains recorded --min-whole 100
cs_silent recorded

# Signals come at any instruction, also in the middle of a jump.
try async 100 --signals 2 --tick 1000 mix
try async-unwind 100 --signals 2 --tick 1000 unwind
try async-coroutines 0 --signals 2 --tick 1000 contexts switch yield
try kernel 80 --trace uk --event uk --tick 2000 jumps
cs_check_chains kernel --some kernel

# A second signal at sigreturn looks like a handler that has switched to another context.
try piled-up 0 --signals 2 --tick 1000 jumps
cs_said piled-up 'follow a switch of stacks'

# A frame that was not seen being called may be the one that longjmp() lands in.
try gaps 0 --overflows 1500 recursion
try threads 0 --threads 3 --tick 2000 recursion yield
cs_said threads 'follow a switch of stacks, or a jump'

# depths FUNCTION: the depths at which the call trace on standard input shows it.
depths() {
	awk -F '\t' -v name="$1" '$2 ~ "^ *" name " *$" { print (index($2, name) - 1) / 4 }' |
		sort -un | xargs
}

# Interrupts, system calls, switches, signals and jumps all lie between two calls of these.
for levels in u uk; do
	cs_record indent --instructions 3e5 --trace $levels --tick 1000 jumps
	for option in --call-trace --call-ret-trace; do
		cs_perf script indent $option >calls
		cs_equal "main's depth" 3 "$(depths main <calls)"
		cs_equal "its callee's" 4 "$(depths run <calls)"
		cs_equal "the next's" 5 "$(depths run_longjmp <calls)"
	done
done
