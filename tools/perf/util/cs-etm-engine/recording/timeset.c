// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "timeset.h"

/* Two cache lines of spans. */
#define LOOK_AHEAD	8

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

/* How many spans end before @time. Questions come nearly in order of time. */
static size_t count_ended(const struct cs_timeset *set, u64 time)
{
	const struct cs_span *spans = set->list.at;
	size_t nr = set->list.nr, hint = __atomic_load_n(&set->hint, __ATOMIC_RELAXED);
	size_t low = min(hint, nr), high = min(hint + 1, nr), at;

	if (low && spans[low - 1].to >= time) {
		high = low - 1;
		low = high && spans[high - 1].to >= time ? 0 : high;
	} else if (high < nr && spans[high].to < time) {
		high = nr;
	}

	at = etm_bisect(i, low, high, spans[i].to < time);
	if (at != hint) {
		__atomic_store_n((size_t *)&set->hint, at, __ATOMIC_RELAXED);
		__builtin_prefetch(&spans[min(at + LOOK_AHEAD, nr)]);
	}
	return at;
}

u64 cs_timeset__next(const struct cs_timeset *set, u64 from)
{
	size_t at = count_ended(set, from);

	return at < set->list.nr ? max(from, set->list.at[at].from) : CS_TIME_MAX;
}

u64 cs_timeset__last(const struct cs_timeset *set, u64 to)
{
	size_t at = count_ended(set, to);

	if (at < set->list.nr && set->list.at[at].from <= to)
		return to;
	return at ? set->list.at[at - 1].to : 0;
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
