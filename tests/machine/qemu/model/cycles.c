// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "hw/irq.h"
#include "cycles.h"
#include "settings.h"

#define NEVER INT64_MAX

struct line {
	qemu_irq irq;
	uint64_t skid;
	bool level;
	int64_t due;
};

static struct deadlines {
	struct line lines[NR_LATE_IRQS];
	int64_t pmu_overflow;
} deadlines[MODEL_MAX_CPUS];

static GRand *dice;

int64_t model_executed[MODEL_MAX_CPUS];

void cycles_init(CPUState *cs)
{
	struct deadlines *d = &deadlines[cs->cpu_index];

	dice = dice ?: g_rand_new_with_seed(settings.seed);
	d->pmu_overflow = NEVER;
	for (int i = 0; i < NR_LATE_IRQS; i++)
		d->lines[i].due = NEVER;
}

static int64_t end_of_turn(CPUState *cs)
{
	return model_executed[cs->cpu_index] + cs->icount_budget;
}

int64_t model_cycles(CPUState *cs)
{
	return end_of_turn(cs) - cpu_neg(cs)->icount_decr.u16.low - cs->icount_extra;
}

/* QEMU lets only I/O instructions read the clock, as it is inexact inside a block. */
static int64_t nanoseconds(CPUState *cs)
{
	int io = cs->can_do_io;
	int64_t ns;

	cs->can_do_io = 1;
	ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	cs->can_do_io = io;
	return ns;
}

uint64_t virtual_counter(CPUState *cs)
{
	ARMCPU *cpu = ARM_CPU(cs);

	return nanoseconds(cs) / gt_cntfrq_period_ns(cpu) - cpu->env.cp15.cntvoff_el2;
}

uint64_t coresight_counter(CPUState *cs)
{
	uint64_t ticks = muldiv64(nanoseconds(cs), settings.ts_mhz, 1000);

	return settings.ts_origin + QEMU_ALIGN_DOWN(ticks, settings.ts_step);
}

/* A branch helper cannot raise an interrupt, so end the turn and let the next do it. */
static void stop_before(CPUState *cs, int64_t cycle)
{
	if (cycle < end_of_turn(cs))
		cpu_exit(cs);
}

void late_irq_connect(CPUState *cs, enum late_irq which, qemu_irq irq, uint64_t skid)
{
	struct line *line = &deadlines[cs->cpu_index].lines[which];

	line->irq = irq;
	line->skid = skid;
}

void late_irq_set(CPUState *cs, enum late_irq which, bool level)
{
	struct line *line = &deadlines[cs->cpu_index].lines[which];

	if (level == line->level)
		return;

	line->level = level;
	if (level) {
		line->due = model_cycles(cs) + g_rand_int_range(dice, 0, line->skid + 1);
		stop_before(cs, line->due);
	} else {
		line->due = NEVER;
		qemu_set_irq(line->irq, 0);
	}
}

void model_pmu_irq(CPUState *cs, bool level)
{
	late_irq_set(cs, LATE_IRQ_PMU, level);
}

void model_pmu_overflow_in(CPUState *cs, uint64_t cycles)
{
	struct deadlines *d = &deadlines[cs->cpu_index];
	int64_t due = model_cycles(cs) + MIN(cycles, INT32_MAX);

	d->pmu_overflow = MIN(d->pmu_overflow, due);
	stop_before(cs, d->pmu_overflow);
}

int64_t model_before_run(CPUState *cs)
{
	struct deadlines *d = &deadlines[cs->cpu_index];
	int64_t now = model_cycles(cs), until = now + settings.quantum;

	qemu_mutex_lock_iothread();
	if (d->pmu_overflow <= now) {
		d->pmu_overflow = NEVER;
		arm_pmu_timer_cb(ARM_CPU(cs));
	}
	for (int i = 0; i < NR_LATE_IRQS; i++) {
		struct line *line = &d->lines[i];

		/* A halted CPU counts no cycles, and would wait for ever. */
		if (line->due <= now || (cs->halted && line->due != NEVER)) {
			line->due = NEVER;
			qemu_set_irq(line->irq, 1);
		}
		until = MIN(until, line->due);
	}
	qemu_mutex_unlock_iothread();

	until = MIN(until, d->pmu_overflow);
	return MAX(until - now, 1);
}
