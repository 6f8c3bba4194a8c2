/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoded periods. A period is decoded when it is first wanted, and the latest
 * few are kept, since close samples want the same ones.
 */
#ifndef __PERF_CS_PATHS_H
#define __PERF_CS_PATHS_H

#include <linux/list.h>

#include "code.h"
#include "stream.h"

/* Its timestamps are converted, and are left out if any of them is wild. */
struct cs_path {
	struct etm_path path;
	bool filtered;			/* some run ends as ETM_END_FILTERED */
	struct cs_period *period;	/* NULL if this is spare */
	struct list_head node;
};

/**
 * struct cs_paths - the cache.
 * @rec: the recording.
 * @code: the code that ran.
 * @decoder: decodes.
 * @reader: reads.
 * @recent: the paths, the latest used first.
 * @nr: how many there are.
 * @bytes: the memory that they hold.
 * @err: the first failure to read or allocate. Callers check it once they are done.
 */
struct cs_paths {
	struct cs_recording *rec;
	struct cs_code code;
	struct etm_decoder decoder;
	struct cs_reader reader;
	struct list_head recent;
	size_t nr;
	size_t bytes;
	int err;
};

/* @paths is zeroed, and @rec is loaded before the first cs_paths__get(). */
void cs_paths__init(struct cs_paths *paths, struct cs_recording *rec);
void cs_paths__exit(struct cs_paths *paths);

/* The result lasts until the next call. On failure it is an empty path. */
const struct cs_path *cs_paths__get(struct cs_paths *paths, struct cs_stream *stream,
				    size_t period);

/* Call before the periods of @stream are replaced. */
void cs_paths__forget(struct cs_paths *paths, struct cs_stream *stream);

#endif /* __PERF_CS_PATHS_H */
