/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's call chain at a point of the trace. It depends on all that went
 * before, so each thread's latest stack is kept, and brought up to date along the
 * same links that its branches are collected by.
 */
#ifndef __PERF_CS_CALLCHAIN_H
#define __PERF_CS_CALLCHAIN_H

#include "util/etm-decoder/calls.h"
#include "link.h"

struct ip_callchain;

/* A call stack, and the point that it is for. */
struct cs_frames {
	struct etm_calls calls;
	struct cs_run run;		/* its stream is NULL if there is no point yet */
	u32 branch;
	struct cs_run entry;		/* a whole kernel stack: the user run that it interrupted */
};

/* One run's part in bringing a call stack up to date. */
struct cs_step {
	struct cs_stream *stream;
	u32 chunk;
	u32 first_branch, end_branch;
	u64 interrupted;		/* if it is a handler, the address to return to */
};

struct cs_callchains {
	struct cs_cache *cache;
	struct hashmap frames;
	struct cs_frames scratch[2];
	DECLARE_ETM_ARRAY(steps, struct cs_step);
};

/* @chains is zeroed. */
void cs_callchains__init(struct cs_callchains *chains, struct cs_cache *cache);
void cs_callchains__exit(struct cs_callchains *chains);

/* Thread @tid has exited. */
void cs_callchains__forget(struct cs_callchains *chains, pid_t tid);

/* Room for a chain of @size addresses. Free it with free(). */
struct ip_callchain *cs_callchain__new(size_t size);

/*
 * Fill @chain with the point's address and its return addresses. Unless later
 * calls for this thread may be about earlier points, say @onward: it saves work.
 */
int cs_callchains__collect(struct cs_callchains *chains, const struct cs_point *point,
			   enum cs_scope scope, bool onward, struct ip_callchain *chain, size_t size);

#endif /* __PERF_CS_CALLCHAIN_H */
