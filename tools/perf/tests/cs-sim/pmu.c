// SPDX-License-Identifier: GPL-2.0
/* The kernel's side of perf: counters and samples. */
#include "machine.h"

#define SAMPLE_NS 100

static int64_t period_of(int counter)
{
	if (opt.sampled != SAMPLED_CYCLES)
		return NEVER;
	return (counter == COUNTER_SAMPLE ? opt.period : opt.resume_period) ?: NEVER;
}

void counters__init(struct counters *counters)
{
	for (int i = 0; i < NR_COUNTERS; i++)
		counters->left[i] = period_of(i);
	counters->paused = opt.resume_period;
	if (opt.windows)
		counters->left[COUNTER_SAMPLE] = NEVER;
}

struct counters *cpu__counters(struct cpu *cpu)
{
	if (opt.mode == MODE_SYSTEM_WIDE)
		return &cpu->counters;
	if (cpu->task == cpu->idle)
		return NULL;
	if (opt.mode == MODE_PER_THREAD)
		return cpu->task->counters;
	return &cpu->task->counters[cpu - machine.cpus];
}

static bool counts(struct cpu *cpu, u64 level)
{
	/* Events that act on the trace are in its group, and stop with it. */
	if ((opt.resume_period || opt.aux_sample) && driver__is_disabled(cpu))
		return false;
	return cpu__counters(cpu) && (opt.event & level) && !(cpu->off & OFF_SAMPLES);
}

int64_t pmu__headroom(struct cpu *cpu, u64 level)
{
	const struct counters *counters = cpu__counters(cpu);

	if (!counts(cpu, level))
		return NEVER;
	return MIN(counters->left[COUNTER_SAMPLE], counters->left[COUNTER_RESUME]);
}

void pmu__count(struct cpu *cpu, u64 level, u64 instructions)
{
	struct counters *counters = cpu__counters(cpu);

	/* The PMU is stopped while its own interrupt is handled. */
	if (!counts(cpu, level) || (cpu->entry == ENTRY_PMU && cpu->irqs_off))
		return;
	for (int i = 0; i < NR_COUNTERS; i++)
		counters->left[i] -= instructions;
}

bool pmu__overflowed(struct cpu *cpu)
{
	return !cpu->pmu_late && pmu__headroom(cpu, LEVEL_BOTH) <= 0;
}

struct sample *sample__observe(struct cpu *cpu, u64 address)
{
	const struct task *task = cpu->task;
	struct sample *sample = truth__new_sample(&task->history);
	size_t depth = task->stack.nr;

	sample->tid = task->tid;
	sample->cpu = cpu->number;
	sample->ip = sample->address = address;
	if (!(level_of(address) & opt.event)) {
		/* The kernel hides its addresses from a user-only event. */
		sample->ip = 0;
		depth = task->user_depth;
		sample->address = depth < task->stack.nr ? task->stack.at[depth].address : 0;
	} else if (!in_history(address)) {
		sample->cut = sample->count;
	}
	while (depth-- && (level_of(task->stack.at[depth].address) & opt.event) &&
	       task->stack.at[depth].address)
		*vec_push(&sample->callers) = task->stack.at[depth];
	return sample;
}

void pmu__interrupt(struct cpu *cpu, u64 address)
{
	struct counters *counters = cpu__counters(cpu);
	int counter = counters->left[COUNTER_SAMPLE] <= 0 ? COUNTER_SAMPLE : COUNTER_RESUME;

	counters->left[counter] = period_of(counter);
	counters->skidding = false;
	if (opt.windows)
		counters->left[COUNTER_SAMPLE] = counter == COUNTER_RESUME ? opt.period : NEVER;

	cpu__prepare(cpu, address);
	cpu->overflowed_counter = counter;
	cpu->sample = sample__observe(cpu, address);
	cpu->twin = opt.twin && counter == COUNTER_SAMPLE ? sample__observe(cpu, address) : NULL;
	cpu__exception(cpu, ENTRY_PMU, address);
}

void sample__write(struct cpu *cpu, enum event_role role, struct sample *sample)
{
	static struct bytes aux;
	struct origin at;

	/* The truth finds a sample by its thread and time, and all idle tasks are thread 0. */
	if (cpu->task == cpu->idle)
		cpu->clock = roundup(cpu->clock, opt.cpus) + (cpu - machine.cpus);
	at = cpu__origin(cpu);
	if (opt.aux_sample) {
		packet__flush_atoms(&cpu->tracer.encoder);
		tracer__drain(&cpu->tracer);
		aux.nr = 0;
		sample->oldest_sync = sink__sample(cpu->tracer.sink, opt.aux_sample, &aux);
		/* arm_trbe_sample_buffer() prohibits trace while it drains. */
		cpu__break_trace(cpu);
	}
	if (record__sample(at, role, sample, &aux))
		sample->time = at.time;
	cpu->clock += SAMPLE_NS;
}

void pmu__write_sample(struct cpu *cpu)
{
	if (cpu->overflowed_counter == COUNTER_RESUME) {
		sample__write(cpu, EVENT_RESUME, cpu->sample);
		cpu__counters(cpu)->paused = false;
		return;
	}
	if (opt.resume_period && !cpu__counters(cpu)->paused)
		driver__pause(cpu);
	sample__write(cpu, EVENT_SAMPLE, cpu->sample);
	if (cpu->twin)
		sample__write(cpu, EVENT_TWIN, cpu->twin);
}
