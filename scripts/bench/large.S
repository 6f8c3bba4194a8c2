/* SPDX-License-Identifier: GPL-2.0 */
/* A program with 100 MB of code, which calls functions all over it, again and again. */

#define FUNCTIONS	200000
#define FUNCTION_SHIFT	9
#define CALLS		20000
#define PASSES		3

.macro function
	.balign	1 << FUNCTION_SHIFT
	.type	function_\@, %function
function_\@:
	and	x0, x19, #3
1:	.fill	5, 4, 0x91000421	/* add x1, x1, #1 */
	tbz	x1, #1, 2f
	.fill	4, 4, 0x91000421
2:	subs	x0, x0, #1
	b.pl	1b
	ret
	.size	function_\@, . - function_\@
.endm

	.text
	.globl	_start
	.type	_start, %function
_start:
	mov	x22, #PASSES
	adr	x23, functions
	ldr	x24, =FUNCTIONS
	ldr	x25, =6364136223846793005
1:	mov	x19, #1
	mov	x20, #CALLS
2:	madd	x19, x19, x25, x25
	umulh	x2, x19, x24
	add	x2, x23, x2, lsl #FUNCTION_SHIFT
	blr	x2
	subs	x20, x20, #1
	b.ne	2b
	subs	x22, x22, #1
	b.ne	1b
	mov	x0, #0
	mov	x8, #93			/* exit */
	svc	#0
	.size	_start, . - _start
	.ltorg

	.balign	1 << FUNCTION_SHIFT
functions:
	.rept	FUNCTIONS
	function
	.endr
