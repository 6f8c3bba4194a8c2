#!/bin/bash
# CoreSight --itrace=L: trace units, sinks and their options
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_try trbe --threads 3 mix
cs_try ete-etr --sink formatted --threads 3 mix
cs_try juno --unit juno --threads 3 mix
cs_try vhe --unit vhe --threads 3 mix
cs_try shared --unit juno --sink shared --cpus 4 --threads 6 mix
cs_try global-ids --unit vhe --sink shared --trace-ids global --threads 3 mix
cs_try fixed-ids --unit juno --sink shared --trace-ids fixed --threads 3 mix

cs_try return-stack --return-stack --threads 3 mix
cs_try broadcast --unit juno --branch-broadcast --threads 3 mix
cs_try cycle-counts --cycle-counts --threads 3 mix

# A history then runs through many sync points, of each kind that the unit sends.
for unit in ete juno vhe; do
	cs_try "syncs-$unit" --unit "$unit" --sync-period 64 text
done
