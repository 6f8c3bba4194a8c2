// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "util/branch.h"
#include "laps.h"

/* What an entry can hold. */
#define MAX_CYCLES	USHRT_MAX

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
	if (count && laps->entry && laps->cycles <= MAX_CYCLES)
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

/* @entry is that of the exception that ends @run, or NULL beyond the stack's end. */
static void pass_exception(struct cs_laps *laps, struct cs_cache *cache, const struct cs_run *run,
			   struct branch_entry *entry)
{
	const struct etm_path *path = cs_run__path(run, cache);
	const struct etm_count *counts = path->counts.at;
	size_t end = etm_bisect(i, 0, path->counts.nr, counts[i].run <= run->index);

	pass_branch(laps, entry, end && counts[end - 1].run == run->index &&
		    counts[end - 1].place == ETM_COUNT_AT_EXCEPTION ? &counts[end - 1] : NULL);
}

/* Set @before to the run that the unit traced before @run, and say how they meet. */
static enum cs_seam look_back(struct cs_cache *cache, const struct cs_run *run,
			      struct cs_run *before)
{
	*before = *run;
	if (!cs_run__previous(before, cache) || before->tid != run->tid)
		return CS_SEAM_BREAK;
	return cs_link__seam(cache, before, run);
}

void cs_laps__link(struct cs_laps *laps, struct cs_cache *cache, const struct cs_run *run,
		   const struct cs_link *link, struct branch_entry *entry)
{
	const struct cs_run *earlier = &link->earlier;
	struct cs_run before;

	/* The unit also counts what a link passes over: the kernel, and other threads. */
	if (laps->entry && (look_back(cache, run, &before) == CS_SEAM_BREAK ||
			    before.stream != earlier->stream || before.chunk != earlier->chunk ||
			    before.index != earlier->index))
		laps->entry = NULL;
	if (link->vector)
		pass_exception(laps, cache, earlier, entry);
}

void cs_laps__finish(struct cs_laps *laps, struct cs_cache *cache, enum cs_scope scope,
		     const struct cs_run *oldest)
{
	struct cs_run run = *oldest, before;

	for (; laps->entry && laps->cycles <= MAX_CYCLES; run = before) {
		enum cs_seam seam = look_back(cache, &run, &before);
		const struct etm_path *path;

		if (seam == CS_SEAM_BREAK || !(cs_run__scope(&before) & scope))
			return;
		if (seam == CS_SEAM_VECTOR)
			pass_exception(laps, cache, &before, NULL);

		path = cs_run__path(&before, cache);
		if (cache->err)
			return;
		cs_laps__branches(laps, path, &before, before.etm.end_branch, NULL, 0);
	}
}
