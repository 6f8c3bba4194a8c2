#!/bin/bash
# CoreSight report and annotate show the cycles of blocks
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}objdump" "${CS_CROSS}strip"

# Blocks are then named by symbol and offset, and not by line.
"${CS_CROSS}strip" -g symfs/usr/bin/mix

# check PERIOD ITRACE. At this threshold, many a stack's newest entry has no cycles.
check() {
	local itrace=$2 all n cycles end share ipc

	cs_record a --cycle-counts --cycle-threshold 4 --period "$1" --instructions 3e5 mix

	# next_value() is one block. Its entries all take the same time, if that is known.
	cs_perf script a --itrace="$itrace" -F event,brstacksym | tr -s ' ' '\n' |
		awk -F / '$6 { all += $6 } $6 && /^next_value/ { n++; cycles = $6; end = $1 }
			END { sub(/.*\+/, "", end); print all, n, cycles, end }' >entries
	read -r all n cycles end <entries
	share=$(awk "BEGIN { printf \"%.2f%%\", 100 * $n * $cycles / $all }")
	ipc=$(awk "BEGIN { printf \"%.2f\", ($((end)) / 4 + 1) / $cycles }")

	cs_equal "the row of --total-cycles" "$share $cycles [next_value+0 -> next_value+$((end))]" \
		"$(cs_perf report a --itrace="$itrace" --stdio --total-cycles |
			awk '/next_value/ { print $1, $4, $5, $6, $7 }')"

	cs_equal "the IPC of -s symbol" "$ipc [100.0%]" \
		"$(cs_perf report a --itrace="$itrace" --stdio -b -s symbol |
			awk '/next_value/ { print $(NF - 1), $NF }')"

	cs_perf annotate a --itrace="$itrace" --stdio2 -s next_value >annotated
	grep -qE " $ipc +$cycles +\S* ret" annotated || cs_fail "no cycles in $(<annotated)"
	cs_equal "lines with the IPC" $((end / 4 + 1)) "$(grep -cE "^.{7} +$ipc " annotated)"
}

check 1009 L8
check 0 y1000tl8

# Two branches in a row hardly ever have a count at the default threshold.
cs_record sparse --cycle-counts --instructions 1e5 mix
cs_perf report sparse --itrace=L --stdio --total-cycles >/dev/null
cs_said sparse 'no cycle counts' 'cycacc,cc_threshold=1'
