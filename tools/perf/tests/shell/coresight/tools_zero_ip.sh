#!/bin/bash
# CoreSight zero-IP samples count in report, annotate and script
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}nm" "${CS_CROSS}objdump"

FUNCTION=fibonacci
read -r offset size _ < <("${CS_CROSS}nm" -S symfs/usr/bin/mix | grep " $FUNCTION$")

# count_truth NAME: sets how many samples there are, and how many belong to FUNCTION.
count_truth() {
	local base ip address

	base=$(cs_perf script "$1" --no-itrace --show-mmap-events |
		sed -n 's,.*\[\(0x[0-9a-f]*\)(.* /usr/bin/mix$,\1,p')
	all=0 inside=0 zero_inside=0
	while read -r _ _ ip _ address _; do
		all=$((all + 1))
		((0x$address >= base + 0x$offset && 0x$address < base + 0x$offset + 0x$size)) ||
			continue
		inside=$((inside + 1))
		((0x$ip)) || zero_inside=$((zero_inside + 1))
	done <"$1.samples"
	((zero_inside > 0)) || cs_fail "$1 has no zero-IP sample in $FUNCTION"
}

# rows NAME OPTION...: prints each row's samples and sort keys.
rows() {
	cs_perf report "$@" --stdio -q --no-branch-stack --no-children -g none | grep .
}

sum() {
	awk '{ n += $1 } END { print n + 0 }'
}

# check NAME [OPTION...]
check() {
	local filter

	echo "Checking $*"
	cs_equal "user rows" "$all" "$(rows "$@" -F sample,sym | grep -F '[.]' | sum)"
	cs_equal "system time" "0.00% 100.00%" \
		"$(rows "$@" -F overhead_sys,overhead_us,comm | awk '{ print $1, $2 }')"

	cs_equal "report --symbols" "$inside" \
		"$(rows "$@" --symbols "$FUNCTION" -F sample,comm | sum)"
	for filter in --dsos=mix -U; do
		cs_equal "report $filter" "$inside" \
			"$(rows "$@" "$filter" -F sample,sym | grep -w "$FUNCTION" | sum)"
	done

	cs_equal annotate "$inside" "$(cs_perf annotate "$@" --stdio -n -s "$FUNCTION" |
		grep -E '^ +[0-9]+ : +[0-9a-f]+:' | sum)"

	cs_perf script "$@" --hide-call-graph --dsos mix -F ip,sym >script.txt
	cs_equal "script --dsos" "$inside" "$(grep -cw "$FUNCTION" script.txt)"
	cs_equal "script's zero IPs" "$zero_inside" "$(grep -cE "^ +0 $FUNCTION$" script.txt)"
}

cs_record plain --zero-ip 40 --instructions 1e6 mix
count_truth plain
check plain --itrace=L
check plain --itrace=G
check plain --itrace=LG
for letter in L G; do
	cs_perf inject plain --itrace=$letter --strip -o "injected$letter.data"
	check "injected$letter"
done

cs_equal "--branch-history" "$inside" \
	"$(rows plain --itrace=L --branch-history -F sample,sym | grep -w "$FUNCTION" | sum)"

# With nothing to go by, the samples stay where the kernel put them.
cs_equal "samples left in the kernel" "$(awk '$3 == "0"' plain.samples | wc -l)" \
	"$(rows plain --no-itrace -F sample,sym | grep -F '[k]' | sum)"

cs_record chains --zero-ip 40 --instructions 1e6 --call-chains mix
count_truth chains
check chains --itrace=L
check chains --no-itrace
