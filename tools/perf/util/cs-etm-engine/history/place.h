/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Placing a sample in the trace. Timestamps are too sparse to say which
 * instruction ran at a given time. But nearly every sample is taken in an exception,
 * and the trace has each exception with its return address. So time and thread
 * need only pick among those.
 */
#ifndef __PERF_CS_PLACE_H
#define __PERF_CS_PLACE_H

#include "util/cs-etm-engine/recording/trigger.h"
#include "link.h"

#define CS_MAX_CANDIDATES	32

struct perf_sample;

/**
 * struct cs_placer - finds candidates.
 * @cache: the trace.
 * @aux: the trace inside the current sample.
 * @seen: for each ring buffer, its latest sample with an IP.
 * @candidates: the runs that end in an exception in which the sample may have been
 *		taken, newest first. They last until the next sample.
 * @nr: how many.
 * @skim: only take note of the sample, for those that follow, and find no candidate.
 */
struct cs_placer {
	struct cs_cache *cache;
	struct cs_stream aux;
	struct hashmap seen;
	struct cs_run candidates[CS_MAX_CANDIDATES];
	size_t nr;
	bool skim;
};

/* @placer is zeroed. */
void cs_placer__init(struct cs_placer *placer, struct cs_cache *cache);
void cs_placer__exit(struct cs_placer *placer);

/*
 * Find the candidates, or return why there is none. Samples come in order of time.
 * Failures are left in the cache.
 */
enum cs_reason cs_placer__place(struct cs_placer *placer, const struct perf_sample *sample,
				const struct cs_trigger *trigger);

#endif /* __PERF_CS_PLACE_H */
