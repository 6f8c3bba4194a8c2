#!/bin/bash
# CoreSight report --branch-history keeps the call chain
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

cs_need "${CS_CROSS}strip"

# Without source lines, each step of a path is a function and an offset.
"${CS_CROSS}strip" --strip-debug symfs/usr/bin/mix symfs/usr/lib/*.so symfs/vmlinux \
	symfs/lib/modules/*/driver.ko

# paths NAME ITRACE ORDER: each sample's path, as a line of functions.
paths() {
	cs_perf report "$1" --itrace="$2" --stdio --quiet --branch-history --no-children \
		--sort symbol -g "folded,0,$3,function,count" |
		awk '/^[0-9]/ { n = $1; sub(/^[0-9]+ /, ""); gsub(/ \+[0-9]+/, ""); gsub(/;/, " ")
				while (n--) print }' | sort
}

reversed() {
	awk '{ for (i = NF; i; i--) printf "%s%s", $i, (i > 1 ? " " : "\n") }' | sort
}

cs_record a --call-chains --trace uk --event uk --period 1009 --instructions 3e5 mix

# However many branches there are, each path still leads to the outermost function.
outermost=$(cs_perf script a --no-itrace --no-inline -F ip,sym | grep -cw _start)
((outermost > 100))
for itrace in L1 L64; do
	cs_equal "paths to _start with $itrace" "$outermost" \
		"$(paths a "$itrace" callee | grep -c ' _start$')"
	cs_equal "paths from _start with $itrace" "$outermost" \
		"$(paths a "$itrace" caller | grep -c '^_start ')"
done
paths a L1 callee >newest
paths a L1 caller | reversed | diff newest -

# One branch comes before the whole chain, but for the function that it called, if any.
cs_perf script a --itrace=L1 --no-inline -F ip,sym,brstacksym | awk -v RS= -F '\n' '
	split($NF, branch, "/") > 1 {
		path = branch[2] " " branch[1]
		gsub(/\+0x[0-9a-f]+/, "", path)
		for (i = $NF ~ /CALL/ && $NF !~ /SYSCALL/ ? 2 : 1; i < NF; i++)
			path = path " " substr($i, 19)
		print path
	}' >expected

# Code with no symbol is named in two ways, and a stub in the PLT is not in the chain.
named() {
	sed -E 's/0x[0-9a-f]+/[unknown]/g' "$1" |
		grep -E '^(fibonacci|next_value|interpret|do_notify_resume) ' | sort
}
named expected | grep '^do_notify_resume .* work_with' >/dev/null
diff <(named expected) <(named newest)

# The chains of G serve as well.
cs_record bare --instructions 3e5 mix
paths bare L64G64 callee | grep ' work_with main' >/dev/null
