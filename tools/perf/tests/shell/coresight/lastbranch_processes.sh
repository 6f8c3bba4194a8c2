#!/bin/bash
# CoreSight --itrace=L: threads, processes and their mappings
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_try migration --cpus 4 --threads 8 --tick 2000 mix
# The two programs have different code at the same addresses.
cs_try processes --threads 2 mix text
cs_try forks --forks 3 mix
cs_try exec --exec text --period 503 mix
cs_try fork-exec --forks 2 --exec text --threads 2 --unit juno --sink shared mix
cs_try signals --signals 3 --period 1009 --threads 2 mix

# One library takes the place of another.
cs_try libraries --period 211 --instructions 4e5 mix
grep -q collatz libraries.sym || cs_fail "no branch in the first library"
grep -q digit_sum libraries.sym || cs_fail "no branch in the second library"

for where in header none; do
	cs_try "build-ids-$where" --build-ids "$where" --instructions 4e5 mix
done
