// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "changes.h"

/* If no timestamp says when it was, then any system call may have been the one. */
void cs_changes__step(struct cs_changes *changes, const struct cs_run *earlier)
{
	bool may_be_own = earlier->when.stamped || earlier->etm.exception == ETM_EXCEPTION_CALL;

	if (!earlier->etm.context.el && earlier->etm.how == ETM_END_EXCEPTION)
		changes->own_until = min(changes->own_until,
					 may_be_own ? earlier->when.end.from : earlier->when.end.to);
}

/* The earliest that the instruction after the first @insns of the path can have run. */
static u64 not_before(const struct cs_dates *dates, u32 insns, u64 floor)
{
	size_t nr = etm_bisect(i, 0, dates->nr, dates->stamps[i].insns <= insns);

	if (!nr || !cs_clock__is_perfs(dates->clock))
		return floor;
	return max(floor, cs_clock__date(dates->clock, dates->chunk,
					 dates->stamps[nr - 1].ticks).from);
}

bool cs_changes__cut(const struct cs_changes *changes, struct cs_cache *cache,
		     const struct cs_point *point, size_t *nr)
{
	const struct cs_run *run = point->run;
	struct cs_span when = { run->when.start.from, changes->now };
	const struct cs_process *process;
	const struct cs_change *list;
	const struct cs_path *path;
	u64 floor = when.from, last = point->ip;
	size_t nr_changes;

	if (run->etm.context.el)
		return false;
	process = cs_threads__process(&cache->rec->threads, run->tid, run->when.end.to);
	nr_changes = process ? cs_process__changes(process, when, &list) : 0;
	if (!nr_changes)
		return false;

	/* A JIT, or another thread, can change code in the middle of a run. This thread cannot. */
	for (size_t i = 0; i < nr_changes && list[i].time <= changes->own_until; i++) {
		if (list[i].tid == run->tid)
			floor = list[i].time;
	}

	/* Each round is about the straight code after a branch, and the last about the run's first. */
	path = cs_cache__get(cache, run->stream, run->chunk);
	for (size_t i = 0; (!i || i < *nr) && !cache->err; i++) {
		const struct etm_branch *branch = point->branch - i > run->etm.first_branch ?
						  &path->path.branches.at[point->branch - i - 1] : NULL;

		when.from = not_before(&path->dates, branch ? branch->insns - 1 : run->etm.first_insn,
				       floor);
		if (cs_process__replaced(process, branch ? branch->to : run->etm.start, last, when) ||
		    (branch && cs_process__replaced(process, branch->from, branch->from, when))) {
			*nr = i;
			return true;
		}
		if (!branch)
			break;
		last = branch->from;
	}
	return false;
}
