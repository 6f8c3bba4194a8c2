#!/bin/bash
# CoreSight report and annotate read added branch stacks
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}objdump"

# branch_history NAME OPTION...
branch_history() {
	cs_perf report "$@" --stdio --branch-history --no-inline
}

cs_record a --zero-ip 30 --depth 1024 --instructions 3e5 mix

# Branch mode is the default, and counts each entry of each stack once.
entries=$(awk '{ n += $4 < 64 ? $4 : 64 } END { print n }' a.truth)
for mode in --stdio -b; do
	cs_equal "branches in report $mode" "$entries" \
		"$(cs_perf report a --itrace=L --stdio $mode | awk '/Event count/ { print $NF }')"
done

cs_perf report a --itrace=G --stdio -q -g none -s sym >children.txt
grep -qE '^ +[1-9][0-9]\.[0-9]+% .* main( |$)' children.txt

branch_history a --itrace=L >shallow.txt
! grep -E '(predicted|cycles):[0-9]' shallow.txt || cs_fail "unknown values are shown as 0"
grep -qE ' N/A +0 +N/A ' shallow.txt

# The newest branches are the same however deep the stacks are.
cmp <(branch_history a --itrace=L8) <(branch_history a --itrace=L1024 --max-stack 8)
cs_silent a
branch_history a --itrace=L1024 --max-stack 1024 -g flat,0 >deep.txt
cs_silent a
branch_history a --itrace=L127 --max-stack 1024 -g flat,0 >limit.txt
(($(wc -l <deep.txt) > $(wc -l <limit.txt))) || cs_fail "deep stacks add nothing to the paths"

# In caller order the call comes before the function's first instruction.
branch_history a --itrace=L1 -g flat,0,caller >pairs.txt
grep -q 'fibonacci +0$' pairs.txt
! grep -A1 '%$' pairs.txt | grep 'fibonacci +0$' || cs_fail "a target comes before its source"

cs_refused report a --no-itrace --stdio -b
cs_said a 'Use --itrace=L'

cs_equal "rows of --total-cycles" "" "$(cs_perf report a --itrace=L --stdio -q --total-cycles)"
cs_perf report a --itrace=L --stdio --total-cycles >/dev/null
cs_said a 'no cycle counts'

# mix is position-independent. Its function's last instruction always branches.
cs_perf annotate a --itrace=L --stdio -s next_value >annotated.txt
grep -qE '\sret\s+# -100.00%$' annotated.txt

# --stdio2 counts branches, not samples, when it has branch stacks.
cs_perf inject a --itrace=L --strip -o injected.data
cs_perf annotate a --itrace=L --stdio2 -n -s next_value | grep -E '^ +[1-9]' >direct.txt
cs_perf annotate injected --stdio2 -n -s next_value | grep -E '^ +[1-9]' | cmp - direct.txt
branches=$(cs_perf script a --itrace=L -F ip,brstacksym | tr ' /' '\n' | grep -c 'next_value+')
cs_equal "ends of branches" "$branches" "$(awk '{ n += $1 } END { print n }' direct.txt)"

statistics() {
	cs_perf report a --itrace=L --stdio -s "$1" | sed -n '/Branch Statistics/,$p'
}
statistics comm | grep 'RET:'
cs_equal "branch statistics" "$(statistics addr_from,addr_to)" "$(statistics comm)"
