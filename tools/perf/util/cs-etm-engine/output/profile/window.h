/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which chunks must be decoded to count what ran within --time. Those near the times are,
 * and so is the place where each thread goes on afterwards: a range that is left open
 * counts only if it turns out to end in time.
 */
#ifndef __PERF_CS_WINDOW_H
#define __PERF_CS_WINDOW_H

#include "util/cs-etm-engine/decode/run.h"

struct perf_time_interval;

enum cs_share {
	CS_SHARE_NONE,
	CS_SHARE_SOME,		/* or it is in doubt */
	CS_SHARE_ALL,
};

struct cs_chunk_place {
	struct cs_stream *stream;
	size_t chunk;
};

/**
 * struct cs_time_window - see above. Zeroed but for its times, it is ready for the init.
 * @times: if there are any, only what ran in these...
 * @nr_times: ...intervals counts.
 * @cache: the trace.
 * @open: by thread, the last struct cs_run that left a range open.
 * @later: chunks that are not near the times, and in which such a thread may go on.
 */
struct cs_time_window {
	struct perf_time_interval *times;
	int nr_times;

	struct cs_cache *cache;
	struct hashmap open;
	DECLARE_ETM_ARRAY(later, struct cs_chunk_place);
};

void cs_time_window__init(struct cs_time_window *window, struct cs_cache *cache);

/* It need not have had the init. */
void cs_time_window__exit(struct cs_time_window *window);

/* How much of a chunk is in time. Any thread may ask. */
enum cs_share cs_time_window__share(const struct cs_time_window *window,
				    const struct cs_stream *stream, size_t chunk);

/* Whether the point after @insn instructions of @run's path is. */
bool cs_time_window__holds(const struct cs_time_window *window, const struct cs_run *run, u32 insn);

/* Whether a chunk is to be decoded in any case. */
bool cs_time_window__is_near(const struct cs_time_window *window, const struct cs_stream *stream,
			     size_t chunk);

/* @run leaves a range open that has been counted. Returns 0 or -ENOMEM, as the next does. */
int cs_time_window__leave_open(struct cs_time_window *window, const struct cs_run *run);

/* The near chunks have been counted. Complete @later, which then has none twice. */
int cs_time_window__close(struct cs_time_window *window);

#endif /* __PERF_CS_WINDOW_H */
