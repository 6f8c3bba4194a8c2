#!/bin/bash
# CoreSight --itrace=L: pauses and other gaps
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# Most samples of the pausing event fall where there is no trace, and get nothing.
for sink in raw formatted; do
	cs_try "pause-$sink" --sink "$sink" --period 2003 --resume-period 4513 --threads 3 mix
	cs_check_stacks "pause-$sink" --some gap --some zero-ip
done
cs_try pause-vhe --unit vhe --period 2003 --resume-period 4513 --threads 3 mix
cs_try short-windows --windows --period 150 --resume-period 4001 --threads 3 mix

# The thread leaves a CPU while traced and comes back while paused, with no switch records.
cs_record migrating --no-switch-events --cpus 4 --tick 700 --zero-ip 60 --period 709 \
	--resume-period 1709 --instructions 5e5 mix
# So it may have been on another CPU, paused, whenever the unit restarts.
cs_check_stacks migrating --some gap --min-full 40

cs_record strobed --unit juno --strobe-on 3000 --strobe-off 4000 --period 1009 \
	--instructions 1e6 mix
# A window can close during a visit to the kernel, so none is crossed, and IP 0 gets nothing.
cs_check_stacks strobed --some gap --min-full 65
cs_check_views strobed

cs_record overflows --overflows 5000 --period 1009 --threads 3 --instructions 1e6 mix
cs_check_stacks overflows --some gap

# Samples are so frequent that a lost one has a neighbour at its IP, and every
# stay on a CPU ends at one kernel address. These ask only that nothing is wrong.
dense() {
	cs_record "$1" --period 709 --threads 2 --instructions 5e5 --tick 700 --cpus 2 \
		--trace uk "${@:2}" mix
	cs_check_stacks "$1" --some gap --min-full 10
}
dense truncated --seed 49 --sink formatted --cycle-counts --timestamp 15 --sync-period 700 \
	--event k --period 200 --forks 2 --exec text --truncate 3
dense snapshots --seed 53 --unit vhe --cycle-counts --at-targets --clock-ns 40 \
	--sync-period 100 --event uk --snapshot 8000
dense strobed-idle --seed 86 --sink shared --branch-broadcast --sync-period 700 --event k \
	--period 200 --mode system-wide --aux-size 8192 --call-chains --strobe-on 900 \
	--strobe-off 200 --zero-ip 60
dense paused-idle --event uk --mode system-wide --no-sample-cpu --resume-period 1709 --cpus 4

# Every window of this loop starts at the address where the last one stopped.
cs_cc -nostdlib -static -o spin.elf -x assembler - <<'END'
	.globl	_start
_start:	mov	x0, #1000
1:	subs	x0, x0, #1
	b.ne	1b
	mov	x8, #93
	svc	#0
END
cs_capture spin spin.elf
for unit in ete juno vhe; do
	cs_record "same-$unit" --unit "$unit" --at-targets --windows --period 40 \
		--resume-period 1000 --tick 1e6 --samples 200 spin
	cs_equal "addresses of samples" 1 "$(cut -d' ' -f5 "same-$unit.samples" | sort -u | wc -l)"
	cs_check_stacks "same-$unit" --some gap
done
