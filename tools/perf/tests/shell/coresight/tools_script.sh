#!/bin/bash
# CoreSight script shows added stacks, and loads only the symbols it needs
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_record a --zero-ip 30 --instructions 3e5 mix

cs_equal "default fields with L" \
	"$(cs_stacks a --itrace=L | grep -o ' 0x[0-9a-f]*')" \
	"$(cs_perf script a --itrace=L | grep -o ' 0x[0-9a-f]*')"
cs_perf script a --itrace=L -F ip >chosen.txt
! grep / chosen.txt || cs_fail "branches that were not asked for"

cs_perf script a --itrace=G >chains.txt
grep -qE '^\s+[0-9a-f]+ main\+0x' chains.txt
cs_equal "lines with --hide-call-graph" "$(wc -l <a.samples)" \
	"$(cs_perf script a --itrace=G --hide-call-graph | wc -l)"

# A zero-IP sample is marked as a kernel sample, but its branches are in user code.
cs_perf script a --itrace=L -F ip,brstacksym | grep -E '^ +0[^0-9]' >zero.txt
grep -q 'fibonacci+0x' zero.txt

# With i and b together, a branch comes right after its instruction.
cs_record calm --cpus 1 --period 0 --tick 1e9 --instructions 2e4 text
cs_perf script calm --itrace=i1ib -F event,ip | awk '
	/branches/ && $2 != 0 { n++; late += $2 != last }
	/instructions/ { last = $2 }
	END { print (n > 1000), late }' >order.txt
cs_equal "many branches, and none out of place" "1 0" "$(<order.txt)"

# With -v each sample is looked up and formatted, and no text is remembered.
afresh() {
	cs_perf script "$@" >remembered.txt
	cs_perf script "$@" -v >afresh.txt
	[ -s afresh.txt ]
	cmp remembered.txt afresh.txt || cs_fail "script $*: $(diff {remembered,afresh}.txt | head -4)"
}

# Here the same addresses come to have other names, in a thread that does too.
cs_record exec --exec text --trace uk --event uk --cpus 2 --period 101 --instructions 1e5 mix
afresh exec --itrace=bi7i
afresh exec --itrace=b --deltatime --ns -F +flags,+pid,+misc
afresh exec -F comm,time,ip,sym --itrace=e
afresh a --itrace=b
for stack in brstack,dso brstacksym brstackoff,dso; do
	afresh exec --itrace=L16 -F ip,$stack
	afresh a --itrace=L16 -F ip,$stack
done

# A search for symbols shows in the debug output if it finds no file.
cs_perf inject a --itrace=L --strip -o injected.data
cs_perf script injected -F tid,time,ip,brstack >with-files.txt
rm -r symfs/*
cs_perf script injected -v -F ip,sym >/dev/null
cs_said injected 'without symbols'
cs_perf script injected -v -F tid,time,ip,brstack >without-files.txt
! grep 'without symbols' injected.err || cs_fail "a needless search for symbols"
cmp with-files.txt without-files.txt
