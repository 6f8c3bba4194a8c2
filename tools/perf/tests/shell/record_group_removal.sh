#!/bin/bash
# perf record keeps groups right when an event fails to open
# SPDX-License-Identifier: GPL-2.0

set -e

data=$(mktemp -t __perf_test.perf.data.XXXXX)
trap 'rm -f "$data" "$data.old"' EXIT

# No kernel has this software event.
BAD=software/config=999/u

record() {
	perf record -q -B -N -o "$data" -e "$1" true >/dev/null 2>&1
}

# check EVENTS EXPECTED
check() {
	local found

	record "$1"
	found=$(perf evlist -g -i "$data" | grep -v dummy | paste -sd ' ')
	if [ "$found" != "$2" ]; then
		echo "FAILED: $1 was recorded as '$found', not '$2'"
		exit 1
	fi
}

if ! record cpu-clock:u; then
	echo "Skipped: cannot open events"
	exit 2
fi

check "{cpu-clock:u,$BAD}" "cpu-clock:u"
check "{cpu-clock:u,$BAD},task-clock:u" "cpu-clock:u task-clock:u"
check "{cpu-clock:u,$BAD,task-clock:u},faults:u" "{cpu-clock:u,task-clock:u} faults:u"
check "$BAD,{cpu-clock:u,task-clock:u}" "{cpu-clock:u,task-clock:u}"
check "{$BAD,cpu-clock:u},task-clock:u" "task-clock:u"
