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
enum { LEVEL_USER = 1, LEVEL_KERNEL = 2, LEVEL_BOTH = 3 };

#define TIMESTAMP_AT_SYNC_ONLY 15

struct options {
	const char *output, *symfs, *exec, *unreadable, *anonymous;
	u64 seed, instructions, trace_bytes, samples, depth, path;
	u64 cpus, cpu_stride, threads, forks, tick, signals;
	u64 unit, sink, trace, timestamp, sync_period, clock_ns, physical_time;
	u64 return_stack, branch_broadcast, cycle_counts, timestamp_markers, no_context_ids;
	u64 mode, event, period, zero_ip, at_targets, twin, call_chains, branch_stack;
	u64 user_stack, user_stack_used;
	u64 resume_period, windows, strobe_on, strobe_off, aux_sample, snapshot;
	u64 aux_size, round, build_ids, trace_ids;
	u64 no_sample_cpu, no_sample_time, no_switch_events;
	u64 overflows, truncate, wild_timestamp;
};

extern struct options opt;

/* Fills in @opt, and returns the index of the first argument that is no option. */
int options__parse(int argc, char **argv);
void options__usage(void);

#endif /* SIM_OPTIONS_H */
