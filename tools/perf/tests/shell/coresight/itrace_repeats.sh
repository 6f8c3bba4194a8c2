#!/bin/bash
# CoreSight --itrace=b: a shared sink that delivers its old buffer again
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# No record flags it, and with a counter that stands still no timestamp shows it either.
for clock in --clock-ns=1 --clock-stopped; do
	cs_record whole "$clock" --sink shared --blocking 80 --instructions 2e5 server text
	cs_perf script whole --itrace=e -F tid >errors
	cs_equal "losses with no repeat, $clock" 0 "$(grep -c 'was lost' errors || true)"

	cs_record again "$clock" --sink shared --blocking 80 --sink-repeats 4 --instructions 2e5 \
		server text
	cs_perf script again --itrace=e -F tid >errors
	grep -q 'was lost' errors || cs_fail "a repeated buffer was taken for new trace, $clock"
done
