// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "util/branch.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/tool.h"
#include "emit.h"
#include "indent.h"

/* A T32 instruction is wide if its first halfword is at least this. */
#define T32_FIRST_WIDE	0xe800

u32 cs_flags__of_exception(const struct etm_run *run)
{
	const u32 flags = PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CALL;

	switch (run->exception) {
	case ETM_EXCEPTION_CALL:
		/* The kernel's own calls are to a hypervisor or to firmware. */
		return flags | (run->context.el ? PERF_IP_FLAG_INTERRUPT : PERF_IP_FLAG_SYSCALLRET);
	case ETM_EXCEPTION_RESET:
	case ETM_EXCEPTION_DEBUG_HALT:
	case ETM_EXCEPTION_SYSTEM_ERROR:
	case ETM_EXCEPTION_INST_DEBUG:
	case ETM_EXCEPTION_DATA_DEBUG:
	case ETM_EXCEPTION_IRQ:
	case ETM_EXCEPTION_FIQ:
		return flags | PERF_IP_FLAG_INTERRUPT | PERF_IP_FLAG_ASYNC;
	default:
		return flags | PERF_IP_FLAG_INTERRUPT;
	}
}

static bool find_run_code(void *data, const struct etm_context *context, u64 address,
			  size_t pos __maybe_unused, struct etm_region *region)
{
	const struct cs_run_code *run_code = data;

	return cs_code__find(run_code->code, context, run_code->run->tid, address,
			     run_code->run->when.during, region);
}

void cs_run_code__init(struct cs_run_code *run_code, struct cs_code *code,
		       const struct cs_run *run)
{
	run_code->code = code;
	run_code->run = run;
	etm_code__init(&run_code->regions, find_run_code, run_code);
}

size_t cs_run_code__insn(struct cs_run_code *run_code, u64 address, u8 insn[A64_INSN_SIZE])
{
	const struct etm_run *run = &run_code->run->etm;
	const struct etm_region *region;
	size_t size;

	region = etm_code__region(&run_code->regions, &run->context, address, 0);
	size = region ? etm_region__read(region, address, insn, A64_INSN_SIZE) : 0;
	if (run->thumb && size >= sizeof(u16) && get_unaligned_le16(insn) < T32_FIRST_WIDE)
		return sizeof(u16);
	return size == A64_INSN_SIZE ? size : 0;
}

u32 cs_run_code__opcode(struct cs_run_code *run_code, u64 address)
{
	u8 insn[A64_INSN_SIZE];

	if (!run_code->run->etm.context.aarch64 || !cs_run_code__insn(run_code, address, insn))
		return 0;
	return get_unaligned_le32(insn);
}

static struct cs_sample_kind kind_of(const struct cs_emitter *emitter,
				     const struct cs_synth_event *event)
{
	return (struct cs_sample_kind){
		.id = event->id,
		.sample_type = event->sample_type,
		.evsel = evlist__id2evsel(emitter->rec->session->evlist, event->id),
	};
}

int cs_emitter__init(struct cs_emitter *emitter, struct cs_cache *cache,
		     const struct cs_engine_params *params)
{
	struct itrace_synth_opts *opts = &emitter->opts;

	emitter->rec = cache->rec;
	emitter->cache = cache;
	*opts = *params->opts;
	/* Errors are among perf's defaults, but CoreSight users see them only if they ask. */
	opts->errors &= opts->set;
	emitter->cycle_counts = params->cycle_counts;
	emitter->instructions = kind_of(emitter, &params->instructions);
	emitter->cycles = kind_of(emitter, &params->cycles);
	emitter->branches = kind_of(emitter, &params->branches);
	emitter->branch_filter = params->branch_filter ?: ~0U;
	cs_callchains__init(&emitter->chains, cache);

	emitter->stack = cs_branch_stack__new(max(opts->last_branch_sz, 1U));
	emitter->chain = cs_callchain__new(opts->callchain_sz);
	emitter->event = zalloc(PERF_SAMPLE_MAX_SIZE);
	return emitter->stack && emitter->chain && emitter->event ? 0 : -ENOMEM;
}

