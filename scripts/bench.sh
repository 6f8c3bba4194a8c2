#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bench.sh [OPTION...] [ROW...]
#
# Build the simulator and run scripts/bench/run.py; "--help" lists the rows.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/perf/tests/shell/coresight/lib/build-sim.sh
. "$TOP/tools/perf/tests/shell/coresight/lib/build-sim.sh"

CS_SIM_CACHE=${CS_SIM_CACHE:-$BUILD/sim}
cs_build

# Recordings are kept until the simulator changes.
inputs=$BUILD/bench/inputs-${CS_BUILD##*/}
if [ ! -d "$inputs" ]; then
	rm -rf "$BUILD"/bench/inputs-*
	mkdir -p "$BUILD/bench"
	cp -r "$CS_BUILD" "$inputs"
fi
cd "$inputs"
exec python3 -B "$TOP/scripts/bench/run.py" --perf "$BUILD/perf" --base "$BUILD/base-perf" \
	--results "$BUILD/bench" "$@"
