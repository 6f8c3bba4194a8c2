# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Trace that includes the kernel.

# kernel_recipe NAME ARGUMENTS-OF-RECORD [KEY=VALUE...]
kernel_recipe() {
	recipe "$1" "$COPY_KALLSYMS; perf record $2" score=--kernel "${@:3}"
}

kernel_recipe kernel-wide "-a $FULL_TRACE -- work pingpong 300"
kernel_recipe kernel-threads "$FULL_TRACE -- work threads 300"
kernel_recipe kernel-thread "--per-thread $FULL_TRACE -- work migrate 300"
kernel_recipe kernel-shell "$FULL_TRACE -- bash -c 'for i in 1 2 3; do echo | sed s/^/x/; done'"
kernel_recipe kernel-pool "-e cs_etm// -e cycles/period=5003/ -- work pool 100"
kernel_recipe mixed "-e cs_etm// -e cycles/period=503/u -- work pool 300"

# An interrupt can skid out of the kernel.
kernel_recipe kernel-only "-e cs_etm//k -e cycles/period=10007/k -- work faults 300" \
	may_say='at a level, user or kernel, that'

# The drivers are modules, so the trace starts in one.
kernel_recipe kcore-short "--kcore $FULL_TRACE -- work spin 1"
kernel_recipe kcore-module "--kcore $FULL_TRACE -- work module 300" slow=1
