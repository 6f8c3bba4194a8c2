#!/bin/bash
# CoreSight --itrace=i, with l and g: instruction samples
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# check NAME PERIOD ITRACE [CHECK OPTION...]
check() {
	local fields=tid,event,period,ip

	[[ $3 != *l* ]] || fields+=,brstack
	cs_perf script "$1" --itrace="i$2i$3" -F "$fields" |
		cs_python check_path instructions "$1" --period "$2" "${@:4}"
}

cs_record one --path --cpus 1 --instructions 4e5 mix
check one 1000 l16 --branches 16
check one 97 g16 --callers 2
cs_record timeless --path --cpus 1 --mode per-thread --timestamp 0 --no-sample-time --period 0 \
	--unit juno --instructions 2e5 text
check timeless 1000 l64 --branches 64

cs_record every --path --sink shared --instructions 6e4 --tick 2000 mix text
check every 1 ''

# Each window ends in a sample with its last branches, however long the period.
cs_record paused --path --cpus 1 --windows --period 700 --resume-period 5003 --zero-ip 0 \
	--instructions 2e5 text
cs_record strobed --path --cpus 1 --strobe-on 700 --strobe-off 4300 --period 0 \
	--instructions 2e5 text
awk '$4 { print $5 }' paused.truth >paused.last
awk '$5 == "end" && last { print last } { last = $3 != 0 && $4 != 0 ? $3 "/" $4 : "" }' \
	strobed.path >strobed.last
for name in paused strobed; do
	cs_perf script "$name" --itrace=i1000000il16 -F tid,event,period,ip,brstack >samples
	cs_python check_path excerpts "$name" <samples
	test -s "$name.last"
	# The last branch is the newest entry, unless the sample is at that very branch.
	while IFS=/ read -r from to; do
		grep -Eq "instructions.*: +($from |[0-9a-f]+ 0x$from/0x$to/)" samples ||
			cs_fail "$name: no sample closes the window that ends with $from/$to"
	done <"$name.last"
done
