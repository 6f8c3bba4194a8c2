#!/bin/bash
# CoreSight --itrace=b and il: where a stretch of trace ends
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# The code from one branch's target to the next one's source ran, so no range may go backward.
cs_record targets --cpus 1 --at-targets --period 503 --instructions 1e5 text
cs_perf script targets --itrace=b -F event,ip,addr | awk '
	function padded(address) { return sprintf("%17s", address) }
	$1 !~ /^branches/ { next }
	$2 != "0" && target != "0" && padded($2) < padded(target) { backward++ }
	{ target = $4; ends += $4 == "0" }
	END { print backward + 0, (ends > 100) }' >ranges
cs_equal "backward ranges, and whether there are many ends" "0 1" "$(<ranges)"

# The trace is the same without the C library, and there are fewer instructions to sample.
cs_record calls --cpus 1 --period 0 --instructions 1e6 text
cs_perf script calls --itrace=i10000il16 -F event >with
rm symfs/lib/libc.so.6
cs_perf script calls --itrace=i10000il16 -F event >without
cs_said calls 'libc.so.6 is missing'
(($(wc -l <without) <= $(wc -l <with))) ||
	cs_fail "$(wc -l <without) samples without the library, and $(wc -l <with) with it"
