/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that modelled branches point at. The drivers' software filters
 * decode the instruction at each source, so it has to be a real branch.
 *
 * Branch n is the nth instruction of lbr_code and leads to the next one. Even
 * branches are jumps, and odd ones are conditional. The code is never run.
 */
#ifndef _X86_EVENTS_TESTS_BRANCHES_H
#define _X86_EVENTS_TESTS_BRANCHES_H

#define LBR_CODE_BRANCHES	64
#define LBR_CODE_INSN_SIZE	2
#define LBR_CODE_SIZE		(LBR_CODE_BRANCHES * LBR_CODE_INSN_SIZE)

/* Stands for all the branches of the NMI handler. */
#define LBR_HANDLER_BRANCH	(LBR_CODE_BRANCHES - 2)

#ifndef __ASSEMBLER__
extern const unsigned char lbr_code[LBR_CODE_SIZE];
#endif

#endif
