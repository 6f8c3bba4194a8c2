#!/bin/bash
# CoreSight --itrace=i and b: the same samples as unmodified perf
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

[ -x "${CS_BASE_PERF:-}" ] || cs_lacks "CS_BASE_PERF does not name an unmodified perf"

# both NAME OPTION...: writes the synthesized samples of each perf to "ours" and "theirs".
both() {
	cs_perf script "$@" | grep -v cycles >ours
	"$CS_BASE_PERF" script -i "$1.data" --symfs symfs "${@:2}" 2>/dev/null | grep -v cycles >theirs
}

same() {
	diff theirs ours >differences || cs_fail "$1 differs: $(head differences)"
	echo "$1: $(wc -l <ours) lines alike"
}

# Nothing interrupts these, since unmodified perf loses branches at interrupts.
calm=(--cpus 1 --period 0 --tick 1e9 --instructions 3e5 text)
cs_record timed "${calm[@]}"
cs_record timeless --mode per-thread --unit juno --timestamp 0 --no-sample-time "${calm[@]}"

for name in timed timeless; do
	for itrace in i1000i i7i; do
		both "$name" --itrace="$itrace" -F comm,pid,tid,cpu,event,period,ip,sym,dso,insn
		same "$name $itrace"
	done

	for itrace in b c; do
		both "$name" --itrace="$itrace" -F comm,pid,tid,cpu,event,period,flags,ip,addr
		# It calls a plain BR a return, and loses branches where the run is interrupted to end it.
		sed -Ei 's/ (return|jmp) +/ jump /' ours theirs
		sed -i "$(($(wc -l <ours) - 2)),\$d" ours theirs
		same "$name $itrace"
	done
done
