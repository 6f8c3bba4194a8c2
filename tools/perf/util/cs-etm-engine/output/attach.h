/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --itrace=L and G: give recorded samples their history, and account for those
 * that should have some and do not.
 */
#ifndef __PERF_CS_ATTACH_H
#define __PERF_CS_ATTACH_H

#include <linux/types.h>

struct cs_attach;
struct cs_cache;
struct cs_recording;
struct itrace_synth_opts;
struct perf_sample;

/* Say why, and return -EINVAL, if samples cannot be matched with this recording's trace. */
int cs_attach__check(const struct cs_recording *rec, const struct itrace_synth_opts *opts);

/* Tells the session's events that their samples will have the new fields. */
struct cs_attach *cs_attach__new(struct cs_cache *cache, const struct itrace_synth_opts *opts);
void cs_attach__delete(struct cs_attach *attach);

/*
 * What this adds to @sample lasts until the next call. Call it for every sample, since each
 * helps to place the next. One that is not @wanted gets an empty history, and is not counted.
 */
int cs_attach__sample(struct cs_attach *attach, struct perf_sample *sample, bool wanted);

void cs_attach__thread_exit(struct cs_attach *attach, pid_t tid);

/* Print the counts of samples that lack history, if there are any. */
void cs_attach__summarize(const struct cs_attach *attach);

#endif /* __PERF_CS_ATTACH_H */
