#!/bin/bash
# CoreSight inject keeps unusual and oversized records
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

# refit WHAT [OPTION...]: makes a.data; see refit.py.
refit() {
	cs_record a --samples 40 mix
	cs_python refit a "$@"
}

fields_line_up() {
	cs_equal "weights" "$(seq "$(wc -l <a.truth)")" \
		"$(cs_perf script out -G -F hw:weight | awk 'NF { print $1 }' | sort -n)"
}

stack_dump_sizes() {
	cs_perf script out -D | sed -n 's/.*ustack: size \([0-9]*\).*/\1/p' | sort -u
}

echo "The unused part of a stack dump makes room"
refit stack --used 4096
inject a --itrace=G64L
cs_silent a
has_stacks a
cs_equal "stack dump" 4096 "$(stack_dump_sizes)"
fields_line_up

# The dump has 65448 bytes. The count and ten branches take 248.
echo "Then the oldest branches go"
refit stack --used $((65448 - 248))
inject a --itrace=L
cs_said a "[0-9]+ samples were shortened"
has_stacks a --depth 10
cs_equal "stack dump" $((65448 - 248)) "$(stack_dump_sizes)"
fields_line_up

echo "Then the end of the dump"
refit stack
inject a --itrace=L
cs_said a "$(wc -l <a.truth) samples were shortened"
has_stacks a --min-full 0 --show 0
cs_equal "stack dump" $((65448 - 8)) "$(stack_dump_sizes)"
fields_line_up

echo "Or of the raw data"
refit raw
inject a --itrace=GL
cs_said a "samples were shortened"
has_chains a --min-full 0 --show 0
fields_line_up

echo "Branch counters"
refit counters
inject a --itrace=L
has_stacks a
fields_line_up

echo "Samples that read a group"
refit group
inject a --itrace=L
cs_equal "samples" "$(wc -l <a.truth)" "$(records out SAMPLE)"
has_stacks a

echo "A read record is not a sample"
refit read
inject a --itrace=L
cs_equal "read records" 1 "$(records out READ)"
has_stacks a

echo "Deferred call chains"
refit deferred
inject a --itrace=L
cs_equal "chains" "$(cs_chains a --no-itrace)" "$(cs_chains out)"
cs_equal "deferred chains" "$(wc -l <a.truth)" "$(records out CALLCHAIN_DEFERRED)"
inject a --drop-callchains
cs_equal "deferred chains" 0 "$(records out CALLCHAIN_DEFERRED)"

echo "Compressed records"
if perf check feature -q zstd; then
	cs_record plain --instructions 3e5 mix
	cs_python damage compress plain z
	inject z --itrace=L
	has_stacks z
	cs_equal "header" "" "$(perf report --header-only -i out.data | grep '^# compressed')"
	inject_to_pipe z --itrace=L -B
	has_stacks z

	cs_record plain --call-chains --instructions 1e5 mix
	cs_python damage compress plain z
	cs_python damage pipe z p
	perf inject --drop-callchains -o out.data <p.data
	cs_equal "samples" "$(cs_perf script plain --no-itrace -G -F tid,ip)" \
		"$(cs_perf script out --no-itrace -F tid,ip)"
fi

echo "A write that fails is an error, even the last one"
cs_record tiny --samples 2 mix
(trap '' XFSZ; ulimit -f 1; cs_refused inject tiny --itrace=L -o full.data)
cs_said tiny "File too large"
