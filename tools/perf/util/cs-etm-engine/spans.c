// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "spans.h"

int cs_spans__add(struct cs_spans *spans, u64 from, u64 to)
{
	return etm_array__add(&spans->list, (struct cs_span){ min(from, to), to });
}

static int compare_starts(const void *a, const void *b)
{
	return etm_compare(((const struct cs_span *)a)->from, ((const struct cs_span *)b)->from);
}

void cs_spans__seal(struct cs_spans *spans)
{
	struct cs_span *kept = spans->list.at;

	if (!spans->list.nr)
		return;

	etm_array__sort(&spans->list, compare_starts);
	etm_array__for_each(&spans->list, span) {
		if (span->from > kept->to)
			*++kept = *span;
		else
			kept->to = max(kept->to, span->to);
	}
	spans->list.nr = kept - spans->list.at + 1;
}

u64 cs_spans__next(const struct cs_spans *spans, u64 from)
{
	size_t at = etm_bisect(i, 0, spans->list.nr, spans->list.at[i].to < from);

	return at < spans->list.nr ? max(from, spans->list.at[at].from) : CS_TIME_MAX;
}

void cs_spans__exit(struct cs_spans *spans)
{
	etm_array__free(&spans->list);
}
