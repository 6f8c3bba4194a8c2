// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the code of arm64/vmlinux.S and its module. qemu-user cannot run a
 * kernel, so there are no registers here: a conditional branch goes the way
 * that the hook before it says, or else at random, and an indirect call goes
 * to the module.
 */
#include "arm64/hooks.h"
#include "datafile.h"
#include "machine.h"

#define MODULE_ADDRESS		0xffff80007a000000ULL
#define VECTOR_KERNEL_IRQ	0x280
#define VECTOR_USER_SYNC	0x400
#define VECTOR_USER_IRQ		0x480

enum answer { ANY, TAKEN, NOT_TAKEN, ASLEEP };

static struct image vmlinux, module;
static u64 vectors;

void kernel__load(void)
{
	vmlinux = image__read(opt.symfs, "/vmlinux");
	vectors = kernel__symbol("vectors");
	module = image__read(opt.symfs, "/lib/modules/" KERNEL_RELEASE "/driver.ko");
	module.map.start = MODULE_ADDRESS;
}

void kernel__record_mappings(struct ring *ring)
{
	static struct mapping text, module_text;
	struct origin at = { .ring = ring, .pid = -1 };

	text = vmlinux.map;
	text.offset = text.start = kernel__symbol("_text");
	text.size = kernel__symbol("_etext") - text.start;
	strcpy(text.name, "[kernel.kallsyms]_text");
	record__mmap(at, &text);
	datafile__add_build_id(&text);

	module_text = module.map;
	module_text.offset = 0;
	module_text.size = roundup(module_text.size, PAGE_BYTES);
	record__mmap(at, &module_text);
	datafile__add_build_id(&module_text);

	truth__mapping(-1, 0, &vmlinux.map);
	truth__mapping(-1, 0, &module.map);
}

u64 kernel__symbol(const char *name)
{
	return image__symbol(&vmlinux, name);
}

u64 kernel__vector(enum entry entry, u64 from)
{
	if (is_kernel_address(from))
		return vectors + VECTOR_KERNEL_IRQ;
	return vectors + (entry >= ENTRY_TIMER ? VECTOR_USER_IRQ : VECTOR_USER_SYNC);
}

static void handle_tick(struct cpu *cpu)
{
	/* The interrupt that a sample skids into stands for some other device's. */
	if (cpu->clock < cpu->next_tick)
		return;
	cpu->next_tick = cpu->clock + random_about(opt.tick);
	if (one_in(3) || machine.draining)
		cpu->must_schedule = true;
	/* The sink's interrupts and perf record's come this way too. */
	driver__handle_irq(cpu);
	control__apply(cpu);
}

static enum answer run_hook(struct cpu *cpu, int hook)
{
	switch (hook) {
	case HOOK_IRQS_ON:
	case HOOK_IRQS_OFF:
		cpu->irqs_off = hook == HOOK_IRQS_OFF;
		break;
	case HOOK_IS_SYSCALL:
		return cpu->entry == ENTRY_SYSCALL ? TAKEN : NOT_TAKEN;
	case HOOK_IS_PMU:
		return cpu->entry == ENTRY_PMU ? TAKEN : NOT_TAKEN;
	case HOOK_KEEPS_CPU:
		return cpu->must_schedule ? NOT_TAKEN : TAKEN;
	case HOOK_STAYS_AWAKE:
		return sched__blocks(cpu) ? NOT_TAKEN : TAKEN;
	case HOOK_LIVES:
		return cpu->task->dead ? NOT_TAKEN : TAKEN;
	case HOOK_HANDLE:
	case HOOK_HANDLED:
		probes__handle(cpu, hook == HOOK_HANDLED);
		break;
	case HOOK_SAMPLE:
		pmu__write_sample(cpu);
		break;
	case HOOK_TICK:
		handle_tick(cpu);
		break;
	case HOOK_TASK_WORK:
		task__do_work(cpu);
		break;
	case HOOK_SCHED_OUT:
		sched__out(cpu);
		break;
	case HOOK_SWITCH:
		sched__switch(cpu);
		break;
	case HOOK_SCHED_IN:
		sched__in(cpu);
		break;
	case HOOK_WAKE:
		cpu->must_schedule = sched__has_runnable(cpu);
		if (cpu->must_schedule)
			cpu->next_tick = cpu->clock;
		return cpu->clock >= cpu->next_tick ? ANY : ASLEEP;
	}
	return ANY;
}

static u64 successor(struct cpu *cpu, const struct block *block, enum answer answer)
{
	struct task *task = cpu->task;

	switch (block->flow) {
	case FLOW_COND:
		if (answer == ANY)
			answer = one_in(block->target < block__end(block) ? 4 : 2) ? NOT_TAKEN : TAKEN;
		return answer == TAKEN ? block->target : block__end(block);
	case FLOW_JUMP:
	case FLOW_CALL:
		return block->target;
	case FLOW_ICALL:
		return MODULE_ADDRESS;
	case FLOW_RET:
	case FLOW_ERET:
		return task->stack.at[task->stack.nr - 1].address;
	default:
		return block__end(block);
	}
}

/* Takes an interrupt that is due, somewhere in @block. */
static bool interrupt(struct cpu *cpu, const struct block *block, bool hooked)
{
	bool pmu = pmu__overflowed(cpu);
	u64 done, address;

	if (cpu->irqs_off || (!pmu && cpu->clock < cpu->next_tick))
		return false;
	done = hooked || opt.at_targets ? 0 : random_below(block->insns);
	address = block->start + done * INSN_SIZE;
	cpu__prepare(cpu, block->start);
	cpu->clock += done;
	if (pmu)
		pmu__interrupt(cpu, address);
	else
		cpu__exception(cpu, ENTRY_TIMER, address);
	return true;
}

void cpu__run_kernel(struct cpu *cpu, u64 until)
{
	while (cpu->kernel_pc && cpu->clock < until) {
		u64 pc = cpu->kernel_pc, next;
		const struct image *image = pc >= vmlinux.map.start ? &vmlinux : &module;
		size_t count;
		const u32 *code = image__code(image, pc, &count);
		struct block block = a64__block(pc, code, count);
		int hook = a64__hook(*code);
		enum answer answer;

		if (interrupt(cpu, &block, hook >= 0))
			continue;
		answer = run_hook(cpu, hook);
		if (answer == ASLEEP) {
			cpu->clock = until;
			return;
		}

		if (opt.trace & LEVEL_KERNEL) {
			cpu__strobe(cpu);
			cpu->until_strobe -= block.insns;
		}
		cpu__prepare(cpu, pc);
		block.unreadable = opt.unreadable && strstr(image->map.name, opt.unreadable);
		if (block.unreadable && in_history(pc))
			history__cut(&cpu->task->history);
		cpu->clock += block.insns;
		pmu__count(cpu, LEVEL_KERNEL, block.insns);
		next = successor(cpu, &block, answer);
		cpu__finish_block(cpu, &block, next);
		cpu->kernel_pc = is_kernel_address(next) ? next : 0;
		if (block.flow == FLOW_ERET)
			cpu->irqs_off = false;
	}
}