void cs_emitter__exit(struct cs_emitter *emitter)
{
	cs_callchains__exit(&emitter->chains);
	zfree(&emitter->stack);
	zfree(&emitter->chain);
	zfree(&emitter->event);
}

/* A sample that is muted still uses up its tally, so that later ones are the same. */
static int skip_sample(const struct cs_origin *origin)
{
	if (origin->tally)
		*origin->tally = (struct cs_tally){};
	return 0;
}

static void init_sample(const struct cs_emitter *emitter, const struct cs_origin *origin,
			const struct cs_sample_kind *kind, u64 ip, struct perf_sample *sample)
{
	const struct cs_run *run = origin->run;

	perf_sample__init(sample, /*all=*/true);
	sample->evsel = kind->evsel;
	sample->id = kind->id;
	sample->stream_id = kind->id;
	sample->ip = ip;
	sample->pid = origin->pid;
	sample->tid = run->tid;
	sample->time = origin->time;
	sample->cpu = run->stream->cpu->nr;

	if (!ip || !run->etm.context.el)
		sample->cpumode = PERF_RECORD_MISC_USER;
	else if (cs_recording__is_guest(emitter->rec, &run->etm.context))
		sample->cpumode = PERF_RECORD_MISC_GUEST_KERNEL;
	else
		sample->cpumode = PERF_RECORD_MISC_KERNEL;

	if (origin->tally) {
		sample->insn_cnt = origin->tally->insns;
		sample->cyc_cnt = origin->tally->cycles;
		*origin->tally = (struct cs_tally){};
	}
	if (ip && !emitter->opts.ignore_insn)
		sample->insn_len = cs_run_code__insn(origin->code, ip, (u8 *)sample->insn);
}

/* perf inject writes the record. Other tools look only at its header. */
static int encode(struct cs_emitter *emitter, const struct cs_sample_kind *kind,
		  const struct perf_sample *sample)
{
	u64 branch_type = kind->evsel ? kind->evsel->core.attr.branch_sample_type : 0;
	size_t size = perf_event__sample_event_size(sample, kind->sample_type, /*read_format=*/0,
						    branch_type);

	if (size >= PERF_SAMPLE_MAX_SIZE)
		return -E2BIG;
	emitter->event->header.size = size;
	return perf_event__synthesize_sample(emitter->event, kind->sample_type, /*read_format=*/0,
					     branch_type, sample);
}

/* With its event known, and no dump or guest to see to, the session would only pass it on. */
static inline int hand_over(struct perf_session *session, union perf_event *event,
			    struct perf_sample *sample)
{
	if (!sample->evsel || sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return perf_session__deliver_synth_event(session, event, sample);

	events_stats__inc(evlist__stats(session->evlist), PERF_RECORD_SAMPLE);
	return session->tool->sample(session->tool, event, sample, &session->machines.host);
}

static inline int deliver(struct cs_emitter *emitter, const struct cs_sample_kind *kind,
			  struct perf_sample *sample)
{
	int err;

	emitter->event->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = sample->cpumode,
		.size = sizeof(struct perf_event_header),
	};
	err = (emitter->opts.inject ? encode(emitter, kind, sample) : 0) ?:
	      hand_over(emitter->rec->session, emitter->event, sample);
	if (err)
		pr_err(CS_PREFIX "A synthesized sample was not accepted: error %d\n", err);
	/* It was only lent: counting a reference would be a fifth of the sample's cost. */
	if (kind->evsel)
		sample->evsel = NULL;
	perf_sample__exit(sample);
	return err;
}

