#!/bin/bash
# CoreSight simulator: its records show the kernel's habits
# SPDX-License-Identifier: GPL-2.0
#
# A test that no stack is wrong would also pass if the simulator left out the
# trouble that it was asked for.

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

dump() {
	cs_record "$1" --instructions 2e5 --period 1009 --threads 3 "${@:2}" server
	cs_perf script "$1" --no-itrace -D >"$1.dump"
}

# count NAME PATTERN
count() {
	grep -acE -- "$2" "$1.dump" || true
}

has() {
	(($(count "$@") > 0)) || cs_fail "$1 has no '$2'"
}

lacks() {
	cs_equal "lines of $1 with '$2'" 0 "$(count "$@")"
}

dump slow --switches slow
cs_equal "starts of the trace" "$(count slow 'SWITCH IN')" "$(count slow 'RECORD_ITRACE_START')"
dump fast --switches fast --cpus 1 --tick 2000 --blocking 0
(($(count fast 'SWITCH IN') > 4 * $(count fast 'RECORD_ITRACE_START'))) ||
	cs_fail "the trace restarts between siblings"

dump late --switches fast --cpus 1 --zero-ip 100 --late-irqs 100 --tick 1e6 --blocking 0
(($(count late 'SWITCH IN') * 2 > $(count late 'RECORD_SAMPLE'))) ||
	cs_fail "interrupts do not follow switches"

dump collide --wake-ups collide --aux-size 8192
has collide 'RECORD_AUX .*\[C\]'
dump wrap --wake-ups collide --aux-size 1024 --sink formatted
has wrap 'RECORD_AUX .*\[T\]'

# The flags say nothing of these, but there are samples that no trace shows.
for race in drops repeats; do
	dump "$race" --sink shared "--sink-$race" 2 --blocking 100 --cpus 4 --instructions 5e5
	lacks "$race" 'RECORD_AUX .*\[.\]'
	(($(awk '$4 == 0' "$race.truth" | wc -l) > 3)) || cs_fail "$race lost no trace"
done

dump toggled --toggle-on 10000 --toggle-off 10000
has toggled 'RECORD_THROTTLE'
dump unmarked --toggle-on 10000 --toggle-off 10000 --old-record
lacks unmarked 'THROTTLE'

dump one-cpu --traced-cpus 1
has one-cpu '^1 .*RECORD_SWITCH'
lacks one-cpu '^1 .*RECORD_(SAMPLE|AUX|ITRACE)'

dump lost --threads 1 --exec text --lost-exec 5000 --instructions 8e5
has lost 'RECORD_LOST:'
lacks lost 'COMM exec: text|MMAP2 .*bin/text'
cs_equal "samples in the truth" "$(count lost 'RECORD_SAMPLE')" "$(wc -l <lost.truth)"

for event in faults:page-faults syscalls:sys_enter_ syscall-exits:sys_exit_ \
	     raw-syscalls:raw_syscalls breakpoint:mem:0x; do
	cs_record event --sampled "${event%%:*}" --instructions 5e5 mix
	cs_stacks event --no-itrace | tee event.dump | cs_python check stacks event --min-full 0
	has event "${event#*:}"
done
