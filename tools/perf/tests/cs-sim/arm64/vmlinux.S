/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel with the control flow of Linux on arm64 and none of its data:
 * vectors, handlers, a context switch and an idle loop. ../kernel.c walks it.
 */
#include "hooks.h"
#include "macros.inc"

	.text
	.globl	_text, _stext, _etext
_text:
_stext:
func do_idle
	bl	tick_nohz_idle_enter
	hint	#HOOK_IRQS_OFF
	wfi
	hint	#HOOK_WAKE
	hint	#HOOK_IRQS_ON
	bl	tick_nohz_idle_exit
	hint	#HOOK_KEEPS_CPU
	cbz	x0, do_idle
	hint	#HOOK_IRQS_OFF
	bl	schedule
	hint	#HOOK_IRQS_ON
	b	do_idle
endfunc do_idle

.macro vector offset, handler
	.org	vectors + \offset
	work	2
	b	\handler
.endm

	.balign	2048
func vectors
	vector	0x280, el1h_64_irq
	vector	0x400, el0t_64_sync
	vector	0x480, el0t_64_irq
	.org	vectors + 0x800
endfunc vectors

func el1h_64_irq
	work	6
	bl	gic_handle_irq
	work	6
	eret
endfunc el1h_64_irq

func el0t_64_irq
	work	6
	bl	gic_handle_irq
	b	ret_to_user
endfunc el0t_64_irq

func el0t_64_sync
	work	6
	hint	#HOOK_IS_SYSCALL
	b.eq	1f
	hint	#HOOK_IRQS_ON
	hint	#HOOK_HANDLE
	bl	do_page_fault
	b	ret_to_user
1:	hint	#HOOK_IRQS_ON
	bl	invoke_syscall
	b	ret_to_user
endfunc el0t_64_sync

func ret_from_fork
	hint	#HOOK_SCHED_IN
	b	ret_to_user
endfunc ret_from_fork

func ret_to_user
	hint	#HOOK_IRQS_ON
	bl	do_notify_resume
	hint	#HOOK_IRQS_OFF
	hint	#HOOK_KEEPS_CPU
	cbz	x0, 1f
	bl	schedule
1:	hint	#HOOK_TASK_WORK
	hint	#HOOK_LIVES
	cbz	x0, 2f
	bl	schedule
2:	work	6
	eret
endfunc ret_to_user

func gic_handle_irq
	isb
	hint	#HOOK_IS_PMU
	b.eq	armv8pmu_handle_irq
	bl	update_process_times
	hint	#HOOK_TICK
	ret
endfunc gic_handle_irq

func armv8pmu_handle_irq
	bl	perf_prepare_sample
	hint	#HOOK_SAMPLE
	bl	perf_output_end
	ret
endfunc armv8pmu_handle_irq

func invoke_syscall
	hint	#HOOK_HANDLE
	bl	fdget
	cbz	x0, 1f
	blr	x2
1:	hint	#HOOK_STAYS_AWAKE
	cbz	x0, 2f
	hint	#HOOK_IRQS_OFF
	bl	schedule
	hint	#HOOK_IRQS_ON
2:	bl	copy_to_user
	hint	#HOOK_HANDLED
	ret
endfunc invoke_syscall

func schedule
	bl	pick_next_task
	hint	#HOOK_SCHED_OUT
	bl	__switch_to
	hint	#HOOK_SCHED_IN
	hint	#HOOK_IRQS_ON
	bl	finish_task_switch
	hint	#HOOK_IRQS_OFF
	ret
endfunc schedule

func __switch_to
	work	3
	msr	contextidr_el1, x1
	isb
	hint	#HOOK_SWITCH
	work	3
	ret
endfunc __switch_to

	busy	do_page_fault, handle_mm_fault
	busy	handle_mm_fault, clear_page
	busy	clear_page
	busy	do_notify_resume
	busy	update_process_times, update_curr
	busy	pick_next_task, update_curr
	busy	update_curr
	busy	finish_task_switch
	busy	perf_prepare_sample
	busy	perf_output_end
	busy	fdget
	busy	copy_to_user, clear_page
	busy	tick_nohz_idle_enter, update_process_times
	busy	tick_nohz_idle_exit, update_curr
_etext:
