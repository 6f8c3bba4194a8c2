#!/bin/bash
# CoreSight report --branch-history accumulates only if asked
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$(dirname "$0")/lib/sim.sh"

# first_column OPTION...
first_column() {
	cs_perf report a --stdio --sort symbol "$@" | awk '/^#.* Symbol/ { print $2 }'
}

cs_record a --instructions 1e5 mix
cs_equal "by default" Overhead "$(first_column --itrace=L4G4 --branch-history)"
cs_equal "when asked" Children "$(first_column --itrace=L4G4 --branch-history --children)"
cs_equal "call chains alone" Children "$(first_column --itrace=G4)"
