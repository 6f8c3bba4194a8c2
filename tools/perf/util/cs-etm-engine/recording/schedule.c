// SPDX-License-Identifier: GPL-2.0
#include "schedule.h"

ssize_t cs_schedule__at(const struct cs_thread *thread, u64 time)
{
	if (!thread)
		return -1;
	return (ssize_t)etm_bisect(i, 0, thread->slices.nr, thread->slices.at[i].in <= time) - 1;
}

bool cs_schedule__around(const struct cs_thread *thread, const struct cs_cpu *cpu,
			 struct cs_span when, size_t *first, size_t *last)
{
	const struct cs_slice *slices = thread->slices.at;
	ssize_t nr = thread->slices.nr, at = cs_schedule__at(thread, when.from);
	ssize_t low = at, high = cs_schedule__at(thread, when.to);

	if (low < 0 || slices[low].out < when.from)
		low++;
	while (low <= high && slices[low].cpu != cpu)
		low++;
	while (high > low && slices[high].cpu != cpu)
		high--;

	/* In the kernel, a thread's trace starts a little before its slice and ends after it. */
	if (low > high) {
		low = high + 1 < nr && slices[high + 1].cpu == cpu ? high + 1 : at;
		if (low < 0 || slices[low].cpu != cpu)
			return false;
		high = low;
	}
	*first = low;
	*last = high;
	return true;
}
