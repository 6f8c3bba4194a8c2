# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The plain command, on the things that programs do.

guest_packages python3-minimal

# shellcheck disable=SC2016 # the guest expands this
SHELL_LOOP='for i in {1..6}; do echo $i | sed s/1/2/ | grep -c .; done'

recipe syscalls "perf record $USER_TRACE -- work syscalls 1000" boards='trbe etr'
recipe migrate "perf record $USER_TRACE -- work migrate 1000" "${ON_BOTH_BOARDS[@]}"
# These share the ETR. The unpatched driver may lose so much that no clock fits the rest.
for mode in threads fork pingpong; do
	recipe $mode "perf record -e cs_etm//u -e cycles/period=3001/u -- work $mode 1000" \
		"${ON_BOTH_BOARDS[@]}" etr:score='--enough 400' etr:may_say='got no branch history'
done
for mode in vdso faults signals dlopen rename; do
	recipe $mode "perf record $USER_TRACE -- work $mode 1000"
done
recipe churn "perf record $USER_TRACE -- work churn 8"
# The context ID, which the truth goes by, stays the old TID until the next switch. So allow none.
recipe thread-exec "perf record $USER_TRACE -- chrt -f 1 work thread-exec 1000" score=--any-tid
recipe shell "perf record $USER_TRACE -- bash -c '$SHELL_LOOP'"
recipe python "perf record -e cs_etm//u -e cycles/period=100003/u -- \
	python3 -S -c 'print(sum(i * i % 7 for i in range(50000)))'"
recipe jit "perf record $USER_TRACE -- work jit 1000" \
	score='--whole 50' says='anonymous \(JIT\) code' may_say='samples got no'
recipe container "perf record $USER_TRACE -- unshare -pf work threads 1000"

# Short periods put many samples near switches, and give many of them IP 0.
recipe pool "perf record -e cs_etm//u -e cycles/period=503/u -- work pool 1500"
recipe threads-dense "perf record -e cs_etm//u -e cycles/period=1009/u -- work threads 300"
