/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoded chunks. A chunk is decoded when it is first wanted, and the latest
 * few are kept, since close samples want the same ones.
 */
#ifndef __PERF_CS_CACHE_H
#define __PERF_CS_CACHE_H

#include <linux/list.h>

#include "util/cs-etm-engine/recording/dates.h"
#include "ahead.h"

struct cs_path {
	struct etm_path path;
	struct cs_dates dates;
	struct cs_chunk *chunk;	/* NULL if this is spare */
	struct list_head node;
};

/**
 * struct cs_cache - the cache.
 * @rec: the recording.
 * @code: the code that ran.
 * @decoder: decodes.
 * @reader: reads.
 * @ahead: decodes what is expected to be wanted.
 * @recent: the paths, the latest used first.
 * @nr: how many there are.
 * @bytes: the memory that they hold.
 * @err: the first failure to read or allocate. Callers check it once they are done.
 */
struct cs_cache {
	struct cs_recording *rec;
	struct cs_code code;
	struct etm_decoder decoder;
	struct cs_reader reader;
	struct cs_ahead ahead;
	struct list_head recent;
	size_t nr;
	size_t bytes;
	int err;
};

/* @cache is zeroed, and @rec is loaded before the first cs_cache__get(). */
void cs_cache__init(struct cs_cache *cache, struct cs_recording *rec);
void cs_cache__exit(struct cs_cache *cache);

/* The result lasts until the next call. On failure it is an empty path. */
const struct cs_path *cs_cache__get(struct cs_cache *cache, struct cs_stream *stream,
				    size_t chunk);

/* Call before the chunks of @stream are replaced. */
void cs_cache__forget(struct cs_cache *cache, struct cs_stream *stream);

#endif /* __PERF_CS_CACHE_H */
