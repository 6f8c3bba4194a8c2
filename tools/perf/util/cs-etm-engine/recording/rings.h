/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which ring buffer a record went into. Unless the recording is per thread, that
 * tells its CPU, even with --no-sample-cpu: each event has an ID for each CPU.
 */
#ifndef __PERF_CS_RINGS_H
#define __PERF_CS_RINGS_H

#include "util/evlist.h"
#include "util/sample.h"

/* The CPU of @sample, or -1. The loader must have read ID_INDEX into @evlist. */
static inline u32 cs_rings__cpu(struct evlist *evlist, const struct perf_sample *sample)
{
	const struct perf_sample_id *id;

	if (sample->cpu != (u32)-1)
		return sample->cpu;

	id = evlist__id2sid(evlist, sample->id);
	return id ? id->cpu.cpu : -1;
}

#endif /* __PERF_CS_RINGS_H */
