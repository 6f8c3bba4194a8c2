/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The history of a thread at a point of the trace: its last branches and its call
 * chain. Recorded samples and synthesized ones get theirs here alike.
 */
#ifndef __PERF_CS_HISTORY_H
#define __PERF_CS_HISTORY_H

#include "util/etm-decoder/calls.h"
#include "link.h"

struct branch_stack;
struct ip_callchain;

/* In @run, after its path's first @branch branches, at the instruction @ip. */
struct cs_point {
	const struct cs_run *run;
	u32 branch;
	u64 ip;
};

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
	u32 period;
	u32 first_branch, end_branch;
	u64 interrupted;		/* if it is a handler, the address to return to */
};

/* A call stack depends on all that went before, so each thread's latest is kept. */
struct cs_history {
	struct cs_paths *paths;
	struct hashmap frames;
	struct cs_frames scratch[2];
	ETM_ARRAY(struct cs_step) steps;
};

/* @history is zeroed. */
void cs_history__init(struct cs_history *history, struct cs_paths *paths);
void cs_history__exit(struct cs_history *history);

/* Thread @tid has exited. */
void cs_history__forget(struct cs_history *history, pid_t tid);

/* Room for @size branches, or for a call chain of @size addresses. Free them with free(). */
struct branch_stack *cs_branch_stack__new(size_t size);
struct ip_callchain *cs_callchain__new(size_t size);

/*
 * Fill @stack with up to @size branches in @scope, newest first. Their addresses
 * will be read against the mappings of the time @now. Returns CS_LINK_JOINED if the
 * stack is full, and otherwise why not.
 */
enum cs_link cs_history__branches(struct cs_history *history, const struct cs_point *point,
				  enum cs_scope scope, u64 now, struct branch_stack *stack,
				  size_t size);

/*
 * Fill @chain with the point's address and its return addresses. Unless later
 * calls for this thread may be about earlier points, say @onward: it saves work.
 */
int cs_history__calls(struct cs_history *history, const struct cs_point *point,
		      enum cs_scope scope, bool onward, struct ip_callchain *chain, size_t size);

#endif /* __PERF_CS_HISTORY_H */
