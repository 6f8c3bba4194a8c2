// SPDX-License-Identifier: GPL-2.0
/*
 * perf record disables and enables its events with an ioctl for each event on
 * each CPU, and each one interrupts that CPU. It goes CPU by CPU, and takes the
 * events in the same order both ways. So samples come with no trace, and trace
 * with no samples.
 */
#include "datafile.h"
#include "machine.h"

#define IOCTL_NS 3000

static enum { ENABLED, DISABLING, DISABLED, ENABLING, COPYING, COPIED } state;
static bool snapshot_due;
static u64 next_time, cpu_index;
static int event = OFF_TRACE;

void control__init(void)
{
	next_time = BOOT_TIME_NS + random_about(opt.toggle_on);
	for (struct cpu *cpu = machine.cpus + opt.traced_cpus; cpu < machine.cpus + opt.cpus; cpu++)
		cpu->off = cpu->wanted_off = OFF_TRACE | OFF_SAMPLES | opt.old_record * OFF_TRACKING;
}

/* The CPUs' clocks are a little apart. A mark errs towards "may be off". */
static void mark(bool on)
{
	u64 time = machine.cpus->clock;

	for_each_cpu(cpu)
		time = on ? MAX(time, cpu->clock) : MIN(time, cpu->clock);
	record__mark(datafile__first_ring(), on, time);
}

void control__start(void)
{
	for_each_cpu(cpu)
		driver__start(cpu);
	mark(true);
}

void control__stop(void)
{
	if (state == ENABLED)
		mark(false);
	for_each_cpu(cpu)
		driver__stop(cpu);
}

void control__snapshot(void)
{
	snapshot_due = true;
}

static void request(struct cpu *cpu, int off)
{
	cpu->wanted_off = off;
	cpu->next_tick = MIN(cpu->next_tick, cpu->clock);
}

/* cs_etm alone is disabled while perf copies it. */
static void step_snapshot(void)
{
	if (state == COPIED) {
		mark(true);
		state = ENABLED;
		return;
	}
	if (state == ENABLED)
		mark(false);
	else
		datafile__round();
	state = state == ENABLED ? COPYING : COPIED;
	snapshot_due = false;
	for (struct cpu *cpu = machine.cpus; cpu < machine.cpus + opt.traced_cpus; cpu++)
		request(cpu, state == COPYING ? OFF_TRACE : 0);
}

static void send_ioctl(void)
{
	bool per_thread = opt.mode == MODE_PER_THREAD;

	for_each_cpu(cpu) {
		if (per_thread || cpu == machine.cpus + cpu_index)
			request(cpu, state == ENABLING ? cpu->off & ~event : cpu->off | event);
	}

	event <<= 1;
	if (event > (opt.old_record && opt.toggle == TOGGLE_CONTROL ? OFF_TRACKING : OFF_SAMPLES)) {
		event = OFF_TRACE;
		cpu_index += per_thread ? opt.traced_cpus : 1;
	}
}

void control__run(u64 now)
{
	bool snapshots = state >= COPYING || (state == ENABLED && snapshot_due);

	if (now < next_time && !snapshots)
		return;
	/* An ioctl returns when its CPU has carried it out. */
	for_each_cpu(cpu) {
		if (cpu->off != cpu->wanted_off)
			return;
	}
	if (snapshots) {
		step_snapshot();
		return;
	}

	if (state == ENABLED)
		mark(false);
	if (state == ENABLED || state == DISABLED)
		state++;
	if (cpu_index < opt.traced_cpus) {
		send_ioctl();
		next_time = now + random_about(IOCTL_NS);
		return;
	}

	cpu_index = 0;
	state = state == ENABLING ? ENABLED : DISABLED;
	if (state == ENABLED)
		mark(true);
	next_time = now + random_about(state == ENABLED ? opt.toggle_on : opt.toggle_off);
}

void control__apply(struct cpu *cpu)
{
	cpu->off = cpu->wanted_off;
	if (cpu->off & OFF_TRACE)
		driver__stop(cpu);
	else
		driver__start(cpu);
}
