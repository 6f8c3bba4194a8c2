/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler takes each redirected instruction to change only its outputs.
 * Save what a C function may clobber, and hand over a struct lbr_model_regs.
 */
#include <linux/linkage.h>

.macro MODEL_THUNK insn
SYM_FUNC_START(lbr_model_thunk_\insn)
	.irp reg, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rbx, rax
	push	%\reg
	.endr
	mov	%rsp, %rdi
	call	lbr_model_\insn
	.irp reg, rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	pop	%\reg
	.endr
	RET
SYM_FUNC_END(lbr_model_thunk_\insn)
.endm

	.text
	MODEL_THUNK rdmsr
	MODEL_THUNK wrmsr
	MODEL_THUNK rdpmc
	MODEL_THUNK cpuid
