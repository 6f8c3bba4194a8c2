#!/bin/bash
# CoreSight --itrace=L and G: a thread that runs unseen
# SPDX-License-Identifier: GPL-2.0
#
# "server" always resumes at one address, so only evidence can tell a link from a gap.

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# try NAME PERCENT-FULL OPTION...
try() {
	cs_record "$1" --instructions 3e5 --period 709 "${@:3}"
	cs_check_stacks "$1" --min-full "$2"
	cs_check_chains "$1" --min-full 0
}

sleepers=(--threads 3 --blocking 50 server)

try container 95 --container all "${sleepers[@]}"
try container-wide 95 --container all --mode system-wide "${sleepers[@]}"
try some-ids 95 --container children --forks 2 "${sleepers[@]}"
try no-ids 95 --no-context-ids "${sleepers[@]}"
try late 90 --late-irqs 100 --zero-ip 50 --timestamp 1 --threads 5 --blocking 50 server
try late-sparse 20 --late-irqs 100 --timestamp 15 --sync-period 100 "${sleepers[@]}"

for mode in per-cpu system-wide; do
	toggled=(--mode "$mode" --toggle-on 50000 --toggle-off 5000 "${sleepers[@]}")
	try "toggled-$mode" 40 "${toggled[@]}"
	try "unmarked-$mode" 0 --old-record "${toggled[@]}"
done
try one-cpu 10 --traced-cpus 1 --no-switch-events --blocking 100 server
try unswitched 30 --mode system-wide --no-switch-events --unit vhe --cpus 3 server

for race in drops repeats; do
	try "$race" 30 --sink shared "--sink-$race" 4 --cpus 3 --tick 1e6 "${sleepers[@]}"
done
try collisions 90 --aux-size 16384 --sync-period 256 "${sleepers[@]}"
try strobed 3 --strobe-on 3000 --strobe-off 200 --zero-ip 40 "${sleepers[@]}"
try filtered 3 --strobe-on 3000 --strobe-off 200 --zero-ip 40 --strobe-by nothing "${sleepers[@]}"
cmp strobed.stacks filtered.stacks
# A filter may hide so little that no trace shows it.
for cause in preset filter; do
	try "$cause" 3 --strobe-on 1e9 --strobe-off 1 --strobe-by "$cause" "${sleepers[@]}"
done
cmp preset.stacks filter.stacks
try lost-records 50 --lost-records 200000 "${sleepers[@]}"
try lost-exec 5 --exec text --lost-exec 1000 --instructions 8e5 mix

for offset in 1000 -1e6; do
	try "offset$offset" 50 --clock-offset "$offset" --threads 3 mix
done
try paused-coarse 10 --clock-ns 1000 --resume-period 1709 --threads 3 mix
try thread-no-ids 95 --mode per-thread --sink shared --no-context-ids mix

kernel=(--trace uk --event uk)
try aux-samples 30 "${kernel[@]}" --instructions 6e4 --tick 700 --mode system-wide \
	--no-switch-events --aux-sample 8192 mix
try no-cpu 50 --period 2003 --instructions 5e5 --timestamp 15 --mode system-wide --at-targets \
	--twin --no-sample-cpu mix text
try snapshots 30 "${kernel[@]}" --period 307 --instructions 2e5 --cpus 8 --threads 5 --zero-ip 0 \
	--round 20000 --snapshot 8000 --timestamp 15 mix text
