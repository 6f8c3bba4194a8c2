/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The answers that a recording is checked against. They come from what each
 * thread executed, never from the trace. The files are:
 *
 *  .truth    tid time ip recoverable from/to...   branches, newest first
 *  .calls    tid time ip return-address...        innermost first
 *  .samples  tid time ip cpu address seen-calls
 *  .path     tid cpu from to kind
 *  .counts   tid cpu end instructions cycles      with .path, for cycle counts
 *  .maps     tid time start size offset file      tid -1 is the kernel
 *
 * "recoverable" and "seen-calls" say how many branches and callers the trace
 * in the file shows with no gap. "address" is where the thread was interrupted
 * or, if the IP is 0, where it entered the kernel. In .path an address is 0
 * where trace begins or ends.
 *
 * With cycle counts, a branch is from/to/cycles: those since the branch before,
 * or 0 if anything else ran between. .counts has what a thread ran straight from
 * one count to the next, which is at the code just before "end".
 */
#ifndef SIM_TRUTH_H
#define SIM_TRUTH_H

#include "image.h"

#define HISTORY_SIZE 2048

struct branch {
	u64 from, to, cycles;
};

/* The branches of one thread that the sampled event's filter lets through. */
struct history {
	struct branch *ring;
	u64 count;
	u64 cut;	/* the trace does not lead on from the branches before this one */
	u64 cycle;	/* of the last branch, or 0 if other code has run since */
	/* From branch @first on, a decoder depends on sync point @sync. */
	VEC(struct { u32 sync; u64 first; }) stretches;
};

struct frame {
	u64 address;
	u64 branch;	/* the history's count when it was pushed */
};

struct sample {
	u32 tid;
	int cpu;
	u64 time, ip, address;

	VEC(struct frame) callers;	/* innermost first */
	VEC(struct branch) branches;	/* newest first */
	const struct history *history;
	u64 count, cut, stretches;	/* of the history, at the time */
	u32 oldest_sync;		/* in the trace that the sample carries */
};

static inline void history__add(struct history *history, u64 from, u64 to, u64 cycle)
{
	history->ring[history->count++ % HISTORY_SIZE] =
		(struct branch){ from, to, history->cycle ? cycle - history->cycle : 0 };
	history->cycle = cycle;
}

static inline void history__cut(struct history *history)
{
	history->cut = history->count;
	history->cycle = 0;
}

static inline void history__depend(struct history *history, u32 sync)
{
	if (!history->stretches.nr ||
	    history->stretches.at[history->stretches.nr - 1].sync != sync)
		vec_push(&history->stretches, sync, history->count);
}

void truth__open(void);
u32 truth__new_sync(int cpu);
void truth__lose_sync(u32 sync);
/* A sample of @history as it is now. The caller fills in the rest. */
struct sample *truth__new_sample(const struct history *history);
u64 truth__nr_samples(void);
void truth__path(u32 tid, int cpu, u64 from, u64 to, const char *kind);
void truth__count(u32 tid, int cpu, u64 end, u64 instructions, u64 cycles);
void truth__mapping(int tid, u64 time, const struct mapping *map);
/* Writes the samples, now that it is known what trace was lost. */
void truth__close(void);

#endif /* SIM_TRUTH_H */
