#!/bin/bash
# CoreSight bad input: random changes to records and metadata
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# Raise CS_MUTANTS, or vary CS_SEED, to search further.
mutants=${CS_MUTANTS:-30}
short=(--instructions 3e4 --period 1009 --tick 3000 --round 20000 --threads 2)

cs_record raw "${short[@]}" --forks 1 --exec text mix
cs_record shared "${short[@]}" --unit juno --sink shared --mode system-wide --physical-time \
	--trace uk --event uk mix
cs_record thread "${short[@]}" --mode per-thread --snapshot 4096 --no-context-ids mix
cs_record carried "${short[@]}" --aux-sample 1024 mix
views=(L16G16 be i1000il8g8)

for name in raw shared thread carried; do
	cs_python mutate scramble "$name" mutant "${CS_SEED:-1}" "$mutants"
	read_whole=0
	for ((i = 0; i < mutants; i++)); do
		status=0
		itrace=${views[i % ${#views[@]}]}
		# A hang ends in SIGXCPU.
		(ulimit -S -t 20 && exec perf script -i "mutant-$i.data" --symfs symfs \
			--itrace="$itrace" -F tid,ip) >/dev/null 2>messages || status=$?
		((status <= 128 || status > 128 + 31)) ||
			cs_fail "--itrace=$itrace on mutant $i of $name died with $status: $(<messages)"
		((status == 0)) || [ -s messages ] ||
			cs_fail "--itrace=$itrace on mutant $i of $name failed with no message"
		read_whole=$((read_whole + (status == 0)))
	done
	((read_whole > mutants / 4)) || cs_fail "only $read_whole mutants of $name reached the engine"
done
