/* SPDX-License-Identifier: GPL-2.0 */
/* What "record" was asked for. options.c describes each field. */
#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include "util.h"

enum { UNIT_ETE, UNIT_JUNO, UNIT_VHE };
enum { SINK_RAW, SINK_FORMATTED, SINK_SHARED };
enum { MODE_PER_CPU, MODE_PER_THREAD, MODE_SYSTEM_WIDE };
enum { BUILD_IDS_MMAP, BUILD_IDS_HEADER, BUILD_IDS_NONE };
enum { TRACE_IDS_PER_SINK, TRACE_IDS_GLOBAL, TRACE_IDS_FIXED };
enum { CONTAINER_NONE, CONTAINER_ALL, CONTAINER_CHILDREN };
enum { SWITCHES_FAST, SWITCHES_SLOW };
enum { WAKE_UPS_COLLIDE, WAKE_UPS_CLEAN };
enum { TOGGLE_CONTROL, TOGGLE_DELAY };
enum { STROBE_BY_PRESET, STROBE_BY_FILTER, STROBE_BY_NOTHING };
enum { SAMPLED_CYCLES, SAMPLED_FAULTS, SAMPLED_SYSCALLS, SAMPLED_SYSCALL_EXITS,
	SAMPLED_RAW_SYSCALLS, SAMPLED_BREAKPOINT };
enum { SAMPLE_CLOCK_PERF, SAMPLE_CLOCK_MONOTONIC, SAMPLE_CLOCK_REALTIME };
enum { LEVEL_USER = 1, LEVEL_KERNEL = 2, LEVEL_BOTH = 3 };

#define MAX_CYCLE_COUNT 4095
#define TIMESTAMP_AT_SYNC_ONLY 15

struct options {
	const char *output, *symfs, *exec, *unreadable, *anonymous;
	u64 seed, instructions, trace_bytes, samples, depth, path;
	u64 cpus, cpu_stride, threads, forks, tick, signals, blocking, container;
	u64 unit, sink, cpus_per_sink, wake_ups, trace, timestamp, sync_period;
	u64 clock_ns, physical_time, clock_origin, offset_sink, clock_step, clock_bits, clock_per_sink;
	u64 clock_stopped, sample_clock;
	double clock_rate, clock_drift, clock_offset;
	u64 return_stack, branch_broadcast, cycle_counts, timestamp_markers, no_context_ids;
	u64 cycle_threshold;
	u64 mode, event, period, zero_ip, at_targets, twin, call_chains, branch_stack;
	u64 sampled, every, late_irqs, switches;
	u64 traced_cpus, old_record, toggle, toggle_on, toggle_off;
	u64 user_stack, user_stack_used;
	u64 resume_period, windows, strobe_on, strobe_off, strobe_by, aux_sample, snapshot;
	u64 aux_size, round, build_ids, trace_ids;
	u64 no_sample_cpu, no_sample_time, no_switch_events;
	u64 overflows, truncate, wild_timestamp, sink_drops, sink_repeats, lost_records, lost_exec;
};

extern struct options opt;

/* Fills in @opt, and returns the index of the first argument that is no option. */
int options__parse(int argc, char **argv);
void options__usage(void);

#endif /* SIM_OPTIONS_H */
