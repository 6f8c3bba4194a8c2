/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU's trace unit, ETE or ETMv4.2. It turns what the CPU does into trace
 * elements (unit.c), under the control of its filters and counters
 * (resources.c), as the driver programs it (registers.c).
 */
#ifndef MODEL_UNIT_H
#define MODEL_UNIT_H

#include "hooks.h"
#include "packets.h"

/* Registers, by their memory-mapped offset over 4. */
enum {
	TRCPRGCTLR	= 0x004 / 4,
	TRCSTATR	= 0x00c / 4,
	TRCCONFIGR	= 0x010 / 4,
	TRCTSCTLR	= 0x030 / 4,
	TRCSYNCPR	= 0x034 / 4,
	TRCCCCTLR	= 0x038 / 4,
	TRCTRACEIDR	= 0x040 / 4,
	TRCVICTLR	= 0x080 / 4,
	TRCVIIECTLR	= 0x084 / 4,
	TRCCNTRLDVR	= 0x140 / 4,
	TRCCNTCTLR	= 0x150 / 4,
	TRCCNTVR	= 0x160 / 4,
	TRCIDR0		= 0x1e0 / 4,
	TRCRSCTLR	= 0x200 / 4,
	TRCOSLSR	= 0x304 / 4,
	TRCACVR		= 0x400 / 4,
	NR_UNIT_REGS	= 0xf00 / 4,
};

#define PRGCTLR_ENABLE		BIT(0)
#define CONFIGR_BROADCAST	BIT(3)
#define CONFIGR_CYCLE_COUNTS	BIT(4)
#define CONFIGR_CID		BIT(6)
#define CONFIGR_VMID		BIT(7)
#define CONFIGR_TIMESTAMPS	BIT(11)
#define CONFIGR_RETURN_STACK	BIT(12)

#define RETURN_STACK_DEPTH	8

struct unit {
	CPUState *cs;
	bool ete;		/* and with it FEAT_TRF, and virtual timestamps */
	uint64_t reg[NR_UNIT_REGS];
	uint64_t trfcr[3];	/* by exception level */
	struct packets packets;

	/* As of the last context synchronization event. */
	struct context context;
	bool allowed;		/* enabled, and not in a prohibited region */

	bool active;		/* the current block is traced */
	uint64_t target;	/* where it starts */
	bool need_sync, need_context, need_target, need_timestamp;
	uint64_t ticks;		/* of the P0 element that the next timestamp is for */

	uint64_t returns[RETURN_STACK_DEPTH];
	int nr_returns;

	/* The CPU's cycle at which each of these last happened. */
	int64_t stamped_at, counted_at, counters_ran_at;

	struct {
		int64_t level;		/* in thousandths of a byte */
		int64_t cycle;		/* when it was that full */
		uint64_t bytes;		/* packets.bytes then */
		bool overflowed;
	} fifo;
};

extern struct unit units[MODEL_MAX_CPUS];

/* unit.c */
void unit_enable(struct unit *u);
void unit_disable(struct unit *u);
/* These two return whether a decoder can learn of the step from what the sink took. */
bool unit_branch(struct unit *u, enum step_kind kind, uint64_t from, uint64_t to);
bool unit_exception(struct unit *u, enum exception_type type, uint64_t from, uint64_t vector);

/* resources.c */
/* Brings the counters up to now. Returns whether that asks for a timestamp. */
bool unit_run_counters(struct unit *u);
/* Is the block at @pc to be traced? */
bool unit_views(const struct unit *u, uint64_t pc);

/* registers.c. Each makes @u a unit of that kind. */
void unit_define_ete(struct unit *u);
void unit_map_etm(struct unit *u, uint64_t base);

#endif
