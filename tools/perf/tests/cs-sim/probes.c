// SPDX-License-Identifier: GPL-2.0
/*
 * Events that the kernel samples as it handles a synchronous exception. All but
 * raw_syscalls pass on the user's registers, and so have a user IP. Interrupts
 * are on by then, and a system call may have slept before it exits.
 */
#include "machine.h"

#define MIN_STEPS_PER_HIT	200
#define MAX_TRIES		1000

u64 probes__pick_breakpoint(const struct program *program)
{
	u64 first = program->loop.first, end = program->loop.end ?: program->steps.nr, address = 0;

	for (int tries = 0; tries < MAX_TRIES; tries++) {
		u64 hits = 0;

		address = program__block(program, first + random_below(end - first))->start;
		for (u64 step = first; step < end; step++)
			hits += program__block(program, step)->start == address;
		if (hits * MIN_STEPS_PER_HIT <= end - first)
			break;
	}
	return address;
}

static bool is_sampled(enum entry entry)
{
	switch (opt.sampled) {
	case SAMPLED_CYCLES:
		return false;
	case SAMPLED_FAULTS:
		return entry == ENTRY_FAULT || entry == ENTRY_INSN_FAULT;
	case SAMPLED_BREAKPOINT:
		return entry == ENTRY_BREAKPOINT;
	default:
		return entry == ENTRY_SYSCALL;
	}
}

void probes__exception(struct cpu *cpu, enum entry entry, u64 address)
{
	cpu->task->sample = is_sampled(entry) ? sample__observe(cpu, address) : NULL;
}

void probes__handle(struct cpu *cpu, bool done)
{
	struct sample *sample = cpu->task->sample;

	if (!sample || done != (opt.sampled == SAMPLED_SYSCALL_EXITS) ||
	    (cpu->off & OFF_SAMPLES) || ++cpu__counters(cpu)->hits % opt.every)
		return;

	/* Its history is still the one that led to the system call. */
	if (opt.sampled == SAMPLED_RAW_SYSCALLS)
		sample->ip = cpu->kernel_pc;
	sample->cpu = cpu->number;
	sample__write(cpu, EVENT_SAMPLE, sample);
}
