/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Placing a sample in the trace. Timestamps are too sparse to say which
 * instruction ran at a given time. But every PMU sample is taken in an exception,
 * and the trace has each exception with its return address. So time and thread
 * need only pick among those.
 */
#ifndef __PERF_CS_PLACE_H
#define __PERF_CS_PLACE_H

#include "link.h"

#define CS_MAX_CANDIDATES	32

struct perf_sample;

enum cs_place {
	CS_PLACE_FOUND,		/* there is at least one candidate */
	CS_PLACE_OFF,		/* the trace was off on purpose: paused, filtered or not kept */
	CS_PLACE_AMBIGUOUS,
	CS_PLACE_LOST,
	CS_PLACE_DAMAGED,
	CS_PLACE_NOT_FOUND,
};

/**
 * struct cs_placer - finds candidates.
 * @paths: the trace.
 * @aux: the trace inside the current sample.
 * @candidates: the runs that end in an exception in which the sample may have been
 *		taken, newest first. They last until the next sample.
 * @nr: how many.
 */
struct cs_placer {
	struct cs_paths *paths;
	struct cs_stream aux;
	struct cs_run candidates[CS_MAX_CANDIDATES];
	size_t nr;
};

/* Failures are left in @placer->paths->err. */
enum cs_place cs_placer__place(struct cs_placer *placer, const struct perf_sample *sample);
void cs_placer__exit(struct cs_placer *placer);

#endif /* __PERF_CS_PLACE_H */
