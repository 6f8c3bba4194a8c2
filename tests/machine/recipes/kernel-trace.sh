# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Trace that includes the kernel.

# kernel_recipe NAME ARGUMENTS-OF-RECORD [KEY=VALUE...]
kernel_recipe() {
	recipe "$1" "perf record --kcore $2" score=--kernel "${@:3}"
}

kernel_recipe kcore-wide "-a $FULL_TRACE -- work pingpong 500"
kernel_recipe kcore-threads "$FULL_TRACE -- work threads 500"
kernel_recipe kcore-thread "--per-thread $FULL_TRACE -- work migrate 500"
kernel_recipe kcore-shell "$FULL_TRACE -- bash -c 'for i in 1 2 3; do echo | sed s/^/x/; done'"
kernel_recipe kcore-module "$FULL_TRACE -- work module 300"
kernel_recipe kcore-short "$FULL_TRACE -- work spin 1"
kernel_recipe kcore-pool "-e cs_etm// -e cycles/period=5003/ -- work pool 200"
kernel_recipe kernel-only "-e cs_etm//k -e cycles/period=10007/k -- work faults 300"
kernel_recipe mixed "-e cs_etm// -e cycles/period=503/u -- work pool 300"
