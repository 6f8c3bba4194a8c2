#!/bin/bash
# CoreSight bad input: damaged and lost trace
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

long=(--instructions 6e6 --threads 2 --tick 60000 mix)
cs_record raw "${long[@]}"
cs_record framed --unit juno --sink shared "${long[@]}"

# Decoding resumes at the next sync point. Noise can pass for a few good packets.
for name in raw framed; do
	for damage in noise zeros; do
		cs_python damage "$damage" "$name" "$name-$damage" 4
		for decoder in native opencsd; do
			cs_use_decoder "$decoder"
			cs_check_stacks "$name-$damage" --min-full 90 --max-wrong 0.1
			cs_said "$name-$damage" 'damaged'
		done
	done
done
cs_use_decoder native
cs_perf script raw-noise --itrace=e -F tid >errors
grep -q 'trace error.*\(damaged\|does not fit\)' errors || cs_fail "--itrace=e shows no damage"

cs_python damage barriers framed barriers 4
cs_check_stacks barriers --min-full 90
cs_said barriers 'lost|damaged'
cs_python damage mid-packet raw mid-packet 4
cs_check_stacks mid-packet --min-full 90
cs_said mid-packet 'samples got no branch history'

# On some cores the driver pads a thread's trace to a page, outside any AUX record.
cs_record thread --mode per-thread --instructions 1e6 mix
cs_python mutate padding thread padded
cs_check_stacks padded

# A wild timestamp costs its neighbours at most.
for timestamp in 1 12; do
	cs_record wild --wild-timestamp 50 --timestamp "$timestamp" --instructions 1e6 mix
	cs_check_stacks wild --min-full 97
done

for sink in raw formatted; do
	cs_record truncated --sink "$sink" --truncate 3 --period 1009 --threads 2 --instructions 2e6 mix
	# The record's flag does not say which end was lost, so neither can be trusted.
	cs_check_stacks truncated --some gap --min-full 95
	cs_said truncated 'were lost.*larger buffers'

	cs_record wrapped --sink "$sink" --snapshot 20000 --period 1009 --threads 2 --instructions 2e6 mix
	cs_check_stacks wrapped --some gap
done
cs_record wrapped --mode system-wide --snapshot 20000 --period 1009 --instructions 2e6 mix
cs_check_stacks wrapped --some gap

cs_python damage lost-aux-records raw lost-records 3
cs_check_stacks lost-records --min-full 70
cs_said lost-records 'lost'
cs_python damage lost-buffers raw lost-buffers 2
cs_check_stacks lost-buffers --min-full 70
cs_said lost-buffers 'were lost'
