/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's call chain at a point of the trace. It depends on all that went
 * before, so each thread's latest stack is kept, and brought up to date along the
 * same links that its branches are collected by.
 */
#ifndef __PERF_CS_CALLCHAIN_H
#define __PERF_CS_CALLCHAIN_H

#include "util/cs-etm-engine/decode/sites.h"
#include "link.h"

struct ip_callchain;

/* A call stack, and the point that it is for. */
struct cs_frames {
	struct etm_calls calls;
	struct cs_run run;		/* its stream is NULL if there is no point yet */
	u32 branch;
	struct cs_run entry;		/* a whole kernel stack: the user run that it interrupted */
	enum cs_reason cut;		/* why the calls before these were not seen */
};

/* One run's part in bringing a call stack up to date. */
struct cs_step {
	struct cs_stream *stream;
	u32 chunk;
	u32 first_branch, end_branch;
	struct cs_site_scope scope;
	enum {
		CS_STEP_GOES_ON,
		CS_STEP_EXCEPTION,	/* it is the handler of one, taken at @address */
		CS_STEP_SIGNAL,		/* likewise, and @exception says of what kind */
		CS_STEP_SIGRETURN,	/* it starts at @address, where that has led */
	} entry:8;
	u8 exception;
	u64 address;
};

/* Why a chain ends before its outermost frame, though it has room for more. */
enum cs_chain_end {
	CS_CHAIN_COMPLETE,	/* it has every call since its thread's trace began */
	CS_CHAIN_LOST,		/* the AUX buffer lost trace */
	CS_CHAIN_GAP,		/* any other gap */
	CS_CHAIN_JUMPED,	/* a switch of stacks, or a jump that leaves the frame in doubt */
	CS_NR_CHAIN_ENDS,
};

struct cs_callchains {
	struct cs_cache *cache;
	struct cs_sites sites;
	struct hashmap frames;
	struct cs_frames scratch[2];
	DECLARE_ETM_ARRAY(steps, struct cs_step);
	enum cs_chain_end end;		/* of the chain that was last collected */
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

/* Set *@depth to the number of return addresses in that chain, were there room. */
int cs_callchains__depth(struct cs_callchains *chains, const struct cs_point *point, size_t *depth);

#endif /* __PERF_CS_CALLCHAIN_H */
