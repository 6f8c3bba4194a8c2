#!/bin/bash
# CoreSight without --itrace, a sampled recording is read as its samples
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}objdump"

# alike ITRACE COMMAND NAME OPTION...: the command needs no --itrace=ITRACE.
alike() {
	cs_perf "${@:2}" --itrace="$1" >asked.txt
	cs_perf "${@:2}" >default.txt
	cs_silent "$3"
	grep -q fibonacci default.txt
	diff asked.txt default.txt || cs_fail "$2 ${*:4} differs from --itrace=$1"
}

events() {
	sed -n "s/^# .*[eE]vent '\([a-z]*\).*/\1/p" | xargs
}

cs_record a --zero-ip 40 --instructions 3e5 mix
cs_record b --zero-ip 40 --instructions 2e5 mix

cs_perf report a --stdio -F sample,sym >plain.txt
cs_silent a
cs_equal "events" cycles "$(events <plain.txt)"
cs_equal "user samples" "$(wc -l <a.samples)" "$(awk '$2 == "[.]" { n += $1 } END { print n }' plain.txt)"
alike L report a --stdio --no-branch-stack
alike L report a --stdio -b
alike L report a --stdio --branch-history --no-inline
alike G report a --stdio -g graph
for field in brstack brstacksym brstackoff brstackinsn; do
	alike L script a -F ip,sym,$field
done
alike L script a -F +brstacksym
alike G annotate a --stdio2 -n -s fibonacci
cs_python damage pipe a piped
perf report -i - --symfs "$PWD/symfs" --stdio -F sample,sym < <(cat piped.data) |
	diff - plain.txt

echo "What is asked for, and other recordings, are as before"
cs_equal "--itrace" "cycles branches instructions" "$(cs_perf report a --stdio --itrace | events)"
cs_perf script a -F event | grep -c branches
cs_record unsampled --period 0 --instructions 3e5 mix
cs_equal "no samples" "branches instructions" "$(cs_perf report unsampled --stdio | events)"
cs_record timeless --mode per-thread --timestamp 0 --no-sample-time --zero-ip 40 --instructions 1e5 mix
cs_equal "no times" cycles "$(cs_perf report timeless --stdio | events)"
cs_silent timeless

echo "diff"
compare() {
	perf diff --symfs "$PWD/symfs" -s sym "$@"
}
compare a.data b.data >placed.txt
grep -q fibonacci placed.txt
! grep -F '[k]' placed.txt || cs_fail "diff leaves samples at 0"
compare --itrace=L a.data b.data | diff - placed.txt
compare piped.data b.data | diff - placed.txt
compare --no-itrace a.data b.data | grep -F '[k]'
compare --itrace=i1000i a.data b.data | events | grep -w instructions
cs_equal "diff with no samples" "" "$(compare -q unsampled.data unsampled.data)"
perf diff --symfs "$PWD/symfs" --stream a.data b.data | grep -c 'hot chain pair'
