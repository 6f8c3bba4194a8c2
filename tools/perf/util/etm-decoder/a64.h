/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The A64 instructions that matter to a trace unit.
 */
#ifndef __PERF_ETM_A64_H
#define __PERF_ETM_A64_H

#include <linux/types.h>

#define A64_INSN_SIZE	4

enum etm_insn {
	ETM_INSN_PLAIN,
	/* Each of these takes an atom, and does not branch. */
	ETM_INSN_ISB,
	ETM_INSN_WAIT,		/* only on some units */
	ETM_INSN_TSTART,
	/* Direct branches. */
	ETM_INSN_COND,
	ETM_INSN_JUMP,
	ETM_INSN_CALL,
	/* Indirect branches. */
	ETM_INSN_IND_CALL,
	ETM_INSN_IND_JUMP,
	ETM_INSN_LINK_JUMP,	/* BR X30, which is how longjmp() leaves */
	ETM_INSN_RETURN,
	ETM_INSN_ERET,
};

static inline bool etm_insn__is_direct(enum etm_insn insn)
{
	return insn >= ETM_INSN_COND && insn <= ETM_INSN_CALL;
}

static inline bool etm_insn__is_indirect(enum etm_insn insn)
{
	return insn >= ETM_INSN_IND_CALL;
}

static inline bool etm_insn__is_call(enum etm_insn insn)
{
	return insn == ETM_INSN_CALL || insn == ETM_INSN_IND_CALL;
}

/* For a direct branch, *@offset is set to the target's distance in instructions. */
enum etm_insn a64__classify(u32 opcode, s32 *offset);

bool a64__is_svc(u32 opcode);

#endif /* __PERF_ETM_A64_H */
