#!/bin/bash
# CoreSight decoders: the native one and OpenCSD agree
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# Each seed picks one option from each list. Name others in CS_SEEDS to search further.
choices=(
	"--unit=ete --unit=juno --unit=vhe"
	"--sink=raw --sink=formatted --sink=shared"
	"--cpus=2 --return-stack --branch-broadcast"
	"--cpus=3 --cycle-counts --at-targets"
	"--timestamp=1 --timestamp=8 --timestamp=12"
	"--sync-period=128 --sync-period=1024 --sync-period=4096"
	"--trace=u --trace=uk"
	"--mode=per-cpu --mode=system-wide"
	"--signals=4 --overflows=20000 --resume-period=2309 --exec=text"
)

for seed in ${CS_SEEDS:-1 2 3 4 5 6 7 8}; do
	options=()
	for list in "${choices[@]}"; do
		read -ra list <<<"$list"
		read -r hash _ < <(cksum <<<"$seed ${list[*]}")
		options+=("${list[hash % ${#list[@]}]}")
	done
	cs_record "$seed" --seed "$seed" "${options[@]}" --event uk --forks 1 --threads 2 \
		--period 1009 --tick 4000 --instructions 5e5 mix

	for decoder in native opencsd; do
		cs_use_decoder "$decoder"
		cs_stacks "$seed" --itrace=L | tee "$decoder" | cs_python check stacks "$seed"
		cs_chains "$seed" --itrace=G >>"$decoder"
		cs_perf script "$seed" --itrace=b --ns -F tid,cpu,time,flags,ip,addr >>"$decoder"
	done
	diff native opencsd >differences || cs_fail "seed $seed: $(head differences)"
done

# A unit that speculates has atoms in flight at nearly every sync point.
cs_record certain --threads 2 --period 1009 --sync-period 1024 --instructions 5e5 mix
cs_python speculate certain speculating 16
for decoder in native opencsd; do
	cs_use_decoder "$decoder"
	cs_check_stacks speculating
	cs_silent speculating
done

# With the longest sync period, a chunk holds hundreds of samples.
cs_use_decoder native
cs_record long --sync-period 1048576 --tick 300000 --blocking 0 --period 1009 --instructions 1e6 mix
cs_check_stacks long
