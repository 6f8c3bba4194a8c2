/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks for the ETE/TRBE model (ete.c) and its ground truth (ete-truth.c). */
#ifndef HW_ARM_ETE_H
#define HW_ARM_ETE_H

#define ETE_MAX_CPUS 8
#define ETE_TRBE_PPI 6

/* What a P0 instruction did. */
enum {
	ETE_NOT_TAKEN, ETE_DIRECT, ETE_CALL, ETE_INDIRECT, ETE_INDIRECT_CALL,
	ETE_RETURN, ETE_ERET, ETE_ISB, ETE_WFX,
};

extern int64_t icount_of_cpu[ETE_MAX_CPUS];

void ete_realize(CPUState *cs);
void ete_connect(CPUState *cs, qemu_irq trbe_irq);
void ete_exception(CPUState *cs, uint64_t from, uint64_t vector);
int64_t ete_before_run(CPUState *cs);
int64_t ete_cycles(CPUState *cs);
void ete_pmu_overflow_in(CPUState *cs, uint64_t cycles);
void ete_pmu_irq(CPUState *cs, bool level);
long ete_option(const char *name, long fallback);

/* @kept: the sink kept this step, after a sync point. Only "full" depends on it. */
void truth_start(void);
void truth_branch(int cpu, uint32_t tid, int el, int kind, uint64_t from,
				  uint64_t to, int new_el, bool kept);
void truth_no_callers(int cpu, uint32_t tid);
void truth_exception(int cpu, uint32_t tid, int el, uint64_t from, uint64_t to,
					 bool irq, uint64_t ticks, bool kept);

#endif
