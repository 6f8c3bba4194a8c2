#!/bin/bash
# CoreSight --itrace=L: placing each sample
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

for unit in ete juno vhe; do
	cs_record "zero-ip-$unit" --unit "$unit" --zero-ip 100 --instructions 5e5 mix
	cs_check_stacks "zero-ip-$unit" --some zero-ip

	cs_record "target-$unit" --unit "$unit" --at-targets --period 1009 --instructions 5e5 mix
	cs_check_stacks "target-$unit"
done

# The threads take turns more often than they are sampled.
cs_try one-cpu --cpus 1 --threads 2 --tick 500 mix
cs_equal "threads sampled" 2 "$(cut -d' ' -f1 one-cpu.truth | sort -u | wc -l)"

# Close samples overlap: one does not use up the branches of the next.
cs_record dense --period 97 --instructions 1e5 mix
cs_check_stacks dense
cs_record twin --twin --instructions 5e5 mix
cs_check_stacks twin --some zero-ip

cs_record deep --depth 1024 --threads 2 --instructions 5e5 mix
for depth in 1 16 127 128 1024; do
	cs_stacks deep --itrace="L$depth" | cs_python check stacks deep --depth "$depth"
done

# Nothing else about a sample changes, its recorded call chain and branches included.
cs_record kept --call-chains --branch-stack 3 --twin --threads 2 --instructions 5e5 mix
fields=comm,pid,tid,cpu,time,period,event,ip
cs_perf script kept --no-itrace --ns -F "$fields" >before
cs_perf script kept --itrace=L --ns -F "$fields" >after
cmp before after || cs_fail "--itrace=L changed the samples"
cs_stacks kept --itrace=L | grep name=twin >twins
cs_equal "sizes of recorded stacks" 3 "$(awk '{ print gsub("/P/", ""); print NF - 4 }' twins | sort -u)"
