// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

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

bool cs_schedule__slipped_back(const struct cs_thread *thread, struct cs_span when)
{
	ssize_t first = cs_schedule__at(thread, when.from), last = cs_schedule__at(thread, when.to);

	return last >= 0 &&
	       thread->slices.at[last].slips != thread->slices.at[max_t(ssize_t, first, 0)].slips;
}

/* Beyond this many turns in one bracket, it is not worth a look. */
#define MAX_TURNS	1024

static pid_t ask_turns(const struct cs_recording *rec, const struct cs_cpu *cpu, bool kernel,
		       struct cs_span when, bool any_sibling)
{
	const struct cs_turn *turns = cpu->turns.at;
	size_t first = etm_bisect(i, 1, cpu->turns.nr, turns[i].since <= when.from) - 1;
	size_t end = etm_bisect(i, first, cpu->turns.nr, turns[i].since <= when.to);
	pid_t found = -1;

	if (end - first > MAX_TURNS ||
	    cs_timeset__overlap(&cpu->coverage.sets[CS_TIMES_LOST_RECORDS], when.from, when.to))
		return -1;

	for (const struct cs_turn *turn = turns + first; turn < turns + end; turn++) {
		/* Between two threads' records there is no user code, but kernel code of both. */
		if (!turn->tid && !kernel)
			continue;
		if (turn->tid <= 0)
			return -1;
		if (found != -1 && found != turn->tid &&
		    (!any_sibling || cs_threads__pid(&rec->threads, found, when.to) !=
				     cs_threads__pid(&rec->threads, turn->tid, when.to)))
			return -1;
		found = turn->tid;
	}
	return found;
}

/*
 * perf_event_context_sched_out() hands the events of one task to its sibling and
 * leaves the unit on. So an AUX record names only the last thread that it covers.
 */
pid_t cs_schedule__tid(const struct cs_recording *rec, const struct cs_cpu *cpu,
		       const struct cs_chunk *chunk, const struct etm_context *context,
		       struct cs_span when, bool any_sibling)
{
	pid_t tid = cs_recording__tid(rec, context, -1);

	if (tid != -1)
		return cs_threads__renamed(&rec->threads, tid, when.from);
	if (rec->lone && chunk->tid != -1)
		return chunk->tid;
	if (any_sibling && rec->only_pid)
		return rec->only_pid;
	return cpu->turns.nr ? ask_turns(rec, cpu, context->el, when, any_sibling) : -1;
}

pid_t cs_schedule__run_tid(const struct cs_recording *rec, const struct cs_cpu *cpu,
			   const struct cs_chunk *chunk, const struct etm_context *context,
			   const struct cs_run_dates *when)
{
	struct cs_span whole = { when->start.from, when->end.to };

	return cs_schedule__tid(rec, cpu, chunk, context, context->el ? whole : when->during,
				/*any_sibling=*/false);
}
