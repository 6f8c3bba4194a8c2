// SPDX-License-Identifier: GPL-2.0
/* The kernel's side of perf: counters, samples, and the cs_etm event. */
#include "machine.h"

/* Trace stops and starts well before the record that reports it is written. */
#define DRIVER_NS 100

static int64_t period_of(int counter)
{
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
	return cpu->task == cpu->idle ? NULL : &cpu->task->counters;
}

int64_t pmu__headroom(struct cpu *cpu, u64 level)
{
	const struct counters *counters = cpu__counters(cpu);

	if (!counters || !(opt.event & level))
		return NEVER;
	return MIN(counters->left[COUNTER_SAMPLE], counters->left[COUNTER_RESUME]);
}

void pmu__count(struct cpu *cpu, u64 level, u64 instructions)
{
	struct counters *counters = cpu__counters(cpu);

	/* The PMU is stopped while its own interrupt is handled. */
	if (!counters || !(opt.event & level) || (cpu->entry == ENTRY_PMU && cpu->irqs_off))
		return;
	for (int i = 0; i < NR_COUNTERS; i++)
		counters->left[i] -= instructions;
}

bool pmu__overflowed(struct cpu *cpu)
{
	return pmu__headroom(cpu, LEVEL_BOTH) <= 0;
}

static struct sample *observe(struct cpu *cpu, u64 address)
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
		sample->address = task->stack.at[depth].address;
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
	cpu->sample = observe(cpu, address);
	cpu->twin = opt.twin && counter == COUNTER_SAMPLE ? observe(cpu, address) : NULL;
	cpu__exception(cpu, ENTRY_PMU, address);
}

static void hand_over(struct cpu *cpu)
{
	struct origin at = cpu__origin(cpu);
	struct handover done = sink__hand_over(cpu->tracer.sink, at.ring);

	if (done.flags || done.size)
		record__aux(at, done);
}

static void disable_unit(struct cpu *cpu)
{
	cpu__break_trace(cpu);
	tracer__disable(&cpu->tracer);
	cpu->clock += DRIVER_NS;
}

static void pause_trace(struct cpu *cpu)
{
	cpu__counters(cpu)->paused = true;
	disable_unit(cpu);
	history__cut(&cpu->task->history);
	/* The trace cannot show that the idle task did not run in the gap. */
	history__cut(&cpu->idle->history);
	/* TRBE keeps its buffer open, and an ETR is read only by its sole user. */
	if (opt.sink != SINK_RAW && cpu->tracer.sink->users == 1) {
		cpu->clock = MAX(cpu->clock, cpu->tracer.sink->last_stop);
		hand_over(cpu);
	}
}

static void write_sample(struct cpu *cpu, enum event_role role, struct sample *sample)
{
	static struct bytes aux;
	struct origin at;

	/* The truth finds a sample by its thread and time, and all idle tasks are thread 0. */
	if (cpu->task == cpu->idle)
		cpu->clock = roundup(cpu->clock, opt.cpus) + (cpu - machine.cpus);
	at = cpu__origin(cpu);
	sample->time = at.time;
	if (opt.aux_sample) {
		packet__flush_atoms(&cpu->tracer.encoder);
		tracer__drain(&cpu->tracer);
		aux.nr = 0;
		sample->oldest_sync = sink__sample(cpu->tracer.sink, at.ring, opt.aux_sample, &aux);
	}
	record__sample(at, role, sample, &aux);
	cpu->clock += DRIVER_NS;
}

void pmu__write_sample(struct cpu *cpu)
{
	if (cpu->overflowed_counter == COUNTER_RESUME) {
		write_sample(cpu, EVENT_RESUME, cpu->sample);
		cpu__counters(cpu)->paused = false;
		return;
	}
	if (opt.resume_period && !cpu__counters(cpu)->paused)
		pause_trace(cpu);
	write_sample(cpu, EVENT_SAMPLE, cpu->sample);
	if (cpu->twin)
		write_sample(cpu, EVENT_TWIN, cpu->twin);
}

void pmu__start_trace(struct cpu *cpu)
{
	struct tracer *tracer = &cpu->tracer;

	if (cpu->tracing)
		return;
	cpu->tracing = true;
	tracer->sink->users++;
	record__itrace_start(cpu__origin(cpu));
	if (!cpu->id_reported && opt.trace_ids != TRACE_IDS_FIXED)
		record__hw_id(cpu__origin(cpu), tracer->trace_id, tracer->sink->id);
	cpu->id_reported = true;
	cpu->clock += DRIVER_NS;
}

void pmu__stop_trace(struct cpu *cpu)
{
	struct sink *sink = cpu->tracer.sink;

	if (!cpu->tracing)
		return;
	cpu->tracing = false;
	disable_unit(cpu);
	sink->last_stop = MAX(sink->last_stop, cpu->clock);
	/* The last CPU to leave a sink gets the trace of them all. */
	if (!--sink->users) {
		cpu->clock = sink->last_stop;
		hand_over(cpu);
	}
}

/* The driver does this by itself, so the event is not started again. */
void pmu__restart_sink(struct cpu *cpu)
{
	pmu__stop_trace(cpu);
	cpu->tracing = true;
	cpu->tracer.sink->users++;
	cpu->clock += DRIVER_NS;
}
