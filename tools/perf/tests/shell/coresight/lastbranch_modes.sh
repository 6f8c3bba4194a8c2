#!/bin/bash
# CoreSight --itrace=L: ways of recording
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# The thread migrates, so its one buffer holds the trace of several CPUs.
cs_try thread-raw --mode per-thread --cpus 3 mix
cs_try thread-raw-ids --mode per-thread --cpus 3 --trace-ids global mix
cs_try thread-formatted --mode per-thread --cpus 3 --unit juno --sink shared mix
cs_try thread-no-context --mode per-thread --no-context-ids --no-sample-cpu mix
cs_try threads --mode per-thread --threads 3 mix

cs_try system-wide --mode system-wide --threads 2 mix text
cs_try no-cpu --no-sample-cpu --threads 3 mix
cs_try no-context --no-context-ids --threads 3 mix
cs_try call-chains --call-chains --threads 3 mix
cs_try snapshot --snapshot 1048576 --period 1009 --threads 3 mix

cs_try flood --timestamp 1 --threads 3 mix
cs_try markers --timestamp-markers --threads 3 mix
cs_try slow-clock --clock-ns 40 --threads 3 mix

# Only timestamps say when a thread moved, and they can be too far apart.
cs_record no-switches --no-switch-events --threads 3 --instructions 1e6 mix
cs_check_stacks no-switches --min-full 80

# TRBE often stops at its watermark. A sample just before that may be in the loss.
cs_record refilled --mode system-wide --aux-size 16384 --period 1009 --threads 2 \
	--instructions 1e6 mix text
cs_check_stacks refilled --min-full 95 --some gap
cs_check_chains refilled --min-full 95

# With times only at sync points, a sample can have several places, and must then get none.
cs_record sparse --timestamp 15 --threads 3 --instructions 1e6 mix
cs_check_stacks sparse --min-full 80
