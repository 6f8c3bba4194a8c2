#!/bin/bash
# perf record --switch-output loses no file when switches come quickly
# SPDX-License-Identifier: GPL-2.0

set -e

tmp=$(mktemp -d -t __perf_test.switch.XXXXX)
trap 'rm -rf "$tmp"' EXIT

if ! perf record -q -B -N -e cpu-clock:u -o "$tmp/probe" true >/dev/null 2>&1; then
	echo "Skipped: cannot open events"
	exit 2
fi

# shellcheck disable=SC2016 # for the inner shell
perf record --switch-output=signal -e cpu-clock:u -o "$tmp/data" -- \
	bash -c 'for i in {1..50}; do kill -USR2 $PPID; sleep 0.001; done' >/dev/null 2>"$tmp/log"

dumps=$(grep -c 'record: Dump ' "$tmp/log")
files=("$tmp"/data.2*)
if [ "$dumps" -ne ${#files[@]} ]; then
	echo "FAILED: $dumps files were written, and ${#files[@]} are left"
	exit 1
fi
