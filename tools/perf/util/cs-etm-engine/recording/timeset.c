// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "timeset.h"

int cs_timeset__add(struct cs_timeset *set, u64 from, u64 to)
{
	return etm_array__add(&set->list, (struct cs_span){ min(from, to), to });
}

static int compare_starts(const void *a, const void *b)
{
	return etm_compare(((const struct cs_span *)a)->from, ((const struct cs_span *)b)->from);
}

void cs_timeset__seal(struct cs_timeset *set)
{
	struct cs_span *kept = set->list.at;

	if (!set->list.nr)
		return;

	etm_array__sort(&set->list, compare_starts);
	etm_array__for_each(&set->list, span) {
		if (span->from > kept->to)
			*++kept = *span;
		else
			kept->to = max(kept->to, span->to);
	}
	set->list.nr = kept - set->list.at + 1;
}

u64 cs_timeset__next(const struct cs_timeset *set, u64 from)
{
	size_t at = etm_bisect(i, 0, set->list.nr, set->list.at[i].to < from);

	return at < set->list.nr ? max(from, set->list.at[at].from) : CS_TIME_MAX;
}

u64 cs_timeset__last(const struct cs_timeset *set, u64 to)
{
	size_t at = etm_bisect(i, 0, set->list.nr, set->list.at[i].from <= to);

	return at ? min(to, set->list.at[at - 1].to) : 0;
}

void cs_timeset__exit(struct cs_timeset *set)
{
	etm_array__free(&set->list);
}

int cs_timeset__add_all(struct cs_timeset *to, const struct cs_timeset *from)
{
	etm_array__for_each(&from->list, span) {
		if (cs_timeset__add(to, span->from, span->to))
			return -ENOMEM;
	}
	return 0;
}
