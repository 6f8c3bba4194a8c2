// SPDX-License-Identifier: GPL-2.0
#include "machine.h"

/* Time that the simulated kernel's few instructions stand for. */
#define EXCEPTION_NS 150
/* So that cycles are not just instructions, a taken branch or an exception costs more. */
#define STALL(address) (1 + (address) / INSN_SIZE % 5)

struct origin cpu__origin(const struct cpu *cpu)
{
	const struct task *task = cpu->task;

	return (struct origin){
		cpu->ring ?: task->ring, task->pid, task->tid, cpu->number,
		clock__record_time(cpu->clock), cpu->off & OFF_TRACKING,
	};
}

bool in_history(u64 address)
{
	return level_of(address) & (opt.event == LEVEL_BOTH ? opt.trace : opt.event);
}

static void note_path(const struct cpu *cpu, u64 from, u64 to, const char *kind)
{
	if (opt.path && cpu->tracer.on)
		truth__path(cpu->task->tid, cpu->number, from, level_of(to) & opt.trace ? to : 0,
			    kind);
}

void cpu__prepare(struct cpu *cpu, u64 address)
{
	struct tracer *tracer = &cpu->tracer;

	if (!tracer->on && cpu->tracing && (level_of(address) & opt.trace) &&
	    !cpu__counters(cpu)->paused && !cpu->strobed_off && !cpu->overflowed) {
		tracer__begin(tracer, address);
		note_path(cpu, 0, address, "begin");
	}
	if (!in_history(address))
		return;
	if (tracer->on)
		history__depend(&cpu->task->history, tracer->sync);
	else
		history__cut(&cpu->task->history);
}

static void note_history(struct cpu *cpu, u64 from, u64 to, bool readable)
{
	struct history *history = &cpu->task->history;

	cpu->tracer.stalls += STALL(from);
	if (!in_history(from) || !in_history(to)) {
		history->cycle = 0;
		return;
	}
	history__add(history, from, to, tracer__cycles(&cpu->tracer));
	if (!cpu->tracer.on || !readable)
		history__cut(history);
}

void cpu__finish_block(struct cpu *cpu, const struct block *block, u64 next)
{
	static const char * const kinds[] = {
		[FLOW_COND] = "jcc", "jmp", "call", "ijmp", "icall", "return", "eret"
	};
	struct tracer *tracer = &cpu->tracer;
	u64 last = block__end(block) - INSN_SIZE;
	u32 sync = tracer->sync;

	if (block->flow == FLOW_ERET)
		cpu->clock += EXCEPTION_NS;
	if (block__taken(block, next)) {
		note_path(cpu, last, next, kinds[block->flow]);
		note_history(cpu, last, next, !block->unreadable);
		task__follow_calls(cpu->task, block, next);
	}
	if (tracer->on)
		tracer__block(tracer, block, next);
	if (tracer->sync != sync && in_history(next))
		history__depend(&cpu->task->history, tracer->sync);
}

void cpu__exception(struct cpu *cpu, enum entry entry, u64 address)
{
	static const struct { enum exception type; const char *kind; } exceptions[] = {
		[ENTRY_SYSCALL]	= { EXCEPTION_CALL, "syscall" },
		[ENTRY_FAULT]	= { EXCEPTION_DATA_FAULT, "fault" },
		[ENTRY_INSN_FAULT] = { EXCEPTION_INSN_FAULT, "fault" },
		[ENTRY_BREAKPOINT] = { EXCEPTION_INSN_DEBUG, "fault" },
		[ENTRY_STEP]	= { EXCEPTION_INSN_DEBUG, "fault" },
		[ENTRY_TIMER]	= { EXCEPTION_IRQ, "irq" },
		[ENTRY_PMU]	= { EXCEPTION_IRQ, "irq" },
	};
	u64 vector = kernel__vector(entry, address);
	struct task *task = cpu->task;

	cpu__prepare(cpu, address);
	if (!is_kernel_address(address)) {
		probes__exception(cpu, entry, address);
		task->entry = entry;
		task->user_depth = task->stack.nr;
		task->entry_branch = task->history.count;
	}
	note_path(cpu, entry == ENTRY_SYSCALL ? address - INSN_SIZE : address, vector,
		  exceptions[entry].kind);
	note_history(cpu, address, vector, true);
	if (!in_history(address) && in_history(vector))
		history__cut(&task->history);
	vec_push(&task->stack, address, task->history.count);
	if (cpu->tracer.on)
		tracer__exception(&cpu->tracer, exceptions[entry].type, address, vector);

	cpu->clock += EXCEPTION_NS;
	cpu->kernel_pc = vector;
	cpu->entry = entry;
	cpu->irqs_off = true;
}

void cpu__break_trace(struct cpu *cpu)
{
	if (!cpu->tracer.on)
		return;
	note_path(cpu, cpu->tracer.known_address, 0, "end");
	if (in_history(cpu->tracer.known_address))
		history__cut(&cpu->task->history);
	tracer__end(&cpu->tracer);
}

void cpu__strobe(struct cpu *cpu)
{
	if (cpu->until_strobe > 0)
		return;
	cpu->strobed_off = !cpu->strobed_off;
	cpu->until_strobe = cpu->strobed_off ? opt.strobe_off : opt.strobe_on;
	cpu__break_trace(cpu);
}

void cpu__set_task(struct cpu *cpu, struct task *task)
{
	note_path(cpu, cpu->kernel_pc, 0, "end");
	cpu->task = task;
	task->history.cycle = 0;
	tracer__set_context(&cpu->tracer, task->tid, cpu->kernel_pc);
	note_path(cpu, 0, cpu->kernel_pc, "begin");
}
