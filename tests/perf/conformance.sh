#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# conformance.sh FOLDER
#
# Score build/perf on recordings that were made independently of our simulator.
# FOLDER is no part of the project, and brings its own scoring programs.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

[ -x "${1:-}/score" ] || die "Usage: $0 FOLDER"
suite=$(realpath "$1")
perf=$BUILD/perf
export PERF_CONFIG=/dev/null

score() {
	"$suite/score" "$perf" "$suite/symfs" "$suite"/simulated/*.data \
		"$suite"/silicon/{fib,branches}*.data
	"$suite/score" "$perf" "$suite/symfs" "$suite"/ambiguous/*.data --min-full 80
	"$suite/score" "$perf" "$suite/symfs" "$suite"/{clocks,faults}/*.data \
		"$suite/hardware/n1-faults.data" --min-full 97
}

test_branch_stacks_with_the_native_back_end() {
	score
}

test_branch_stacks_with_opencsd() {
	printf '[cs-etm]\n\tdecoder = opencsd\n' >config
	PERF_CONFIG=$PWD/config score
}

test_call_chains() {
	"$suite/score-calls" "$perf" "$suite/symfs" \
		"$suite"/simulated/{trbe,etr,shared-sink,return-stack}.data
}

# Where trace starts or stops, a branch sample has 0 at one end.
test_every_branch_of_cc1() {
	"$perf" script -i "$suite/silicon/cc1.data" --symfs "$suite/symfs" --itrace=b -F ip,addr |
		awk '$1 != "0" && $3 != "0" { print $1, $3 }' >branches
	xzcat "$suite/silicon/cc1.branches.xz" | diff - branches
}

# simpleperf's own count of each branch, by its offset. The program's code is at 0x1000.
test_simpleperf_files() {
	local file

	for file in formatted raw; do
		"$perf" script -i "$suite/simpleperf/$file.data" --symfs "$suite/symfs" --itrace=b \
			-F ip,addr,dso 2>/dev/null |
			awk '$2 ~ /etm_test_loop/ && $4 != "0" {
				n["1" substr($1, length($1) - 2)]++
			} END { for (from in n) print from ":" n[from] }' | sort >counts
		sed -n 's/->.*:/:/p' "$suite/simpleperf/loop.counts" | diff - counts
	done
}

# The count of each instruction, since simpleperf also ends a range at a branch not taken. It
# gives the return at 0x1088 no target.
autofdo_facts() {
	local first last count at

	grep '^//' "$1"
	sed -n '/->/{s/^1088->[0-9a-f]*/1088->0/;p}' "$1"
	grep -E '^\w+-\w+:' "$1" | while IFS=-: read -r first last count; do
		for ((at = 0x$first; at <= 0x$last; at += 4)); do
			echo "$at $count"
		done
	done | awk '{ n[$1] += $2 } END { for (at in n) print at, n[at] }' | sort
}

test_autofdo_text_of_simpleperf_files() {
	local file

	for file in formatted raw; do
		"$perf" data convert -i "$suite/simpleperf/$file.data" --symfs "$suite/symfs" \
			--to-autofdo "$file"
		diff <(autofdo_facts "$suite/simpleperf/loop.counts") \
			<(autofdo_facts "$file/etm_test_loop.autofdo")
	done
}

# Only these two have counts. Each of their instructions takes one cycle.
test_cycle_counts() {
	local name

	# shellcheck source=tools/perf/tests/shell/coresight/lib/build-sim.sh
	. "$TOP/tools/perf/tests/shell/coresight/lib/build-sim.sh"
	cs_build
	"$CS_BUILD/cs-sim" record --symfs "$CS_BUILD/symfs" --output template --cycle-counts \
		--cpus 1 --mode per-thread --trace uk --period 0 --timestamp 0 --no-sample-time \
		--no-context-ids --build-ids none --instructions 1000 "$CS_BUILD/text.program"
	for name in ete-maxspec0_commopt1 ete-src_addr; do
		"$TOP/tests/perf/snapshot-cycles.py" "$perf" "$suite/snapshots/$name" template
	done
}

run_tests
