#!/bin/bash
# CoreSight --itrace=L: trace with no timestamps
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# ordered NAME PERCENT [OPTION...]: of samples that all have an IP, that many get full stacks.
ordered() {
	cs_record "$1" --instructions 1e6 --zero-ip 0 "${@:3}" text
	cs_check_stacks "$1" --min-full "$2"
}

ordered none 97 --timestamp 0 --threads 3
cs_check_chains none --min-full 95
ordered stopped 97 --clock-stopped --unit juno --threads 3
ordered shared 95 --clock-stopped --unit vhe --sink shared --cpus 4 --threads 4
ordered wide 95 --clock-stopped --mode system-wide --threads 3
ordered own-buffers 97 --timestamp 0 --mode per-thread --no-sample-cpu --threads 2
ordered kernel 95 --clock-stopped --trace uk --event uk
ordered twins 97 --clock-stopped --twin
ordered faults 85 --clock-stopped --sampled faults --tick 1e6 --blocking 0
ordered paused 85 --clock-stopped --unit juno --period 1009 --resume-period 4513 --windows \
	--cpus 1 --tick 1e6 --blocking 0

# Z says to ignore the timestamps, and so gives the same.
cs_record ignored --instructions 1e6 --zero-ip 0 text
cs_stacks ignored --itrace=LZ | cs_python check stacks ignored --min-full 97

# A sample with IP 0 may be in any of the exceptions between its neighbours.
cs_record blind --clock-stopped --zero-ip 40 --late-irqs 100 --switches fast --threads 3 \
	--instructions 1e6 text
cs_check_stacks blind --min-full 50
cs_said blind 'have no IP' 'timestamp=1'

# Next to a gap, a few samples in a row must show where the trace is.
ordered snapshots 60 --clock-stopped --snapshot 40000 --period 1009 --instructions 3e6
ordered overflows 60 --clock-stopped --overflows 60000 --period 1009 --cpus 1

# Where too few do, there is no stack, and the remedies work.
gaps=(--overflows 6000 --cpus 1 --tick 1e6 --blocking 0)
ordered sparse 0 --timestamp 0 "${gaps[@]}"
cs_said sparse 'too few lie between its gaps' 'Sample more often' 'timestamp=1'
ordered dense 20 --timestamp 0 "${gaps[@]}" --period 307
ordered stamped 97 --timestamp 1 "${gaps[@]}"

# A program that keeps to a few addresses gives the order little to go by.
for gap in "--snapshot 8000" "--strobe-on 900 --strobe-off 200" "--resume-period 1709" \
	   "--no-switch-events --blocking 100" "--sink shared --sink-drops 3 --blocking 80"; do
	read -ra options <<<"$gap"
	cs_record hot --clock-stopped --threads 3 --period 709 --instructions 2e5 "${options[@]}" server
	cs_check_stacks hot --min-full 0
done
