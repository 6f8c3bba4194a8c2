// SPDX-License-Identifier: GPL-2.0
/* The scheduler, and what a switch does to perf's events. */
#include "machine.h"

#define MAX_WAIT_NS	5000
#define SLEEP_NS	8000

void sched__enqueue(struct task *task, struct cpu *cpu, u64 wake_time)
{
	struct task **last = &cpu->waiting;

	while (*last)
		last = &(*last)->next_waiting;
	*last = task;
	task->next_waiting = NULL;
	task->wake_time = wake_time;
}

static struct task **find_runnable(const struct cpu *cpu)
{
	struct task **task = (struct task **)&cpu->waiting;

	while (*task && ((*task)->wake_time > cpu->clock || machine.draining))
		task = &(*task)->next_waiting;
	return task;
}

bool sched__has_runnable(const struct cpu *cpu)
{
	return *find_runnable(cpu);
}

/* Clones of one perf context are swapped: see perf_event_context_sched_out(). */
static bool are_siblings(const struct task *a, const struct task *b)
{
	return opt.mode == MODE_PER_CPU && opt.switches == SWITCHES_FAST && !a->dead &&
	       a->family && a->family == b->family;
}

bool sched__would_keep_events(const struct cpu *cpu)
{
	const struct task *next = *find_runnable(cpu);

	return next && (opt.mode == MODE_SYSTEM_WIDE || are_siblings(cpu->task, next));
}

bool sched__blocks(struct cpu *cpu)
{
	if (random_below(100) >= opt.blocking)
		return false;
	cpu->task->sleep = random_about(SLEEP_NS);
	return true;
}

void sched__out(struct cpu *cpu)
{
	struct task **runnable = find_runnable(cpu), *task = cpu->task;
	bool wide = opt.mode == MODE_SYSTEM_WIDE;

	cpu->must_schedule = false;
	cpu->next = *runnable ?: cpu->idle;
	if (*runnable)
		*runnable = (*runnable)->next_waiting;

	if (cpu__counters(cpu) && (wide || !task->dead))
		record__switch(cpu__origin(cpu), true, cpu->next->pid, cpu->next->tid);
	if (!wide && !are_siblings(task, cpu->next))
		driver__stop(cpu);
	if (task->dead)
		record__exit(cpu__origin(cpu));
}

void sched__switch(struct cpu *cpu)
{
	struct task *old = cpu->task;

	if (are_siblings(old, cpu->next)) {
		struct counters *running = old->counters;

		old->counters = cpu->next->counters;
		cpu->next->counters = running;
	}
	cpu->previous = old;
	cpu__set_task(cpu, cpu->next);
	cpu->clock += SWITCH_NS;
	if (old->dead)
		machine.live_tasks--;
	else if (old != cpu->idle)
		sched__enqueue(old, one_in(2) ? cpu : &machine.cpus[random_below(opt.cpus)],
			       cpu->clock + SWITCH_NS + old->sleep +
			       random_below(MIN(opt.tick, MAX_WAIT_NS)));
	old->sleep = 0;
}

void sched__in(struct cpu *cpu)
{
	cpu->pmu_late = false;
	control__apply(cpu);
	if (cpu__counters(cpu))
		record__switch(cpu__origin(cpu), false, cpu->previous->pid, cpu->previous->tid);
}
