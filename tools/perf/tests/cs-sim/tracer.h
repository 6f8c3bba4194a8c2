/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU's trace unit. It is told what the CPU executes while tracing is on,
 * and sends packets to its sink with the habits of the core that --unit names.
 */
#ifndef SIM_TRACER_H
#define SIM_TRACER_H

#include "a64.h"
#include "packets.h"

#define RETURN_STACK_DEPTH 8

struct unit {
	u64 idr0, idr1, idr2, devarch;	/* only ETE has the last */
	u8 kernel_level;
	bool id_in_vmid;		/* a kernel at EL2 writes CONTEXTIDR_EL2 */
	bool omits_same_id;
	bool separate_context;		/* not in one packet with the address */
	bool traces_waits;		/* WFI and WFE get an atom */
	bool vector_on_exit;		/* sent even if the kernel is not traced */
	bool context_on_exit;		/* likewise */
	bool exception_as_target;	/* "match previous" */
	bool late_timestamps;		/* they wait for the next atom */
	bool trace_on_at_sync;
};

struct tracer {
	struct encoder encoder;
	struct sink *sink;
	const u64 *clock;
	int cpu;
	u8 trace_id;
	u32 tid;		/* the context ID register */
	bool with_ids;		/* as the driver last set the unit up */

	bool on;		/* between a Trace On and the end of what it covers */
	u64 known_address;	/* how far the packets take a decoder */
	u32 sync;		/* the sync point that a decoder must start from */
	bool needs_sync, id_sent;
	u64 bytes_sent, next_sync;
	u64 unsent_target;
	u64 returns[RETURN_STACK_DEPTH];
	int nr_returns;
	bool marked;		/* a marker has gone out, and its timestamp has not */
	u64 next_timestamp, marked_timestamp, nr_timestamps;

	u64 stalls;		/* cycles that the clock does not show */
	u64 last_cycle_count;
	u64 uncounted;		/* instructions since then... */
	bool counting;		/* ...and whether one thread ran them with no break in the trace */
};

static inline u64 tracer__cycles(const struct tracer *t)
{
	return *t->clock + t->stalls;
}

const struct unit *tracer__unit(void);

void tracer__begin(struct tracer *t, u64 address);
/* The last instruction of @block ran, and @next runs after it. */
void tracer__block(struct tracer *t, const struct block *block, u64 next);
/* Ends the trace if the kernel is not traced. */
void tracer__exception(struct tracer *t, enum exception type, u64 address, u64 vector);
void tracer__set_context(struct tracer *t, u32 tid, u64 address);
/* Filtering stops the trace; the next begin is a bare Trace On. */
void tracer__end(struct tracer *t);
/* The unit is turned off; the next begin starts with a sync point. */
void tracer__disable(struct tracer *t);
void tracer__overflow(struct tracer *t);
/* The sink takes nothing more. The unit runs on, and cannot be decoded until it next syncs. */
void tracer__sink_stopped(struct tracer *t);
/* Passes finished packets on to the sink. */
void tracer__drain(struct tracer *t);

#endif /* SIM_TRACER_H */
