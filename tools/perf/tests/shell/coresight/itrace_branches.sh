#!/bin/bash
# CoreSight --itrace=b, c, r and e: every branch, once
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

try() {
	cs_record "$1" --path --instructions 4e5 "${@:2}"
	cs_branches "$1" --itrace=b | cs_python check_path branches "$1"
}

try trbe --threads 3 --signals 5 mix
cs_silent trbe
try shared --unit juno --sink shared --cpus 4 --threads 4 --at-targets --period 503 mix
try vhe --unit vhe --sync-period 128 text
try options --return-stack --cycle-counts --timestamp-markers text
try broadcast --branch-broadcast --timestamp 1 text
try per-thread --mode per-thread mix
try timeless --mode per-thread --unit juno --sink shared --timestamp 0 --no-sample-time \
	--no-context-ids --period 0 text
try pause --period 2003 --resume-period 4513 --threads 2 mix
try strobed --strobe-on 700 --strobe-off 300 text
try exec --forks 1 --exec text --instructions 6e5 mix
try kernel --mode system-wide --trace uk --event uk --threads 2 --tick 4000 mix

cs_branches trbe --itrace=c | cs_python check_path branches trbe --flags call
cs_branches trbe --itrace=r | cs_python check_path branches trbe --flags return

# Each stretch of trace in which anything ran has its two marks.
cs_branches trbe --itrace=b >branches
stretches=$(awk '$5 ~ /^(irq|fault)$/ && $3 == began[$2] { n-- }
		 { n += $5 == "begin"; began[$2] = $5 == "begin" ? $4 : "" }
		 END { print n }' trbe.path)
cs_equal "begin marks" "$stretches" "$(grep -c 'tr strt' branches)"

# As in unmodified perf, the last stretch on each of the two CPUs can lack its end mark.
check_ends() {
	local lacking=$(($2 - $(grep -c "$1" branches)))

	((lacking >= 0 && lacking <= 2)) || cs_fail "$lacking of $2 marks '$1' are missing"
}
check_ends 'tr end' "$stretches"
check_ends 'tr end *syscall' "$(grep -c syscall trbe.path)"

# Samples and side-band events come out as one sequence in time.
cs_perf script shared --itrace=b --ns --show-switch-events --show-mmap-events -F time |
	awk '$1 + 0 { print $1 }' | sort -cn

cs_perf script trbe --itrace=e -F tid >errors
cs_equal "errors in good trace" 0 "$(grep -c 'trace error' errors || true)"
try overflows --overflows 30000 text
cs_said overflows 'has gaps' 'overflowed'
cs_perf script overflows --itrace=e -F tid >errors
cs_equal overflows "$(grep -c ' end$' overflows.path)" "$(grep -c 'trace error.*overflowed' errors)"
