#!/bin/bash
# CoreSight --itrace=L on real hardware (exclusive)
# SPDX-License-Identifier: GPL-2.0
#
# There is no truth here, so check what must hold anyway: straight-line code
# leads from each branch's target to the next branch, and on to the sample.

set -eo pipefail

tmp=$(mktemp -d -t __perf_test.coresight.XXXXX)
trap 'rm -rf "$tmp"' EXIT

record() {
	perf record -o "$tmp/perf.data" -e cs_etm//u -e cycles/period=100003/u -- "$@"
}

if [ ! -e /sys/bus/event_source/devices/cs_etm ] || ! record true ||
   ! perf check feature -q libopencsd; then
	echo "Skipped: cannot record and decode CoreSight trace here" >&2
	exit 2
fi

record perf test -w brstack 200000 || exit 1

perf script -i "$tmp/perf.data" --itrace=L16 -F ip,brstack >"$tmp/stacks" || exit 1

stacks=0
zero_ip=0
while read -r ip entries; do
	[ -n "$entries" ] || continue
	stacks=$((stacks + 1))
	next=$((16#$ip))
	((next)) || zero_ip=$((zero_ip + 1))
	for entry in $entries; do
		IFS=/ read -r from to _ <<<"$entry"
		if ((next && (next < to || next - to > 65536))); then
			echo "FAILED: no straight line from $to in: $ip $entries" >&2
			exit 1
		fi
		next=$((from))
	done
done <"$tmp/stacks"

echo "$stacks of $(wc -l <"$tmp/stacks") samples have a stack; $zero_ip of those have IP 0"
[ "$stacks" -gt 0 ]
