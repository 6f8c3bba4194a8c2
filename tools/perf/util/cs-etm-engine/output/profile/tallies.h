/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One thread's counts of edges, by address, which it keeps with no lock until it adds them
 * to the shared ones. The edge of a branch starts at the target of the branch before it.
 * An @id is not 0, and stands for one placing of binaries at addresses.
 */
#ifndef __PERF_CS_TALLIES_H
#define __PERF_CS_TALLIES_H

#include "util/etm-decoder/path.h"

struct cs_tally;
struct cs_streak;

/**
 * struct cs_tallies - see above. Zeroed, it is empty.
 * @table: with open addressing.
 * @totals: what each of those is to be added to.
 * @bits: the size of both, or 0.
 * @used: how many are.
 * @streaks: a cache of edges that came in a row, or NULL.
 * @counted: how many branches there have been while it is NULL.
 */
struct cs_tallies {
	struct cs_tally *table;
	s64 **totals;
	unsigned int bits;
	size_t used;
	struct cs_streak *streaks;
	size_t counted;
};

/*
 * Count from @branch on. Returns the first before @end whose edge is not known yet, or @end.
 * With @same_code, @id also stands for the instructions at each address.
 */
const struct etm_branch *cs_tallies__count(struct cs_tallies *tallies, u32 id, bool same_code,
					   const struct etm_branch *branch,
					   const struct etm_branch *end);

/* These two write to the totals. This one makes room for an edge, and returns 0 or -ENOMEM. */
int cs_tallies__reserve(struct cs_tallies *tallies);
void cs_tallies__flush(struct cs_tallies *tallies);

/* From now on, know the edge of @branch. There is room. */
void cs_tallies__add(struct cs_tallies *tallies, u32 id, const struct etm_branch *branch,
		     s64 *total);

void cs_tallies__exit(struct cs_tallies *tallies);

#endif /* __PERF_CS_TALLIES_H */
