/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of stretches of time. Fill it in any order, seal it, then ask.
 */
#ifndef __PERF_CS_TIMESET_H
#define __PERF_CS_TIMESET_H

#include "util/etm-decoder/array.h"

#define CS_TIME_MAX	(~0ULL)

/* Both ends are included. */
struct cs_span {
	u64 from, to;
};

struct cs_timeset {
	DECLARE_ETM_ARRAY(list, struct cs_span);
	size_t hint;	/* where the last answer was, from any thread */
};

int cs_timeset__add(struct cs_timeset *set, u64 from, u64 to);
int cs_timeset__add_all(struct cs_timeset *to, const struct cs_timeset *from);
void cs_timeset__seal(struct cs_timeset *set);
void cs_timeset__exit(struct cs_timeset *set);

/* The first time in the set that is not before @from, or CS_TIME_MAX. */
u64 cs_timeset__next(const struct cs_timeset *set, u64 from);

/* The last time in the set that is not after @to, or 0. */
u64 cs_timeset__last(const struct cs_timeset *set, u64 to);

static inline bool cs_timeset__overlap(const struct cs_timeset *set, u64 from, u64 to)
{
	u64 next = cs_timeset__next(set, from);

	return next <= to && next != CS_TIME_MAX;
}

#endif /* __PERF_CS_TIMESET_H */
