/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of one CPU's counters and LBR, at the level of its registers.
 *
 * The drivers reach it through the instructions in model_insn.c. Nothing
 * happens by itself: a test says when a branch is taken, when a counter
 * overflows and when the NMI arrives. The exception is the NMI handler, which
 * takes LBR_HANDLER_BRANCH ahead of each of its register accesses.
 *
 * The model filters by privilege, and leaves branch types to the drivers'
 * software filters. It has no call-stack mode, and fixed counters never count.
 */
#ifndef _X86_EVENTS_TESTS_MODEL_H
#define _X86_EVENTS_TESTS_MODEL_H

#include "../perf_event.h"
#include "branches.h"

#define LBR_MODEL_COUNTERS	4

struct lbr_model_cpu {
	const char	*name;
	u8		version;	/* of the PMU */
	u8		depth;
	u8		format;		/* Intel, before the architectural LBR */
	bool		amd;
	bool		arch_lbr;
	bool		xsaves;
	bool		pebs;		/* adaptive, with branches in the record */
	bool		no_freeze;	/* AMD without LBR_PMC_FREEZE */
};

/* What a test arranges, and what it learns. Zeroed before each test. */
struct lbr_model_script {
	u64		stuck_status;	/* bits that no write clears */
	unsigned int	nmi_countdown;	/* an NMI interrupts this step; see step() */

	unsigned int	releases;	/* writes that clear LBRS_FROZEN */
	unsigned int	late_releases;	/* of those, with the counters running */
	unsigned int	exposed_reads;	/* of the LBR, with the counters running */
	unsigned int	debugctl_accesses;
};

extern struct lbr_model_cpu lbr_cpu;
extern struct lbr_model_script lbr_script;

/* Take branch @n of @code, which is lbr_code or a copy in user space. */
void lbr_model_branch(unsigned long code, unsigned int n);
/* The same, but on record whatever the host has set up, as a guest's would be. */
void lbr_model_record(unsigned long code, unsigned int n);
/* Lose all records, as in a deep C-state. */
void lbr_model_wipe(void);

/* Overflow counter @idx and freeze the LBR. The NMI is a separate step. */
void lbr_model_overflow(int idx);
void lbr_model_nmi(void);

bool lbr_model_counting(void);
bool lbr_model_recording(void);

/* The storage of a register. Using it has no side effect. */
u64 *lbr_model_msr(u32 msr);
u64 *lbr_model_status(void);
/* The same for the registers that hold LBR records; NULL for any other. */
u64 *lbr_model_record_msr(u32 msr);
/* The architectural LBR's records, newest first. */
struct lbr_entry *lbr_model_records(void);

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
	return lbr_cpu.amd ? MSR_F15H_PERF_CTR + 2 * idx : MSR_IA32_PMC0 + idx;
}

#endif
