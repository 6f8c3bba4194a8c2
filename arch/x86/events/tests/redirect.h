/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Forced into every C file of arch/x86/events in a test kernel, to connect the
 * unchanged drivers to the model. The assembler prefers a macro to an
 * instruction of the same name, which catches every accessor, however inlined.
 */
#ifndef LBR_MODEL_NO_REDIRECT

#define LBR_MODEL_REDIRECT(insn) \
	asm(".macro " #insn "\n call lbr_model_thunk_" #insn "\n .endm")

LBR_MODEL_REDIRECT(rdmsr);
LBR_MODEL_REDIRECT(wrmsr);
LBR_MODEL_REDIRECT(rdpmc);
LBR_MODEL_REDIRECT(cpuid);

/* These run their instructions in the FPU code, out of the macros' reach. */
#define xfeature_size	lbr_model_xfeature_size
#define xsaves		lbr_model_xsaves
#define xrstors		lbr_model_xrstors

#endif
