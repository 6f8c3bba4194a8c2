/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What did a thread run just before this? It takes three steps. If the run before
 * in the trace leads straight into this one, that is it. If not, the schedule leads
 * a search for the thread's previous run. Then coverage says whether anything may
 * have run between the two. With -vv, each cut is printed with its reason.
 */
#ifndef __PERF_CS_LINK_H
#define __PERF_CS_LINK_H

#include "util/cs-etm-engine/decode/run.h"

/* How a run meets the next of its stream. */
enum cs_seam {
	CS_SEAM_BREAK,
	CS_SEAM_FLOWS,		/* the later carries on where the earlier ended */
	CS_SEAM_VECTOR,		/* the earlier took an exception, and the later is its handler */
};

/**
 * struct cs_link - what came before a run.
 * @cut: why there is nothing to be had; or NONE.
 * @earlier: unless it is @cut, the run before. CS_REASON_USER_ENTRY has it too.
 * @vector: that took an exception, and the later run is its handler.
 */
struct cs_link {
	enum cs_reason cut;
	struct cs_run earlier;
	bool vector;
};

/* No run lies between the two in the trace. */
enum cs_seam cs_link__seam(const struct cs_cache *cache, const struct cs_run *earlier,
			   const struct cs_run *later);

/* Find the run of @run's thread before it, counting only those in @scope. */
void cs_link__find(struct cs_link *link, struct cs_cache *cache, enum cs_scope scope,
		   const struct cs_run *run);

/*
 * Thread @tid was in the kernel at @time, in its slice number @slice on @stream's CPU,
 * and had not run user code in that slice. Find the run that last did.
 */
void cs_link__find_entry(struct cs_link *link, struct cs_cache *cache, struct cs_stream *stream,
			 pid_t tid, size_t slice, u64 time);

#endif /* __PERF_CS_LINK_H */
