#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh [OPTION...]: builds the simulator, and runs sweep.py in build/sweep.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tools/perf/tests/shell/coresight/lib/build-sim.sh
. "$TOP/tools/perf/tests/shell/coresight/lib/build-sim.sh"

CS_SIM_CACHE=${CS_SIM_CACHE:-$BUILD/sim}
cs_build
PYTHONPATH=$CS_DIR/lib exec python3 -B "$TOP/tests/sweep/sweep.py" "$CS_BUILD" "$BUILD/sweep" "$@"
