/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When was this, on perf's clock? The trace counts in ticks, which are kept as it
 * gave them. Only this module turns them into times, and its answer is a bracket.
 */
#ifndef __PERF_CS_CLOCK_H
#define __PERF_CS_CLOCK_H

#include "util/tsc.h"
#include "timeset.h"

struct cs_chunk;
struct cs_engine_params;
struct perf_sample;

enum cs_clock_kind {
	CS_CLOCK_NONE,		/* the trace has no timestamps, or they are to be ignored */
	CS_CLOCK_FOREIGN,	/* they order the trace, but are not perf's time */
	CS_CLOCK_PERF,
};

/**
 * struct cs_clock - how the trace's timestamps relate to the records' times.
 * @kind: see above.
 * @timed: the records have times.
 * @conversion: from ticks to perf's time.
 * @error: what to add to a converted timestamp to be sure of a later time.
 * @why_not: unless @kind is CS_CLOCK_PERF, the cause and the remedy.
 */
struct cs_clock {
	enum cs_clock_kind kind;
	bool timed;
	struct perf_tsc_conversion conversion;
	u64 error;
	const char *why_not;
};

void cs_clock__init(struct cs_clock *clock, const struct cs_engine_params *params);

/* Whether timestamps can be compared with the records' times. */
static inline bool cs_clock__is_perfs(const struct cs_clock *clock)
{
	return clock->kind == CS_CLOCK_PERF;
}

/* The time of a record, or 0. If the records have none, this only gives their order. */
u64 cs_clock__record_time(const struct cs_clock *clock, const struct perf_sample *sample);

/* When the counter stood at @ticks. The clock must be perf's. */
struct cs_span cs_clock__convert(const struct cs_clock *clock, u64 ticks);

/*
 * When a timestamp of @chunk was made. The clock must be perf's. The bracket can be
 * wide enough to hold records, and is the chunk's own if the timestamp says nothing.
 */
struct cs_span cs_clock__date(const struct cs_clock *clock, const struct cs_chunk *chunk,
			      u64 ticks);

/* A key to sort timestamps by: a time if the clock is perf's. 0 if @ticks says nothing. */
u64 cs_clock__order(const struct cs_clock *clock, u64 ticks);

/* Whether the counter cannot have stood at @ticks during @when. */
bool cs_clock__rules_out(const struct cs_clock *clock, u64 ticks, struct cs_span when);

#endif /* __PERF_CS_CLOCK_H */
