// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "util/branch.h"
#include "laps.h"

static void pass_count(struct cs_laps *laps, const struct etm_count *count)
{
	laps->cycles += count->cycles;
	if (!count->cycles || count->place == ETM_COUNT_EARLIER)
		laps->entry = NULL;
}

/* @count is the one at the branch, if it has one. @entry is NULL beyond the stack's end. */
static void pass_branch(struct cs_laps *laps, struct branch_entry *entry,
			const struct etm_count *count)
{
	/* The field has 16 bits. */
	if (count && laps->entry && laps->cycles <= USHRT_MAX)
		laps->entry->flags.cycles = laps->cycles;

	*laps = (struct cs_laps){ .entry = count ? entry : NULL };
	if (count)
		pass_count(laps, count);
}

/* Whether @count comes no later than instruction @insn of the run with that @index. */
static bool is_by(const struct etm_count *count, u32 index, u32 insn)
{
	if (count->run != index)
		return count->run < index;
	return count->insns < insn ||
	       (count->insns == insn && count->place != ETM_COUNT_AT_EXCEPTION);
}

void cs_laps__branches(struct cs_laps *laps, const struct etm_path *path, const struct cs_run *run,
		       u32 end, struct branch_entry *entries, size_t nr)
{
	const struct etm_branch *branches = path->branches.at;
	const struct etm_count *counts = path->counts.at;
	size_t in_run = end - run->etm.first_branch, first, next;
	/* With no entry waiting, what came after the newest branch does not matter. */
	u32 from = laps->entry || !in_run ? run->etm.end_insn : branches[end - 1].insns;

	first = etm_bisect(i, 0, path->counts.nr, counts[i].run < run->index);
	next = etm_bisect(i, first, path->counts.nr, is_by(&counts[i], run->index, from));

	for (size_t i = 0; i <= nr && i < in_run; i++) {
		u32 insn = branches[end - 1 - i].insns;

		while (next > first && counts[next - 1].insns > insn)
			pass_count(laps, &counts[--next]);
		pass_branch(laps, i < nr ? &entries[i] : NULL,
			    next > first && counts[next - 1].insns == insn ? &counts[--next] : NULL);
	}
	while (laps->entry && next > first)
		pass_count(laps, &counts[--next]);
}

/* The unit also counts what a link passes over: the kernel, other threads, time off the CPU. */
static bool is_direct(struct cs_cache *cache, const struct cs_run *earlier, const struct cs_run *run)
{
	struct cs_run before = *run;

	return cs_run__previous(&before, cache) && before.chunk == earlier->chunk &&
	       before.index == earlier->index && cs_link__seam(cache, earlier, run) != CS_SEAM_BREAK;
}

void cs_laps__link(struct cs_laps *laps, struct cs_cache *cache, const struct cs_run *run,
		   const struct cs_link *link, struct branch_entry *entry)
{
	const struct cs_run *earlier = &link->earlier;
	const struct etm_count *counts;
	const struct etm_path *path;
	size_t end;

	if (laps->entry && !is_direct(cache, earlier, run))
		laps->entry = NULL;
	if (!link->vector)
		return;

	path = cs_run__path(earlier, cache);
	counts = path->counts.at;
	end = etm_bisect(i, 0, path->counts.nr, counts[i].run <= earlier->index);
	pass_branch(laps, entry, end && counts[end - 1].run == earlier->index &&
		    counts[end - 1].place == ETM_COUNT_AT_EXCEPTION ? &counts[end - 1] : NULL);
}
