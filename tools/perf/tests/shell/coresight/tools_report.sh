#!/bin/bash
# CoreSight report and annotate read added branch stacks
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}objdump" "${CS_CROSS}strip"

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
"${CS_CROSS}strip" --strip-debug symfs/usr/bin/mix
branch_history a --itrace=L1 -g flat,0,caller >pairs.txt
grep -q 'fibonacci +0$' pairs.txt
! grep -A1 '%$' pairs.txt | grep 'fibonacci +0$' || cs_fail "a target comes before its source"

cs_refused report a --no-itrace --stdio -b
cs_said a 'Use --itrace=L'

cs_equal "rows of --total-cycles" "" "$(cs_perf report a --itrace=L --stdio -q --total-cycles)"
cs_perf report a --itrace=L --stdio --total-cycles >/dev/null
cs_said a 'no cycle counts'

# With no cycles there is no IPC, and nothing to disassemble for it.
cs_perf report a --itrace=L --stdio -q -s symbol --objdump false >ipc.txt
cs_silent a
grep -qE ' fibonacci +- +- *$' ipc.txt

# mix is position-independent. Its function's last instruction always branches.
cs_perf annotate a --itrace=L --stdio -s next_value >annotated.txt
grep -qE '\sret\s+# -100.00%$' annotated.txt

# counted NAME OPTION...: the sum of the counts in next_value, and what the heading says of them.
counted() {
	cs_perf annotate "$@" -n -s next_value >counted.txt
	awk '/^ +[0-9]+ +(: +[0-9a-f]+:|[^: ])/ { n += $1 } END { printf "%d, ", n }' counted.txt
	grep -o 'percent: [a-z ]*' counted.txt
}

# Added stacks leave the samples as they are, in each interface.
samples=$(cs_perf report a --itrace=L --no-branch-stack --stdio -q -F sample,sym |
	awk '$3 == "next_value" { print $1 }')
for mode in --stdio --stdio2; do
	cs_equal "annotate $mode" "$samples, percent: local period" "$(counted a --itrace=L $mode)"
done

# With stacks that are in the file, --stdio2 counts something else, and says so.
cs_perf inject a --itrace=L --strip -o injected.data
branches=$(cs_perf script a --itrace=L -F ip,brstacksym | tr ' /' '\n' | grep -c 'next_value+')
cs_equal "annotate with recorded stacks" "$branches, percent: local period of branch ends" \
	"$(counted injected --stdio2)"

statistics() {
	cs_perf report a --itrace=L --stdio -s "$1" | sed -n '/Branch Statistics/,$p'
}
statistics comm | grep 'RET:'
cs_equal "branch statistics" "$(statistics addr_from,addr_to)" "$(statistics comm)"

# Hardware marks its branches. Each mark has one row, however they are mixed.
cs_perf inject a --itrace=L8 --strip -o marked.data
PYTHONPATH=$CS_DIR/lib "$CS_PYTHON" -B - <<-'EOF'
	import random
	from perfdata import Recording, Type
	random.seed(1)
	recording = Recording("marked")
	for sample in recording.of_type(Type.SAMPLE):
	    end = len(sample.body)
	    if end > 8 * 24 and sample.get("Q", end - 8 * 24 - 8) == (8,):
	        for i in range(8):
	            # Mispredicted or predicted, and then in_tx and abort.
	            sample.set("Q", end - 24 * i - 8, random.choice((1, 2)) | random.randrange(4) << 2)
	recording.save("marked")
EOF
for key in mispredict in_tx abort; do
	cs_perf report marked --stdio -q -b -s "$key,dso_from" |
		awk '$1 ~ /%$/ { print $2, $3 }' | sort >rows.txt
	cs_equal "rows of $key for the program" 2 "$(grep -c '^. mix$' rows.txt)"
	cs_equal "repeated rows of $key" "" "$(uniq -d rows.txt)"
done
