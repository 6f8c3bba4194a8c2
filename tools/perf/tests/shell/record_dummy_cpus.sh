#!/bin/bash
# perf record -C tracks all CPUs with a dummy event that was already there
# SPDX-License-Identifier: GPL-2.0

set -e

tmp=$(mktemp -d -t __perf_test.dummy.XXXXX)
trap 'rm -rf "$tmp"' EXIT

# No other process has this copy mapped.
cp "$(type -P true)" "$tmp/true"
if ! perf record -q -B -N -C 0 -e dummy:u -e cpu-clock:u -o "$tmp/data" -- \
	taskset -c 1 "$tmp/true" >/dev/null 2>&1; then
	echo "Skipped: cannot open events on CPU 0 and run on CPU 1"
	exit 2
fi

if ! perf script -i "$tmp/data" --show-mmap-events | grep -F "$tmp/true" >/dev/null; then
	echo "FAILED: the code that was mapped on CPU 1 is not in the recording"
	exit 1
fi
