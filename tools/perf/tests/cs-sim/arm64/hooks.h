/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The simulated kernel asks the simulator to act by executing "hint #HOOK_...",
 * which to a decoder is a NOP. A question is answered by taking, for yes, the
 * conditional branch that follows it.
 */
#ifndef SIM_HOOKS_H
#define SIM_HOOKS_H

#define FIRST_HOOK	0x60

#define HOOK_IRQS_ON	0x60
#define HOOK_IRQS_OFF	0x61
#define HOOK_IS_SYSCALL	0x62	/* a question */
#define HOOK_IS_PMU	0x63	/* a question */
#define HOOK_KEEPS_CPU	0x64	/* a question */
#define HOOK_SAMPLE	0x65
#define HOOK_TICK	0x66
#define HOOK_TASK_WORK	0x67
#define HOOK_SCHED_OUT	0x68
#define HOOK_SWITCH	0x69
#define HOOK_SCHED_IN	0x6a
#define HOOK_WAKE	0x6b	/* waits for an interrupt */
#define HOOK_STAYS_AWAKE 0x6c	/* a question */
#define HOOK_LIVES	0x6d	/* a question */
#define HOOK_HANDLE	0x6e	/* of a fault or a system call */
#define HOOK_HANDLED	0x6f

#endif /* SIM_HOOKS_H */
