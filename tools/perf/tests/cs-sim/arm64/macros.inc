/* SPDX-License-Identifier: GPL-2.0 */
/* Assembler macros for the simulated kernel and its module. */

.macro func name
	.globl	\name
	.type	\name, %function
\name:
.endm

.macro endfunc name
	.size	\name, . - \name
.endm

/* Straight-line code. */
.macro work count
	.rept	\count
	add	x1, x1, #1
	.endr
.endm

/* A function that loops over a choice. It can call another on one side. */
.macro busy name, callee
func \name
1:	work	3
	tbz	x1, #0, 2f
	work	4
	.ifnb	\callee
	bl	\callee
	.endif
2:	subs	x0, x0, #1
	b.ne	1b
	ret
endfunc \name
.endm
