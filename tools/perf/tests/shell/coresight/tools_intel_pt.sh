#!/bin/bash
# Intel PT in script and inject, beside unmodified perf
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

[ -x "${CS_BASE_PERF:-}" ] || cs_lacks "CS_BASE_PERF does not name an unmodified perf"

cs_python intel_pt pt symfs
cs_python intel_pt pebs symfs pebs

# unmodified COMMAND NAME [OPTION...]: it is native, so an emulated perf's CPU ID is not for it.
unmodified() {
	env -u PERF_CPUID "$CS_BASE_PERF" "$1" -i "$2.data" --symfs "$PWD/symfs" "${@:3}" \
		2>unmodified.err
}

# same NAME [OPTION...]: perf script prints what it always did.
same() {
	cs_perf script "$@" >ours
	unmodified script "$@" | diff - ours || cs_fail "perf script ${*:2} differs on $1"
	diff unmodified.err "$1.err"
	[ -s ours ] || cs_fail "perf script ${*:2} prints nothing for $1"
}

# newest COMMAND...: the IP of each sample that it prints, and the branch before that.
newest() {
	"$@" -F ip,brstack | sed -E 's/^ +//; s,(/0x[0-9a-f]+)/.*,\1,; s/ +$//'
}

views() {
	same pt
	same pt --itrace=be -F +flags,+addr --ns
	same pt --itrace=be -F ip,addr
	same pt --itrace=i3ige -F +insn,+insnlen
	same pt --itrace=i5il4e -F ip,brstack
	same pt --itrace=LGe -F ip,brstack
	same pt --call-ret-trace
	same pebs --itrace=oe
}
views
grep -q ' leaf+0x1 ' ours
newest cs_perf script pt --itrace=L | diff pt.truth -

# With no fields chosen, the stacks that were asked for are shown.
cs_perf script pt --itrace=L | diff <(unmodified script pt --itrace=L -F +brstack) -

# injects NAME ITRACE [OPTION...]: both perfs read from the output what the trace gave before.
injects() {
	unmodified script "$1" --itrace="$2" --ns "${@:3}" | sort >direct
	[ -s direct ] || cs_fail "--itrace=$2 gives nothing for $1"
	for write in inject inject_to_pipe; do
		"$write" "$1" --itrace="$2"
		cs_perf script out --ns "${@:3}" | sort | diff direct -
		unmodified script out --ns "${@:3}" | sort | diff direct -
	done
}
injects pt b
injects pt i7i
injects pt L -F +brstack
injects pt G
injects pebs o

# This is the command of perf-intel-pt(1) for AutoFDO. Its stacks are marked as what they are.
inject pt --itrace=i5il4 --strip
unmodified script out -F ip,brstack |
	diff <(unmodified script pt --itrace=i5il4 -F event,ip,brstack | sed -n 's/^ *instructions:[a-zH]*: //p') -
cs_equal "the kind of stack" ANY "$(attribute instructions branch_sample_type)"

inject pt --itrace=L --strip
newest unmodified script out | diff pt.truth -

# Samples that are inside the trace get stacks from L and l together.
inject pebs --itrace=oLl
newest unmodified script out | diff pebs.truth -

# Missing code gives the same errors.
rm symfs/usr/lib/x86.so
views
cs_perf script pt --itrace=e >errors
cs_equal "errors for one missing file" 1 "$(grep -c 'Failed to get instruction' errors)"
rm symfs/usr/bin/x86
same pt
