#!/bin/bash
# CoreSight inject writes branch stacks and call chains
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

cs_record a --threads 2 --instructions 4e5 mix
samples=$(wc -l <a.truth)

for options in "" --strip --sched-stat; do
	# shellcheck disable=SC2086 # no option is no word
	inject a --itrace=L $options
	cs_silent a
	has_stacks a --some zero-ip
	cs_equal "trace buffers" 0 "$(records out AUXTRACE)"
done

echo "The other fields stay"
fields=(--ns -F "comm,pid,tid,cpu,time,event,period,misc,ip")
cs_equal "samples" "$(cs_perf script a --no-itrace "${fields[@]}")" \
	"$(cs_perf script out "${fields[@]}")"

echo "The attributes describe the stacks"
cs_equal "branch_sample_type" ANY "$(attribute cycles branch_sample_type)"
cs_perf script out -F ip,brstackinsn >/dev/null
cs_perf report out --stdio | grep 'Source Symbol' >/dev/null

inject a --itrace=G64 --strip
has_chains a --some zero-ip
cs_equal "branch_sample_type" "" "$(attribute cycles branch_sample_type)"

inject a --itrace=G64L16
has_stacks a --depth 16
has_chains a

for itrace in i5000il b; do
	inject a --itrace=$itrace --strip
	synthesized=$(records out SAMPLE)
	((synthesized > 0)) || cs_fail "--itrace=$itrace synthesized nothing"
	cs_equal "recorded samples" "" "$(cs_stacks out | grep cycles)"
	cs_stacks out >alone

	inject a --itrace=${itrace}G64L --strip
	has_stacks a
	cs_equal "samples" $((samples + synthesized)) "$(records out SAMPLE)"
	cs_stacks out | grep -v cycles | diff -b alone -
done

inject a --itrace=i5000il
cs_equal "branch_sample_type" ANY "$(attribute instructions branch_sample_type)"

echo "A dump decodes nothing, so its samples lack the stacks that were asked for"
cs_equal "samples" "$samples" "$(cs_perf script a -D --itrace=GL | grep -c PERF_RECORD_SAMPLE)"

echo "Trace inside the samples"
cs_record s --aux-sample 8192 --instructions 4e5 mix
inject s --itrace=L
has_stacks s --some zero-ip
cs_equal "aux_sample_size" "" "$(attribute cycles aux_sample_size)"
[[ $(attribute cycles sample_type) != *AUX* ]] || cs_fail "the samples still claim to hold trace"

echo "Recorded stacks stay"
cs_record r --call-chains --branch-stack 8 --instructions 2e5 mix
inject r --itrace=G2L
cs_equal "stacks" "$(cs_stacks r --no-itrace)" "$(cs_stacks out)"
cs_equal "chains" "$(cs_chains r --no-itrace)" "$(cs_chains out)"

echo "Call chains can be dropped"
cs_record c --call-chains --instructions 2e5 mix
inject c --itrace=L --drop-callchains
has_stacks c
cs_equal "lines" "$(wc -l <c.truth)" "$(cs_perf script out -F pid,ip,brstack | wc -l)"
inject c --drop-callchains
cs_stacks out --itrace=L | cs_python check stacks c
[[ $(attribute cycles sample_type) != *CALLCHAIN* ]] || cs_fail "the call chains are still there"

echo "Samples with empty stacks can be dropped"
cs_record p --period 701 --resume-period 2503 --instructions 2e5 mix
cs_stacks p --itrace=L >all
grep 0x all >full
(($(wc -l <full) < $(wc -l <all))) || cs_fail "no stack is empty"
inject p --itrace=L --strip --drop-empty-stacks
cs_stacks out | diff -b full -
inject p --itrace=L --strip
mv out.data kept.data
inject kept --drop-empty-stacks
cs_stacks out | diff -b full -
inject p --drop-empty-stacks
cs_equal "samples that have no stack" "$(wc -l <all)" "$(records out SAMPLE)"
cs_refused inject kept --drop-empty-stacks --convert-callchain -o out.data
cs_said kept "cannot be used"

echo "With no trace, a chain is the sampled address"
inject a --no-itrace
mv out.data bare.data
inject bare --itrace=GL
cs_said bare "No instruction trace"
has_stacks a --min-full 0 --show 0
cs_equal "addresses" "$(awk '$3 != 0 { print $3 }' a.truth | sort)" \
	"$(cs_perf script out -F ip | awk 'NF { print $1 }' | sort)"

cs_refused inject a --itrace=G --drop-callchains -o out.data
cs_said a "cannot be used"
cs_refused inject a --itrace=L --convert-callchain -o out.data
cs_said a "cannot be used"
