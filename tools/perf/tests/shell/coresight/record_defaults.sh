#!/bin/bash
# CoreSight record defaults reach the kernel, in a perf built for Arm
# SPDX-License-Identifier: GPL-2.0

# The C suite tests the rules on any machine. This runs the whole command on a
# made-up sysfs, and reads the attributes that it tries to open.

set -e

tmp=$(mktemp -d -t __perf_test.coresight.XXXXX)
trap 'rm -rf "$tmp"' EXIT

# put FILE TEXT
put() {
	mkdir -p "$(dirname "$tmp/$1")"
	echo "$2" >"$tmp/$1"
}

pmu=bus/event_source/devices/cs_etm
put devices/system/cpu/online 0
put bus/event_source/devices/software/type 1
put $pmu/type 9998
put $pmu/format/timestamp config:4-7
put $pmu/format/contextid config:14
put $pmu/format/contextid1 config:14
put $pmu/format/contextid2 config:15
put $pmu/cpu0/trcidr/trcidr0 0x28000ea1
put $pmu/cpu0/trcidr/trcidr2 0x488

# No kernel has this PMU, so recording fails in the end.
record() {
	SYSFS_PATH=$tmp perf record -vv -N -o "$tmp/perf.data" "$@" true >"$tmp/log" 2>&1 || true
}

# expect WHAT PATTERN
expect() {
	if ! grep -qE -- "$2" "$tmp/log"; then
		echo "FAILED: $1"
		cat "$tmp/log"
		exit 1
	fi
}

record --aux-sample -e '{cs_etm//u,cpu-clock:u}'
if grep -q 'No AUX area event' "$tmp/log"; then
	echo "Skipped: this perf cannot record CoreSight trace"
	exit 2
fi
expect "default AUX sample size" '^ +aux_sample_size +8192$'
expect "fields of an AUX sample" '^ +sample_type +IP\|TID\|TIME\|.*CPU.*AUX$'
expect "context IDs without timestamps" '^ +config +0x4000\b'

record --aux-sample -S -e '{cs_etm//u,cpu-clock:u}'
expect "refusal of snapshots" 'not both'

record --per-thread -e cs_etm//u -e cpu-clock:u
expect "timestamps and context IDs" '^ +config +0x4010\b'
expect "sample time and CPU" '^ +sample_type +IP\|TID\|TIME\|.*CPU.*PERIOD'

record --per-thread --no-sample-cpu -e cs_etm/contextid=0/u -e cpu-clock:u
expect "the user's choice of terms" '^ +config +0x10\b'
expect "the user's choice of fields" '^ +sample_type +IP\|TID\|TIME\|(ID\|)?PERIOD'

record -e cs_etm//u -e cpu-clock:u
expect "failure without the trace" "Failure to open 'cs_etm//u', so nothing was recorded"

record --overwrite -e cs_etm//u
expect "refusal of --overwrite" 'overwritten ring buffer'
record -e cs_etm/overwrite/u
expect "refusal of the overwrite term" 'overwritten ring buffer'