static int sample_point(struct cs_emitter *emitter, const struct cs_origin *origin,
			const struct cs_sample_kind *kind, const struct cs_point *point, u64 period,
			u32 flags)
{
	const struct itrace_synth_opts *opts = &emitter->opts;
	struct perf_sample sample;

	if (emitter->muted)
		return skip_sample(origin);

	if (opts->callchain) {
		int err = cs_callchains__collect(&emitter->chains, point, emitter->rec->scope, true,
						 emitter->chain, opts->callchain_sz);

		if (err)
			return err;
		emitter->ends.of[emitter->chains.end]++;
	}

	init_sample(emitter, origin, kind, point->ip, &sample);
	sample.period = period;
	sample.flags = flags;
	if (opts->callchain)
		sample.callchain = emitter->chain;
	if (opts->last_branch) {
		cs_branches__collect(emitter->cache, point, emitter->rec->scope,
				     origin->run->when.during.to, emitter->stack,
				     opts->last_branch_sz);
		sample.branch_stack = emitter->stack;
	}
	return cs_indent__set(emitter, origin, point->run, point->branch) ?:
	       deliver(emitter, kind, &sample);
}

int cs_emitter__instruction(struct cs_emitter *emitter, const struct cs_origin *origin,
			    const struct cs_point *point, u64 period, u32 flags)
{
	return sample_point(emitter, origin, &emitter->instructions, point, period, flags);
}

int cs_emitter__cycles(struct cs_emitter *emitter, const struct cs_origin *origin,
		       const struct cs_point *point, u32 flags)
{
	return sample_point(emitter, origin, &emitter->cycles, point, origin->tally->cycles, flags);
}

int cs_emitter__branch(struct cs_emitter *emitter, const struct cs_origin *origin, u64 from,
		       u64 to, u32 flags)
{
	const struct itrace_synth_opts *opts = &emitter->opts;
	struct perf_sample sample;

	if (!opts->branches || !(flags & emitter->branch_filter))
		return 0;
	if (emitter->muted)
		return skip_sample(origin);

	init_sample(emitter, origin, &emitter->branches, from, &sample);
	sample.addr = to;
	sample.period = 1;
	sample.flags = flags;

	/* In branch mode, perf report counts only what is in a stack. */
	if (opts->last_branch || opts->add_last_branch) {
		emitter->stack->nr = 1;
		emitter->stack->entries[0] = (struct branch_entry){ .from = from, .to = to };
		sample.branch_stack = emitter->stack;
	}
	return deliver(emitter, &emitter->branches, &sample);
}

int cs_emitter__fault(struct cs_emitter *emitter, const struct cs_origin *origin)
{
	const struct cs_run *run = origin->run;
	unsigned int hidden = emitter->opts.error_minus_flags;
	enum cs_reason reason = cs_reason__of_end(run->etm.how);

	if (emitter->muted || !cs_reason__gap(reason) ||
	    (reason == CS_REASON_LOST_TRACE && emitter->rec->snapshot))
		return 0;

	emitter->gaps.of[reason]++;
	if (!emitter->opts.errors ||
	    (reason == CS_REASON_OVERFLOW && (hidden & AUXTRACE_ERR_FLG_OVERFLOW)) ||
	    (reason == CS_REASON_LOST_TRACE && (hidden & AUXTRACE_ERR_FLG_DATA_LOST)))
		return 0;

	auxtrace_synth_error(&emitter->event->auxtrace_error, PERF_AUXTRACE_ERROR_ITRACE,
			     cs_reason__code(reason), run->stream->cpu->nr, origin->pid, run->tid,
			     run->etm.end, cs_reason__gap(reason), origin->time);
	return perf_session__deliver_synth_event(emitter->rec->session, emitter->event, NULL);
}

void cs_emitter__summarize(const struct cs_emitter *emitter)
{
	if (!emitter->opts.errors)
		cs_counts__warn_gaps(&emitter->gaps);
	cs_chain_ends__warn(&emitter->ends);
}
