/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run of the trace with its thread and its times, and a cursor that steps from
 * run to run across periods. It is a plain value, and outlives the decoded path.
 */
#ifndef __PERF_CS_RUN_H
#define __PERF_CS_RUN_H

#include "paths.h"
#include "recording.h"

/**
 * struct cs_run - see above.
 * @stream: where it is.
 * @period: in which period.
 * @index: which run of that.
 * @etm: the decoder's description.
 * @tid: its thread, or -1.
 * @start: it started within this bracket.
 * @end: it ended within this one.
 * @dated: a time at which it was running, or 0 if no timestamp falls inside it.
 */
struct cs_run {
	struct cs_stream *stream;
	u32 period;
	u32 index;
	struct etm_run etm;
	pid_t tid;
	struct cs_span start, end;
	u64 dated;
};

/* In @run, after its path's first @branch branches, at the instruction @ip. */
struct cs_point {
	const struct cs_run *run;
	u32 branch;
	u64 ip;
};

/* Set @run to the run at that place. Returns false if the period has no such run. */
bool cs_run__load(struct cs_run *run, struct cs_paths *paths, struct cs_stream *stream,
		  size_t period, size_t index);

/* Set @run to the last one in the first @nr periods. Returns false if they have none. */
bool cs_run__last_of(struct cs_run *run, struct cs_paths *paths, struct cs_stream *stream,
		     size_t nr);

/* Step within the stream. At its end these return false, and leave @run alone. */
bool cs_run__previous(struct cs_run *run, struct cs_paths *paths);
bool cs_run__next(struct cs_run *run, struct cs_paths *paths);

/* Whether the bytes of @later follow on from those of @earlier, its neighbour, with no break. */
bool cs_run__adjoins(const struct cs_run *earlier, const struct cs_run *later);

static inline const struct cs_period *cs_run__period(const struct cs_run *run)
{
	return &run->stream->periods.at[run->period];
}

static inline const struct etm_path *cs_run__path(const struct cs_run *run, struct cs_paths *paths)
{
	return &cs_paths__get(paths, run->stream, run->period)->path;
}

static inline enum cs_scope cs_run__scope(const struct cs_run *run)
{
	return run->etm.context.el ? CS_SCOPE_KERNEL : CS_SCOPE_USER;
}

/* A stretch of time in some part of which it was running; as short as is known. */
static inline struct cs_span cs_run__when(const struct cs_run *run)
{
	return run->dated ? (struct cs_span){ run->dated, run->dated } :
			    (struct cs_span){ run->start.from, run->end.to };
}

#endif /* __PERF_CS_RUN_H */
