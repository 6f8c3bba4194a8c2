/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Forced into every C file of arch/x86/events in a test kernel, to connect the
 * unchanged drivers to the model. The assembler prefers a macro to an
 * instruction of the same name, which catches every accessor, however inlined.
 */
#ifndef LBR_MODEL_NO_REDIRECT

asm(".irp insn, rdmsr, wrmsr, rdpmc, cpuid\n"
    ".macro \\insn\n"
    "call lbr_model_thunk_\\insn\n"
    ".endm\n"
    ".endr\n");

/* These run their instructions in the FPU code, out of the macros' reach. */
#define xfeature_size	lbr_model_xfeature_size
#define xsaves		lbr_model_xsaves
#define xrstors		lbr_model_xrstors

#endif
