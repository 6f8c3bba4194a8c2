/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making and delivering synthesized events: samples of instructions, cycles and
 * branches, and errors. Which ones there are, and in what order, is up to synth.c.
 */
#ifndef __PERF_CS_EMIT_H
#define __PERF_CS_EMIT_H

#include "util/cs-etm-engine/history/branches.h"
#include "util/cs-etm-engine/history/callchain.h"
#include "util/cs-etm-engine/recording/params.h"
#include "util/event.h"
#include "chain-ends.h"
#include "counts.h"
#include "meter.h"

/* The code of one run, for the few instructions that samples need to see. */
struct cs_run_code {
	struct etm_code regions;
	struct cs_code *code;
	const struct cs_run *run;
};

/* Where in the trace an event is. If there is a @tally, a sample there reports it. */
struct cs_origin {
	const struct cs_run *run;
	struct cs_run_code *code;
	pid_t pid;
	u64 time;
	struct cs_tally *tally;
};

/* An event that cs-etm.c has announced. The session's list owns @evsel, if the tool made one. */
struct cs_sample_kind {
	u64 id;
	u64 sample_type;
	struct evsel *evsel;
};

/**
 * struct cs_emitter - the state for a session.
 * @rec: the recording.
 * @cache: its trace.
 * @opts: what the user asked for.
 * @cycle_counts: the trace has them.
 * @muted: keep all state, but deliver and count nothing.
 * @instructions: the event for instruction samples.
 * @cycles: the event for cycle samples.
 * @branches: the event for branch samples.
 * @branch_filter: a branch sample must have one of these flags.
 * @chains: for g.
 * @stack: the current sample's branches.
 * @chain: its call chain.
 * @event: its record.
 * @gaps: how many there were.
 * @ends: the call chains, by why they end.
 */
struct cs_emitter {
	const struct cs_recording *rec;
	struct cs_cache *cache;
	struct itrace_synth_opts opts;
	bool cycle_counts;
	bool muted;
	struct cs_sample_kind instructions;
	struct cs_sample_kind cycles;
	struct cs_sample_kind branches;
	u32 branch_filter;
	struct cs_callchains chains;
	struct branch_stack *stack;
	struct ip_callchain *chain;
	union perf_event *event;
	struct cs_counts gaps;
	struct cs_chain_ends ends;
};

/* @emitter is zeroed. Call exit() even on failure. */
int cs_emitter__init(struct cs_emitter *emitter, struct cs_cache *cache,
		     const struct cs_engine_params *params);
void cs_emitter__exit(struct cs_emitter *emitter);

/* A sample for the instruction at @point, which ends @period instructions. */
int cs_emitter__instruction(struct cs_emitter *emitter, const struct cs_origin *origin,
			    const struct cs_point *point, u64 period, u32 flags);

/* A sample for the instruction at @point, whose period is the cycles of @origin's tally. */
int cs_emitter__cycles(struct cs_emitter *emitter, const struct cs_origin *origin,
		       const struct cs_point *point, u32 flags);

/* A branch. @from is 0 where the trace begins, and @to where it ends. */
int cs_emitter__branch(struct cs_emitter *emitter, const struct cs_origin *origin, u64 from,
		       u64 to, u32 flags);

/* The run ends as it does because something went wrong. */
int cs_emitter__fault(struct cs_emitter *emitter, const struct cs_origin *origin);

/* Print the counts of faults that no event has reported, if there are any. */
void cs_emitter__summarize(const struct cs_emitter *emitter);

/* perf's flags for a taken branch. */
static inline u32 cs_flags__of_insn(enum etm_insn insn)
{
	static const u32 flags[] = {
		[ETM_INSN_COND]		= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CONDITIONAL,
		[ETM_INSN_JUMP]		= PERF_IP_FLAG_BRANCH,
		[ETM_INSN_CALL]		= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CALL,
		[ETM_INSN_IND_CALL]	= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CALL,
		[ETM_INSN_IND_JUMP]	= PERF_IP_FLAG_BRANCH,
		[ETM_INSN_LINK_JUMP]	= PERF_IP_FLAG_BRANCH,
		[ETM_INSN_RETURN]	= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_RETURN,
		[ETM_INSN_ERET]		= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_RETURN |
					  PERF_IP_FLAG_INTERRUPT,
	};

	return flags[insn];
}

/* Those for the exception that ends @run. */
u32 cs_flags__of_exception(const struct etm_run *run);

/* @run must stay in place while @run_code is used. */
void cs_run_code__init(struct cs_run_code *run_code, struct cs_code *code,
		       const struct cs_run *run);

/* Copy the instruction at @address, and return its size; or 0 if it cannot be read. */
size_t cs_run_code__insn(struct cs_run_code *run_code, u64 address, u8 insn[A64_INSN_SIZE]);

/* The A64 instruction at @address, or 0. */
u32 cs_run_code__opcode(struct cs_run_code *run_code, u64 address);

#endif /* __PERF_CS_EMIT_H */
