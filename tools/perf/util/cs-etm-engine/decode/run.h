/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run of the trace with its thread and its times, and a cursor that steps from
 * run to run across chunks. It is a plain value, and outlives the decoded path.
 */
#ifndef __PERF_CS_RUN_H
#define __PERF_CS_RUN_H

#include "util/cs-etm-engine/recording/recording.h"
#include "cache.h"

/**
 * struct cs_run - see above.
 * @stream: where it is.
 * @chunk: in which chunk.
 * @index: which run of that.
 * @etm: the decoder's description.
 * @tid: its thread, or -1.
 * @when: its times.
 */
struct cs_run {
	struct cs_stream *stream;
	u32 chunk;
	u32 index;
	struct etm_run etm;
	pid_t tid;
	struct cs_run_dates when;
};

/* In @run, after its path's first @branch branches, at the instruction @ip. */
struct cs_point {
	const struct cs_run *run;
	u32 branch;
	u64 ip;
};

/* Set @run to that of @index in a decoded chunk of @stream. Any thread may. */
void cs_run__init(struct cs_run *run, const struct cs_recording *rec, struct cs_stream *stream,
		  const struct cs_dates *dates, size_t index);

/* Set @run to the run at that place. Returns false if the chunk has no such run. */
bool cs_run__load(struct cs_run *run, struct cs_cache *cache, struct cs_stream *stream,
		  size_t chunk, size_t index);

/* Set @run to the last one in the first @nr chunks. Returns false if they have none. */
bool cs_run__last_of(struct cs_run *run, struct cs_cache *cache, struct cs_stream *stream,
		     size_t nr);

/* Step within the stream. At its end these return false, and leave @run alone. */

/* Likewise, but of the runs in that chunk that surely began after @time, take the first. */
bool cs_run__just_after(struct cs_run *run, struct cs_cache *cache, struct cs_stream *stream,
			size_t nr, u64 time);

bool cs_run__previous(struct cs_run *run, struct cs_cache *cache);
bool cs_run__next(struct cs_run *run, struct cs_cache *cache);

/* Whether the bytes of @later follow on from those of @earlier, its neighbour, with no break. */
bool cs_run__adjoins(const struct cs_run *earlier, const struct cs_run *later);

static inline const struct cs_chunk *cs_run__chunk(const struct cs_run *run)
{
	return &run->stream->chunks.at[run->chunk];
}

static inline const struct etm_path *cs_run__path(const struct cs_run *run, struct cs_cache *cache)
{
	return &cs_cache__get(cache, run->stream, run->chunk)->path;
}

/* Whose user code @run is, or NULL. */
static inline const struct cs_process *cs_run__process(const struct cs_run *run,
						       const struct cs_recording *rec)
{
	return cs_threads__process(&rec->threads, run->tid == -1 ? rec->only_pid ?: -1 : run->tid,
				   run->when.during.to);
}

static inline enum cs_scope cs_run__scope(const struct cs_run *run)
{
	return run->etm.context.el ? CS_SCOPE_KERNEL : CS_SCOPE_USER;
}

#endif /* __PERF_CS_RUN_H */
