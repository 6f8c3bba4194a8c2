/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of stretches of time. Fill it in any order, seal it, then ask.
 */
#ifndef __PERF_CS_SPANS_H
#define __PERF_CS_SPANS_H

#include "util/etm-decoder/array.h"

#define CS_TIME_MAX	(~0ULL)

/* The trace's clock and perf's agree to well within this many nanoseconds. */
#define CS_CLOCK_SLACK	1000000

static inline bool cs_time__far_before(u64 a, u64 b)
{
	return a < b && b - a > CS_CLOCK_SLACK;
}

/* Both ends are included. */
struct cs_span {
	u64 from, to;
};

struct cs_spans {
	DECLARE_ETM_ARRAY(list, struct cs_span);
};

int cs_spans__add(struct cs_spans *spans, u64 from, u64 to);
void cs_spans__seal(struct cs_spans *spans);
void cs_spans__exit(struct cs_spans *spans);

/* The first time in the set that is not before @from, or CS_TIME_MAX. */
u64 cs_spans__next(const struct cs_spans *spans, u64 from);

static inline bool cs_spans__overlap(const struct cs_spans *spans, u64 from, u64 to)
{
	u64 next = cs_spans__next(spans, from);

	return next <= to && next != CS_TIME_MAX;
}

#endif /* __PERF_CS_SPANS_H */
