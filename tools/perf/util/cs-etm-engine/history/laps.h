/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cycles of a branch entry are those since the entry before it. The trace shows
 * them only if both have a cycle count, and all that ran between them was traced.
 * Other entries keep 0, which means unknown. The walk goes with that of branches.c,
 * from the newest entry back.
 */
#ifndef __PERF_CS_LAPS_H
#define __PERF_CS_LAPS_H

#include "link.h"

struct branch_entry;

/**
 * struct cs_laps - the state of the walk. A zeroed one is ready.
 * @entry: the last that was passed, if it may yet get its cycles.
 * @cycles: from there back to here.
 */
struct cs_laps {
	struct branch_entry *entry;
	u64 cycles;
};

/* Pass @run's branches before number @end. The newest @nr of them are at @entries. */
void cs_laps__branches(struct cs_laps *laps, const struct etm_path *path, const struct cs_run *run,
		       u32 end, struct branch_entry *entries, size_t nr);

/* Pass from @run to the end of @link's. If that is by a vector, @entry is the exception's. */
void cs_laps__link(struct cs_laps *laps, struct cs_cache *cache, const struct cs_run *run,
		   const struct cs_link *link, struct branch_entry *entry);

/* The stack is full, and ends in @oldest. Its last entry's cycles may have begun before. */
void cs_laps__finish(struct cs_laps *laps, struct cs_cache *cache, enum cs_scope scope,
		     const struct cs_run *oldest);

#endif /* __PERF_CS_LAPS_H */
