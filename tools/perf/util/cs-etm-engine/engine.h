/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The engine for ETMv4 and ETE trace: all that cs-etm.c needs to know of it.
 * It attaches history to recorded samples and synthesizes new ones.
 * cs-etm.c keeps the metadata, packet dumps, and ETMv3 and PTM.
 */
#ifndef __PERF_CS_ENGINE_H
#define __PERF_CS_ENGINE_H

#include "util/auxtrace.h"
#include "util/cs-etm.h"

struct cs_engine;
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
 * @instructions: the event for instruction samples.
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
	struct cs_synth_event instructions;
	struct cs_synth_event branches;
	u32 branch_filter;
};

/*
 * Take over the recording. Returns 0 with *@engine left NULL if that is cs-etm.c's
 * job. On an error the user has been told why.
 */
int cs_engine__new(struct cs_engine **engine, const struct cs_engine_params *params);
void cs_engine__delete(struct cs_engine *engine);

/* Call with each record, in order of time, before the tool sees it. */
int cs_engine__event(struct cs_engine *engine, union perf_event *event,
		     struct perf_sample *sample);

/* Call as each AUXTRACE record is read. */
void cs_engine__buffer(struct cs_engine *engine);

/* There are no more records. */
int cs_engine__flush(struct cs_engine *engine);

#endif /* __PERF_CS_ENGINE_H */
