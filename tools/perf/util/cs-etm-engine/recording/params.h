/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What cs-etm.c has read of a recording, and what the user asked for.
 */
#ifndef __PERF_CS_PARAMS_H
#define __PERF_CS_PARAMS_H

#include "util/auxtrace.h"
#include "util/cs-etm.h"

struct perf_tsc_conversion;

/* An event that cs-etm.c has announced, for synthesized samples. */
struct cs_synth_event {
	u64 id;
	u64 sample_type;
};

/**
 * struct cs_engine_params - what cs-etm.c has read. The engine copies what it keeps.
 * @session: the session.
 * @opts: what to do.
 * @metadata: each CPU's block from the AUXTRACE_INFO record.
 * @nr_cpus: how many; at least one.
 * @pmu_type: of the trace event.
 * @pid_format: which context register holds the thread ID.
 * @snapshot: it was recorded in snapshot mode.
 * @timeless: the trace has no timestamps, or they are to be ignored.
 * @virtual_timestamps: @conversion applies to them.
 * @conversion: from the TIME_CONV record.
 * @cycle_counts: the trace has them.
 * @instructions: the event for instruction samples.
 * @cycles: the event for cycle samples.
 * @branches: the event for branch samples.
 * @branch_filter: if not 0, a branch sample must have one of these flags.
 */
struct cs_engine_params {
	struct perf_session *session;
	const struct itrace_synth_opts *opts;
	u64 *const *metadata;
	int nr_cpus;
	u32 pmu_type;
	enum cs_etm_pid_fmt pid_format;
	bool snapshot;
	bool timeless;
	bool virtual_timestamps;
	const struct perf_tsc_conversion *conversion;
	bool cycle_counts;
	struct cs_synth_event instructions;
	struct cs_synth_event cycles;
	struct cs_synth_event branches;
	u32 branch_filter;
};

#endif /* __PERF_CS_PARAMS_H */
