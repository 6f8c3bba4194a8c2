// SPDX-License-Identifier: GPL-2.0
/* Replays a task's captured path, and interrupts it. */
#include "machine.h"

#define MAX_SKID		400
#define LOST_IN_OVERFLOW	500

u64 task__user_pc(const struct task *task)
{
	return program__block(task->program, task->at.step)->start + task->at.done * INSN_SIZE;
}

/* Leaves the current block, and returns the address of the next. */
static u64 advance(struct task *task)
{
	const struct program *program = task->program;

	task->at = (struct cursor){ task->at.step + 1 };
	if (task->at.step == program->loop.end && task->loops)
		task->at.step = program->loop.first;
	return task->at.step < program->steps.nr ? task__user_pc(task) : 0;
}

void task__skip(struct task *task, u64 count)
{
	while (count--) {
		const struct block *block = program__block(task->program, task->at.step);

		task__follow_calls(task, block, advance(task));
	}
}

static bool at_breakpoint(const struct cpu *cpu)
{
	return machine.breakpoint && task__user_pc(cpu->task) == machine.breakpoint &&
	       !cpu->task->step && !(cpu->off & OFF_SAMPLES);
}

/* Runs @budget instructions, or up to a system call or the breakpoint. Returns how many ran. */
static int64_t execute(struct cpu *cpu, int64_t budget)
{
	struct task *task = cpu->task;
	bool at_target = false, whole_blocks = opt.at_targets && !task->step;
	int64_t ran = 0;

	cpu__prepare(cpu, task__user_pc(task));
	while (ran < budget || (whole_blocks && !at_target)) {
		const struct block *block = program__block(task->program, task->at.step);
		int64_t left = block->insns - task->at.done;
		u64 next;

		if (at_breakpoint(cpu))
			break;
		if (block->unreadable)
			history__cut(&task->history);
		if (left > budget - ran && !whole_blocks) {
			task->at.done += budget - ran;
			cpu->clock += budget - ran;
			return budget;
		}
		ran += left;
		cpu->clock += left;
		next = advance(task);
		if (block->flow == FLOW_SVC) {
			cpu__exception(cpu, ENTRY_SYSCALL, block__end(block));
			break;
		}
		cpu__finish_block(cpu, block, next);
		at_target = block__taken(block, next);
	}
	return ran;
}

/* Gaps that the trace unit makes with no help from the kernel. */
static void update_gaps(struct cpu *cpu)
{
	cpu__strobe(cpu);
	if (cpu->until_overflow <= 0) {
		cpu->overflowed = cpu->tracer.on;
		cpu->until_overflow = random_about(cpu->overflowed ? LOST_IN_OVERFLOW : opt.overflows);
		if (cpu->overflowed) {
			cpu__break_trace(cpu);
			tracer__overflow(&cpu->tracer);
		}
	}
}

/*
 * An interrupt takes a while to arrive. If the thread enters the kernel first,
 * by a system call or else by a fault or another interrupt, it is taken there.
 */
static void deliver_overflow(struct cpu *cpu, u64 pc)
{
	struct counters *counters = cpu__counters(cpu);

	if (!counters->skidding) {
		if (random_below(100) >= opt.zero_ip) {
			pmu__interrupt(cpu, pc);
			return;
		}
		counters->skidding = true;
		counters->skid = one_in(2) ? MAX_SKID : 0;
		if (random_below(100) < opt.late_irqs && sched__would_keep_events(cpu)) {
			cpu->pmu_late = cpu->must_schedule = true;
			counters->skid = 0;
		}
	}
	if (counters->skid <= 0)
		cpu__exception(cpu, one_in(2) ? ENTRY_FAULT : ENTRY_TIMER, pc);
}

int64_t cpu__fault_interval(void)
{
	return random_about(opt.sampled == SAMPLED_FAULTS ? opt.period : 2 * opt.tick);
}

static void take_exception(struct cpu *cpu)
{
	struct task *task = cpu->task;
	u64 pc = task__user_pc(task);

	if ((opt.event & LEVEL_USER) && pmu__overflowed(cpu))
		deliver_overflow(cpu, pc);
	if (cpu->kernel_pc)
		return;
	if (task->step == STEP_DONE) {
		task->step = STEP_NONE;
		cpu__exception(cpu, ENTRY_STEP, pc);
	} else if (cpu->clock >= cpu->next_tick || machine.stopping) {
		cpu__exception(cpu, ENTRY_TIMER, pc);
	} else if (cpu->until_fault <= 0) {
		cpu->until_fault = cpu__fault_interval();
		cpu__exception(cpu, !task->at.done && one_in(2) ? ENTRY_INSN_FAULT : ENTRY_FAULT, pc);
	} else if (at_breakpoint(cpu)) {
		/* The kernel then steps over the instruction, with the breakpoint off. */
		task->step = STEP_DUE;
		cpu__exception(cpu, ENTRY_BREAKPOINT, pc);
	}
}

void cpu__run_user(struct cpu *cpu, u64 until)
{
	struct counters *counters = cpu__counters(cpu);

	while (!cpu->kernel_pc && cpu->clock < until) {
		int64_t budget, ran;

		update_gaps(cpu);
		take_exception(cpu);
		if (cpu->kernel_pc)
			return;

		budget = pmu__headroom(cpu, LEVEL_USER);
		if (budget <= 0)
			budget = counters->skid;
		budget = MIN(budget, (int64_t)(MIN(until, cpu->next_tick) - cpu->clock));
		budget = MIN(budget, cpu->until_fault);
		budget = MIN(budget, MIN(cpu->until_strobe, cpu->until_overflow));
		ran = execute(cpu, cpu->task->step ? 1 : budget);
		if (cpu->task->step)
			cpu->task->step = STEP_DONE;

		pmu__count(cpu, LEVEL_USER, ran);
		counters->skid -= ran;
		cpu->until_fault -= ran;
		cpu->until_strobe -= ran;
		cpu->until_overflow -= ran;
		machine.user_instructions += ran;
	}
}
