#!/bin/bash
# CoreSight --itrace=L: kernel trace
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# A short tick gives the kernel a good share of the samples.
busy=(--tick 2000 --period 1009 --instructions 5e5 --threads 3)

for unit in ete juno; do
	cs_try "both-$unit" --unit "$unit" --trace uk --event uk "${busy[@]}" mix
done
# This core's late timestamps cannot part two interrupts in a row, unless there are many.
cs_try both-vhe --unit vhe --timestamp 1 --trace uk --event uk "${busy[@]}" mix
cs_check_stacks both-ete --some kernel
grep -q driver_poll both-ete.sym || cs_fail "no branch in the module"

cs_try system-wide --mode system-wide --trace uk --event uk "${busy[@]}" --cpus 4 mix
grep -q '^ *0 .*do_idle' system-wide.sym || cs_fail "the idle task has no history"
cs_try system-shared --mode system-wide --trace uk --event uk "${busy[@]}" \
	--unit juno --sink shared --return-stack mix

# Each event's own filter applies.
cs_try user-event --trace uk --event u "${busy[@]}" mix
cs_check_stacks user-event --some zero-ip
cs_try kernel-event --trace uk --event k "${busy[@]}" --period 101 mix
cs_try kernel-only --trace k --event k "${busy[@]}" --period 101 mix

cs_try pause --trace uk --event uk "${busy[@]}" --resume-period 2309 mix
cs_try signals-exec --trace uk --event uk "${busy[@]}" --signals 5 --forks 1 --exec text mix

# Samples in a kernel that was not traced get nothing.
cs_record untraced --trace u --event uk "${busy[@]}" mix
cs_check_stacks untraced --some gap
