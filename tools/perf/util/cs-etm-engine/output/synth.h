/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --itrace=i, b, c, r and e: walk the whole trace, and synthesize events from it
 * in order of time, in step with the session's records.
 */
#ifndef __PERF_CS_SYNTH_H
#define __PERF_CS_SYNTH_H

#include <sys/types.h>
#include <linux/types.h>

struct cs_engine_params;
struct cs_cache;
struct cs_filter;
struct cs_synth;

/* The recording must be loaded. Only the events that pass @filter are delivered. */
struct cs_synth *cs_synth__new(struct cs_cache *cache, const struct cs_filter *filter,
			       const struct cs_engine_params *params);
void cs_synth__delete(struct cs_synth *synth);

/* Deliver what happened before the record at @time. */
int cs_synth__until(struct cs_synth *synth, u64 time);

/* Deliver the rest, and sum up. */
int cs_synth__finish(struct cs_synth *synth);

void cs_synth__thread_exit(struct cs_synth *synth, pid_t tid);

#endif /* __PERF_CS_SYNTH_H */
