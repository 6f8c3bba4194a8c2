/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A path is what one chunk of trace says was executed. It is the decoder's only
 * output, whichever back end made it. The caller owns it and may reuse it.
 */
#ifndef __PERF_ETM_PATH_H
#define __PERF_ETM_PATH_H

#include "a64.h"
#include "array.h"
#include "packet.h"

/**
 * struct etm_branch - a taken branch.
 * @from: its address.
 * @to: its target.
 * @insns: the instructions of the path up to and including this one.
 * @insn: an enum etm_insn.
 * @size: of the instruction.
 * @sequel: some of what follows in its run, or 0. From one target, in the same code, equal
 *	    sequels are equal branches, but for the target of the last.
 */
struct etm_branch {
	u64 from;
	u64 to;
	u32 insns;
	u8 insn;
	u8 size;
	u16 sequel;
};

/* A sequel is the atoms of the next few branches, and below them how many those are. */
#define ETM_SEQUEL_COUNT_BITS	3
#define ETM_SEQUEL_MAX_ATOMS	13
#define ETM_SEQUEL_MAX_BRANCHES	6

static inline unsigned int etm_sequel__branches(u16 sequel)
{
	return sequel % (1 << ETM_SEQUEL_COUNT_BITS);
}

/* A timestamp, and how many instructions of the path came before it. */
struct etm_stamp {
	u64 ticks;
	u32 insns;
};

enum etm_count_place {
	ETM_COUNT_AT_INSN,	/* one that takes an atom, whichever way it went */
	ETM_COUNT_AT_EXCEPTION,	/* the one that ends the run */
	ETM_COUNT_EARLIER,	/* somewhere before the chunk */
};

/**
 * struct etm_count - a cycle count.
 * @cycles: since the unit's count before this, or 0 if the unit does not know.
 * @insns: the instructions of the path up to and including its own.
 * @run: the index of its run.
 * @place: an enum etm_count_place.
 *
 * A unit counts on over sync points and through code that it does not trace. A
 * count in a gap is left out. So @cycles is the time since the count before in the
 * path only if execution flows from that one to this.
 */
struct etm_count {
	u32 cycles;
	u32 insns;
	u32 run;
	u8 place;
};

enum etm_end {
	ETM_END_FLOWS_ON,	/* in another context or chunk, or after ERET */
	ETM_END_EXCEPTION,
	ETM_END_OFF,		/* the unit was turned off, or the trace ends */
	ETM_END_UNREADABLE,	/* the code could not be read */
	ETM_END_STALE,		/* the kernel's code is not what ran: it patches itself */
	/* After these, even exceptions and changes of thread may be missing. */
	ETM_END_FILTERED,	/* by address or by strobing */
	ETM_END_OVERFLOW,
	ETM_END_MISMATCH,	/* the trace does not fit the code */
	ETM_END_DAMAGED,	/* the bytes are not trace */
	ETM_END_LOST,		/* the bytes are missing */
	ETM_END_TOO_LONG,	/* the chunk is beyond the decoder's limits */
};

static inline bool etm_end__is_gap(enum etm_end end)
{
	return end >= ETM_END_FILTERED;
}

/**
 * struct etm_run - execution in one context, with no exception or gap.
 * @start: the first instruction.
 * @end: the next instruction that would have run; for an exception, its return
 *	 address.
 * @last: the last instruction that ran, if any did.
 * @first_branch: the run's part of the path's branches...
 * @end_branch: ...and where that part ends.
 * @first_insn: likewise its instructions.
 * @end_insn: where they end.
 * @first_stamp: the first timestamp that is certain to be later than the start.
 * @end_stamp: the first after the end.
 * @context: who ran it.
 * @thumb: in AArch32, the instructions are T32.
 * @trace_on: a Trace On packet came since the run before.
 * @exit_stamped: @end_stamp is the time of the exception itself.
 * @how: an enum etm_end.
 * @exception: an enum etm_exception.
 *
 * A run can be empty: an exception can follow a resume at once, and a gap that
 * interrupts no run is given one to end.
 */
struct etm_run {
	u64 start, end, last;
	u32 first_branch, end_branch;
	u32 first_insn, end_insn;
	u32 first_stamp, end_stamp;
	struct etm_context context;
	bool thumb;
	bool trace_on;
	bool exit_stamped;
	u8 how;
	u8 exception;
};

struct etm_path {
	DECLARE_ETM_ARRAY(runs, struct etm_run);
	DECLARE_ETM_ARRAY(branches, struct etm_branch);
	DECLARE_ETM_ARRAY(stamps, struct etm_stamp);
	DECLARE_ETM_ARRAY(counts, struct etm_count);
};

static inline size_t etm_path__memory(const struct etm_path *path)
{
	return path->runs.room * sizeof(*path->runs.at) +
	       path->branches.room * sizeof(*path->branches.at) +
	       path->stamps.room * sizeof(*path->stamps.at) +
	       path->counts.room * sizeof(*path->counts.at);
}

/* Empty it, and keep its memory. */
static inline void etm_path__clear(struct etm_path *path)
{
	path->runs.nr = 0;
	path->branches.nr = 0;
	path->stamps.nr = 0;
	path->counts.nr = 0;
}

/*
 * Make @to a copy with only the first and the last @tail branches of each run. The others
 * keep their places, and are not to be read. Returns 0 or -ENOMEM.
 */
int etm_path__abridge(struct etm_path *to, const struct etm_path *from, size_t tail);

static inline void etm_path__exit(struct etm_path *path)
{
	etm_array__free(&path->runs);
	etm_array__free(&path->branches);
	etm_array__free(&path->stamps);
	etm_array__free(&path->counts);
}

#endif /* __PERF_ETM_PATH_H */
