#!/bin/bash
# CoreSight bad input: unusual and broken files
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# decodes NAME: it is read like any other, by each kind of user of the trace.
decodes() {
	cs_check_stacks "$1"
	cs_silent "$1"
	cs_branches "$1" --itrace=b | cs_python check_path branches "$1"
	cs_perf script "$1" -D >dump
	cs_equal "samples that -D shows" "$(wc -l <"$1.truth")" "$(grep -c 'RECORD_SAMPLE(' dump)"
}

busy=(--path --threads 3 --round 1e5 --instructions 4e5 mix)
cs_record raw "${busy[@]}"
cs_record shared --unit juno --sink shared --cpus 3 "${busy[@]}"

for name in raw shared; do
	cs_python damage no-index "$name" no-index
	decodes no-index
	cs_python damage no-hw-id "$name" one-id-missing 1
	decodes one-id-missing
	if perf check feature -q zstd; then
		cs_python damage compress "$name" compressed
		decodes compressed
	fi
done

for seed in 1 2; do
	cs_python damage split raw split "$seed" 1
	decodes split
	cs_python damage split shared split "$seed" 16
	decodes split
done

# With TRBE, all the CPUs in this one buffer have the same trace ID.
cs_record per-thread --path --mode per-thread --instructions 2e5 mix
decodes per-thread

for sink in raw shared; do
	cs_record sparse-cpus --sink "$sink" --cpus 3 --cpu-stride 37 "${busy[@]}"
	decodes sparse-cpus
done

# The file is sparse, and its trace lies beyond what an int can count.
cs_python damage huge-buffer raw huge $((9 << 28))
cs_check_stacks huge

# With several IDs unexplained, some trace may have to be skipped, but not in silence.
cs_record crowded --sink shared --cpus 4 --threads 8 --instructions 6e5 mix
cs_python damage no-hw-id crowded ids-missing 1 2 3
cs_check_stacks ids-missing --min-full 15
cs_python check stacks ids-missing <ids-missing.stacks 2>/dev/null ||
	cs_said ids-missing 'No hardware ID record'

# Earlier perf went on without a trace event that it could not open.
cs_python damage field raw no-event 70 20 4 9999
cs_refused script no-event --itrace=L
cs_said no-event 'could not open the cs_etm event'
