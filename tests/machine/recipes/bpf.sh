# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What perf does with its BPF skeletons. They need the BTF of Debian's kernel.

[ -z "${MINIMAL:-}" ] || return 0

# The sleep is a tenth of a second, and --off-cpu counts in nanoseconds.
check_off_cpu() {
	decode script -F event,period |
		awk '/offcpu-time/ { sum += $1 } END { print sum; exit sum < 9e7 }'
}

recipe bpf-off-cpu "perf record --off-cpu -e dummy:u -- sleep 0.1" check=check_off_cpu kernels=debian \
	may_say='without the system-wide'

# The filter passes user samples alone, and those still get their history.
check_filter() {
	[ "$(decode script --no-itrace -F misc | tr -d ' ' | sort -u)" = U ]
	score
}

recipe bpf-filter "perf record -e cs_etm//u -e cycles/period=10007/ --filter 'ip < 0x1000000000000' \
	-- work syscalls 500" check=check_filter kernels=debian

# The first reader of a terminal sleeps with the mutex that the second waits for.
recipe bpf-lock-contention "perf lock contention -ab -l -- bash -c '
	timeout 0.2 cat /dev/console & timeout 0.4 cat /dev/console; wait' 2>&1" kernels=debian kallsyms=all \
	check="grep -E '^ +[1-9][0-9]* .* ffff[0-9a-f]{12} ' output"
