/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What --time, --cpu, --pid and --tid let through. The tool applies them itself to each
 * sample; this lets the engine leave out the work for those that it would drop. So where
 * there is doubt, the answer is yes.
 */
#ifndef __PERF_CS_FILTER_H
#define __PERF_CS_FILTER_H

#include "util/cs-etm-engine/decode/cache.h"

struct intlist;
struct itrace_synth_opts;
struct perf_time_interval;

/* All is borrowed, and NULL lets everything through. */
struct cs_filter {
	const struct cs_recording *rec;
	struct perf_time_interval *times;
	int nr_times;
	const unsigned long *cpus;
	struct intlist *pids, *tids;
};

void cs_filter__init(struct cs_filter *filter, const struct cs_recording *rec,
		     const struct itrace_synth_opts *opts);

static inline bool cs_filter__is_set(const struct cs_filter *filter)
{
	return filter->nr_times || filter->cpus || filter->pids || filter->tids;
}

/* Whether a sample with these fields gets through. */
bool cs_filter__passes(const struct cs_filter *filter, u64 time, u32 cpu, pid_t pid, pid_t tid);

/*
 * The times that samples from a chunk can have. They are estimates from the timestamps,
 * which need not keep within the chunk's bracket, but do keep between its neighbours'.
 */
struct cs_span cs_filter__sample_times(const struct cs_clock *clock, const struct cs_stream *stream,
				       size_t index);

/*
 * Whether any sample made from chunk @index of @stream may get through.
 * This decodes nothing.
 */
bool cs_filter__wants(const struct cs_filter *filter, struct cs_cache *cache,
		      const struct cs_stream *stream, size_t index);

#endif /* __PERF_CS_FILTER_H */
