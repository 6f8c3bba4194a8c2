/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time: each CPU's cycles, the counters that stamp the trace, and interrupts
 * that arrive some cycles after their cause.
 */
#ifndef MODEL_CYCLES_H
#define MODEL_CYCLES_H

#include "hooks.h"

enum late_irq { LATE_IRQ_PMU, LATE_IRQ_TRBE, NR_LATE_IRQS };

void cycles_init(CPUState *cs);
void late_irq_connect(CPUState *cs, enum late_irq which, qemu_irq irq, uint64_t skid);
/* The line falls at once, and rises after up to its skid. */
void late_irq_set(CPUState *cs, enum late_irq which, bool level);

/* These two are exact only at the end of a translation block, as at a branch. */
uint64_t virtual_counter(CPUState *cs);
uint64_t coresight_counter(CPUState *cs);

#endif
