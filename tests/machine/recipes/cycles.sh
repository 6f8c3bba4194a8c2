# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Cycle counts against the truth, and the walk-through of docs/latency.md.

score_cycles() {
	"$MACHINE/score-cycles.py" . "$@" 2>>messages
}

# counted THRESHOLD LEVELS: perf record, with the trace and the samples at those levels.
counted() {
	echo "perf record -m,16M -e cs_etm/cycacc,cc_threshold=$1/$2 -e cycles/period=10007/$2"
}

# About half of the entries have cycles at the least threshold.
recipe cycles-threads "$(counted 1 u) -- work threads 30" check='score; score_cycles --known 30'
recipe cycles-default "$(counted 0 u) -- work spin 100" check='score; score_cycles --counted 80'
recipe cycles-etmv4 "$(counted 1 u) -- work syscalls 50" check='score_cycles --known 30' \
	boards=etr may_say='AUX data lost|samples got no branch history'
recipe cycles-kernel "$COPY_KALLSYMS; $(counted 1 '') -- work faults 20" \
	check='score --kernel; score_cycles --kernel --known 30'

latency_commands() {
	awk '/^```/ { code = /sh$/; next } code' "$TOP/docs/latency.md"
}

# The guest has recorded. Each later step must lead to oldest(), which evict() calls 256 times.
latency_check() {
	# shellcheck disable=SC2317 # the page's commands call it
	perf() { decode "$@"; }

	eval "$(latency_commands | grep -v '^perf record')" >steps
	head -n 60 steps
	[ "$(wc -l <requests)" -eq 700 ]
	grep -E '^ +9[89]\.[0-9]+% +\[\.\] oldest' steps
	grep -A 1 -e '---evict' steps | grep -w handle
	[ "$(grep -cE ': +return .*oldest' steps)" -eq 256 ]
	[ "$(grep -cE ': +return .*oldest.*IPC: 1.00' steps)" -gt 200 ]
	grep -m 1 -F ' -> ' steps | grep -F '[oldest+'
	grep -E ' 1\.00 +[0-9]+ +\S+ (b\.|cb)' steps
}

# With a real-time priority, no other request can be slow for having waited for the CPU.
recipe latency "cp /usr/bin/server .; chrt -f 1 $(latency_commands | grep '^perf record')" \
	check=latency_check
