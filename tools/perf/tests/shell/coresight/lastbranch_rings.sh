#!/bin/bash
# CoreSight --itrace=L: what the ring buffers say, lose and defer
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

echo "A record's ID tells its CPU"
threads=(--instructions 150000 --period 2003 --tick 700 --mode system-wide server)
cs_record with-cpu "${threads[@]}"
cs_record no-cpu --no-sample-cpu "${threads[@]}"
cs_check_stacks no-cpu --min-full 50
cs_stacks with-cpu --itrace=L | cmp - no-cpu.stacks

echo "A ring that is still full at the end"
cs_record full --instructions 400000 --period 307 --cpus 8 --exec text --zero-ip 100 \
	--switches fast --lost-exec 1000000 mix
cs_check_stacks full --min-full 1

echo "An ETR that wraps, which disables the event for a while"
for seed in 2 4; do
	cs_record wrapped --seed $seed --samples 500 --instructions 400000 --period 709 --unit juno \
		--sink shared --wake-ups collide --aux-size 4096 --round 40000 --switches fast \
		--threads 4 --forks $((seed % 3)) server
	cs_check_stacks wrapped --min-full 50
done

echo "A sample that waits for its call chain"
cs_record deferred --instructions 2e5 mix
cs_python refit deferred deferred
cs_check_stacks deferred
