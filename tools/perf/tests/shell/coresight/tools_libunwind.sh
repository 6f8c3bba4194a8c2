#!/bin/bash
# CoreSight recordings with threads read whatever libunwind supports
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# A build with LIBUNWIND=1 prepares to unwind every arm64 process, on any host.
cs_record a --threads 3 --forks 1 --call-chains --instructions 3e5 mix

cs_chains a --no-itrace | cs_python check chains a
cs_silent a

cs_perf report a --no-itrace --stdio >report.txt
cs_silent a
grep -q fibonacci report.txt
