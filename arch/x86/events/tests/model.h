/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of one CPU's counters and LBR, at the level of its registers.
 *
 * The drivers reach it through the instructions in model_insn.c. Nothing
 * happens by itself: a test says when a branch is taken, when a counter
 * overflows and when the NMI arrives. The exception is the NMI handler, which
 * takes LBR_HANDLER_BRANCH ahead of each of its register accesses.
 *
 * The model filters by the privilege of a branch's target, and leaves branch
 * types to the drivers' software filters. It has no call-stack mode, fixed
 * counters never count, and BTS has its control bits but writes no records.
 */
#ifndef _X86_EVENTS_TESTS_MODEL_H
#define _X86_EVENTS_TESTS_MODEL_H

#include "../perf_event.h"
#include "branches.h"

#define LBR_MODEL_COUNTERS	4
#define LBR_MODEL_MAX_DEPTH	64
/* The branches in an architectural PEBS record, which are fewer than the LBR's */
#define LBR_MODEL_PEBS_DEPTH	16

struct lbr_model_cpu {
	const char	*name;
	u8		version;	/* of the PMU */
	u8		depth;		/* that the driver should use */
	u8		max_depth;	/* that the CPU offers */
	u8		format;		/* Intel, before the architectural LBR */
	bool		amd;
	bool		arch_lbr;
	bool		xsaves;
	bool		pebs;		/* with branches in the record */
	bool		arch_pebs;	/* otherwise it is adaptive PEBS */
	bool		branch_counters;
	bool		no_freeze;	/* AMD without LBR_PMC_FREEZE */
};

/* What a test arranges, and what it learns. Zeroed before each test. */
struct lbr_model_script {
	u64		stuck_status;	/* bits that no write clears */
	unsigned int	nmi_countdown;	/* an NMI interrupts this step; see step() */

	u32		nmi_msr;	/* the register whose access that step belongs to */
	unsigned int	releases;	/* writes that clear LBRS_FROZEN */
	unsigned int	late_releases;	/* of those, with the counters running */
	unsigned int	exposed_reads;	/* of the LBR, with the counters running */
	unsigned int	debugctl_accesses;
};

extern struct lbr_model_cpu lbr_cpu;
extern struct lbr_model_script lbr_script;

/* Take branch @n of @code, which is lbr_code or a copy in user space. */
void lbr_model_branch(unsigned long code, unsigned int n);
/* The same, but with its target in the other copy, @to. */
void lbr_model_cross(unsigned long code, unsigned long to, unsigned int n);
/* A branch that is on record whatever the host has set up, as a guest's would be. */
void lbr_model_record(unsigned long code, unsigned int n);
/* Lose all records, as in a deep C-state. */
void lbr_model_wipe(void);

/* Counter @idx counts an event. The next record tells, if the counter logs. */
void lbr_model_count(int idx);
/* Overflow counter @idx and freeze the LBR. The NMI is a separate step. */
void lbr_model_overflow(int idx);
void lbr_model_nmi(void);

bool lbr_model_counting(void);
bool lbr_model_recording(void);

/* The storage of a register. Using it has no side effect. */
u64 *lbr_model_msr(u32 msr);
u64 *lbr_model_status(void);
u64 *lbr_model_global_ctrl(void);
/* The same for the registers that hold LBR records; NULL for any other. */
u64 *lbr_model_record_msr(u32 msr);
/* The architectural LBR's records, newest first. */
struct lbr_entry *lbr_model_records(void);
/* The number of records that the LBR is set up to hold */
unsigned int lbr_model_depth(void);

/* Write a record if counter @idx uses PEBS. Returns the status bit to set, or 0. */
u64 lbr_model_pebs_assist(int idx);

/* What the drivers call, by way of redirect.h and thunks.S. */
struct lbr_model_regs {
	u64 ax, bx, cx, dx;
};

void lbr_model_rdmsr(struct lbr_model_regs *regs);
void lbr_model_wrmsr(struct lbr_model_regs *regs);
void lbr_model_rdpmc(struct lbr_model_regs *regs);
void lbr_model_cpuid(struct lbr_model_regs *regs);
int lbr_model_xfeature_size(int xfeature_nr);
void lbr_model_xsaves(struct xregs_state *xsave, u64 mask);
void lbr_model_xrstors(struct xregs_state *xsave, u64 mask);

static inline u32 lbr_model_counter_msr(int idx)
{
	if (lbr_cpu.version >= 6)
		return MSR_IA32_PMC_V6_GP0_CTR + MSR_IA32_PMC_V6_STEP * idx;
	return lbr_cpu.amd ? MSR_F15H_PERF_CTR + 2 * idx : MSR_IA32_PMC0 + idx;
}

#endif
