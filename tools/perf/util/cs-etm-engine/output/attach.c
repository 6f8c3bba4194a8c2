// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/branch.h"
#include "util/callchain.h"
#include "util/cs-etm-engine/history/branches.h"
#include "util/cs-etm-engine/history/callchain.h"
#include "util/cs-etm-engine/history/place.h"
#include "util/cs-etm-engine/recording/rings.h"
#include "util/data.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/leaf-callchain.h"
#include "util/sample.h"
#include "util/session.h"
#include "attach.h"
#include "chain-ends.h"
#include "counts.h"

/**
 * struct cs_attach - the state for a session.
 * @rec: the recording.
 * @placer: finds each sample's exception.
 * @chains: the threads' call stacks.
 * @nr_branches: how many a sample gets; 0 without L.
 * @nr_calls: how long its call chain may be; 0 without G.
 * @only_places: there is neither. Samples whose IP is 0 get their address.
 * @stacks: the sample's, and one to compare with it.
 * @callchains: likewise.
 * @unplaceable: the events that have been named as such.
 * @any_sample: some sample has wanted a history.
 * @any_placed: some sample has got one.
 * @counts: the samples that wanted a history, by why they got none.
 * @ends: the call chains, by why they end.
 */
struct cs_attach {
	const struct cs_recording *rec;
	struct cs_placer placer;
	struct cs_callchains chains;
	size_t nr_branches;
	size_t nr_calls;
	bool only_places;
	struct branch_stack *stacks[2];
	struct ip_callchain *callchains[2];
	struct hashmap unplaceable;
	bool any_sample;
	bool any_placed;
	struct cs_counts counts;
	struct cs_chain_ends ends;
};

static bool takes_samples(const struct cs_recording *rec, struct evsel *evsel)
{
	return evsel->core.attr.type != rec->pmu_type && evsel->core.attr.sample_period &&
	       !evsel__is_dummy_event(evsel);
}

int cs_attach__check(const struct cs_recording *rec, const struct itrace_synth_opts *opts)
{
	char option = opts->add_last_branch ? 'L' : 'G';

	if (!cs_clock__is_perfs(&rec->clock) && !rec->aux_samples) {
		ui__error(CS_PREFIX "--itrace=%c matches samples with the trace by time, but the records have no times. Record with -T.\n",
			  option);
		return -EINVAL;
	}
	return 0;
}

static void prepare_events(struct cs_attach *attach, struct cs_cache *cache)
{
	u64 fields = (attach->nr_branches ? PERF_SAMPLE_BRANCH_STACK : 0) |
		     (attach->nr_calls ? PERF_SAMPLE_CALLCHAIN : 0);
	struct evsel *evsel;

	evlist__for_each_entry(attach->rec->session->evlist, evsel) {
		evsel->synth_sample_type |= fields & ~evsel->core.attr.sample_type;
		if (takes_samples(attach->rec, evsel) && !evsel->core.attr.exclude_kernel)
			cache->code.need_kernel = true;
	}

	/* The kernel's calls push user code's off the unit's return stack. */
	if (etm_unit__has_return_stack(&attach->rec->cpus.at[0]->unit))
		cache->code.need_kernel = true;
}

struct cs_attach *cs_attach__new(struct cs_cache *cache, const struct itrace_synth_opts *opts)
{
	struct cs_attach *attach = zalloc(sizeof(*attach));

	if (!attach)
		return NULL;

	attach->rec = cache->rec;
	cs_hashmap__init(&attach->unplaceable);
	cs_placer__init(&attach->placer, cache);
	cs_callchains__init(&attach->chains, cache);
	attach->nr_branches = opts->add_last_branch ? opts->last_branch_sz : 0;
	attach->nr_calls = opts->add_callchain ? opts->callchain_sz : 0;
	attach->only_places = !attach->nr_branches && !attach->nr_calls;

	for (size_t i = 0; i < ARRAY_SIZE(attach->stacks); i++) {
		attach->stacks[i] = cs_branch_stack__new(attach->nr_branches ?: 1);
		attach->callchains[i] = cs_callchain__new(attach->nr_calls);
		if (!attach->stacks[i] || !attach->callchains[i]) {
			cs_attach__delete(attach);
			return NULL;
		}
	}
	prepare_events(attach, cache);
	if (!opts->add_callchain && !opts->instructions && !opts->cycles && !opts->branches &&
	    !opts->errors)
		cache->code.tail = attach->nr_branches ?: 1;
	return attach;
}

void cs_attach__delete(struct cs_attach *attach)
{
	if (!attach)
		return;

	for (size_t i = 0; i < ARRAY_SIZE(attach->stacks); i++) {
		free(attach->stacks[i]);
		free(attach->callchains[i]);
	}
	cs_callchains__exit(&attach->chains);
	hashmap__clear(&attach->unplaceable);
	cs_placer__exit(&attach->placer);
	free(attach);
}

static struct cs_point candidate(const struct cs_attach *attach, size_t index)
{
	const struct cs_run *run = &attach->placer.candidates[index];

	return (struct cs_point){ run, run->etm.end_branch, run->etm.end };
}

static bool same_address(const struct cs_placer *placer)
{
	for (size_t i = 1; i < placer->nr; i++) {
		if (placer->candidates[i].etm.end != placer->candidates[0].etm.end)
			return false;
	}
	return true;
}

static enum cs_reason fill_branches(struct cs_attach *attach, enum cs_scope scope, u64 now)
{
	struct branch_stack *stack = attach->stacks[0], *other = attach->stacks[1];
	struct cs_point point = candidate(attach, 0);
	enum cs_reason cut;

	cut = cs_branches__collect(attach->placer.cache, &point, scope, now, stack,
				   attach->nr_branches ?: 1);

	for (size_t i = 1; i < attach->placer.nr; i++) {
		point = candidate(attach, i);
		cs_branches__collect(attach->placer.cache, &point, scope, now, other,
				     attach->nr_branches ?: 1);
		if (!cs_branch_stack__agree(stack, other)) {
			stack->nr = 0;
			return CS_REASON_AMBIGUOUS;
		}
	}

	return stack->nr ? CS_REASON_NONE : cut;
}

/* The candidates are at one address. The frames that they all have are right. */
static int fill_calls(struct cs_attach *attach, enum cs_scope scope)
{
	struct ip_callchain *chain = attach->callchains[0], *other = attach->callchains[1];
	size_t oldest = attach->placer.nr - 1;
	struct cs_point point = candidate(attach, oldest);
	int err = cs_callchains__collect(&attach->chains, &point, scope, true, chain, attach->nr_calls);

	attach->ends.of[attach->chains.end]++;
	for (size_t i = 0; !err && i < oldest; i++) {
		u64 nr = 0;

		point = candidate(attach, i);
		err = cs_callchains__collect(&attach->chains, &point, scope, false, other,
					     attach->nr_calls);
		while (nr < min(chain->nr, other->nr) && chain->ips[nr] == other->ips[nr])
			nr++;
		chain->nr = nr - (nr && chain->ips[nr - 1] >= PERF_CONTEXT_MAX);
	}
	return err;
}

static void name_unplaceable(struct cs_attach *attach, struct evsel *evsel)
{
	char name[128];

	if (hashmap__add(&attach->unplaceable, evsel, NULL))
		return;
	pr_warning(CS_PREFIX "Samples of %s are not taken in an exception of their own, so they get no history.\n",
		   cs_printable(name, sizeof(name), evsel__name(evsel)));
}

static enum cs_reason place(struct cs_attach *attach, const struct perf_sample *sample,
			    enum cs_scope scope)
{
	const struct cs_recording *rec = attach->rec;
	struct cs_trigger trigger;
	enum cs_reason reason;
	enum cs_scope level;

	attach->placer.nr = 0;
	if (sample->cpumode != PERF_RECORD_MISC_USER && sample->cpumode != PERF_RECORD_MISC_KERNEL)
		return CS_REASON_OUT_OF_SCOPE;
	/* The kernel's branches from a system call's entry to its tracepoint would be missing. */
	if (!cs_trigger__init(&trigger, sample) ||
	    (trigger.from_user && sample->ip && sample->cpumode == PERF_RECORD_MISC_KERNEL &&
	     (scope & CS_SCOPE_KERNEL))) {
		if (!attach->placer.skim)
			name_unplaceable(attach, sample->evsel);
		return CS_REASON_NO_TRIGGER;
	}

	level = trigger.from_user ? CS_SCOPE_USER : CS_SCOPE_KERNEL;
	if (!(rec->scope & level))
		return CS_REASON_UNTRACED_LEVEL;
	/* The interrupt skidded out of what the event counts. */
	if (!(scope & level))
		return CS_REASON_OUT_OF_SCOPE;
	if (!sample->aux_sample.size &&
	    (!cs_clock__is_perfs(&rec->clock) || !cs_clock__record_time(&rec->clock, sample)))
		return rec->aux_samples ? CS_REASON_NO_AUX : CS_REASON_NO_TIME;

	reason = cs_placer__place(&attach->placer, sample, &trigger);
	if (attach->placer.nr)
		cs_ahead__reach(&attach->placer.cache->ahead, attach->placer.candidates[0].stream,
				attach->placer.candidates[0].chunk);
	if (!cs_clock__doubts(&rec->clock, sample->time))
		return reason;

	/* A gap that was meant is the better explanation. */
	attach->placer.nr = 0;
	return reason && !cs_reason__lack(reason) ? reason : CS_REASON_NO_ANCHORS;
}

/* Whether the loss that @lack names is only that the file has no more of the sample's CPU. */
static bool is_past_the_end(const struct cs_recording *rec, const struct perf_sample *sample,
			    enum cs_reason lack)
{
	const struct cs_timeset *lost = &rec->anywhere.sets[CS_TIMES_LOST_RECORDS];
	const struct cs_cpu *cpu = cs_recording__cpu(rec, sample->cpu);
	bool cut = rec->session->data->is_cut;
	const struct cs_chunk *last;

	if (lack == CS_REASON_LOST_RECORDS)
		return cut && lost->list.nr && etm_array__last(&lost->list)->from <= sample->time;
	if (lack != CS_REASON_LOST_TRACE || !cpu || rec->per_thread)
		return false;

	/* A sink that lost the last of its trace for want of room says so. */
	last = etm_array__last(&cpu->stream.chunks);
	if (cut)
		return !last || last->floor < sample->time;
	return last ? last->ceiling < sample->time && last->gap_after != ETM_END_LOST :
		      rec->cpu_wide;
}

int cs_attach__sample(struct cs_attach *attach, struct perf_sample *sample, bool wanted)
{
	enum cs_scope scope = attach->rec->scope & cs_scope__of_event(&sample->evsel->core.attr);
	bool wants_branches = attach->nr_branches && !sample->branch_stack;
	bool wants_calls = attach->nr_calls && !sample->callchain;
	struct branch_stack *stack = attach->stacks[0];
	struct ip_callchain *chain = attach->callchains[0];
	u32 recorded_cpu = sample->cpu;
	bool placed;
	enum cs_reason lack;
	int err = 0;

	if (!wants_branches && !wants_calls && !attach->only_places)
		return 0;

	attach->placer.skim = !wanted || (attach->only_places && sample->ip);
	sample->cpu = cs_rings__cpu(attach->rec->session->evlist, sample);
	lack = place(attach, sample, scope);
	placed = attach->placer.nr && same_address(&attach->placer);
	stack->nr = 0;
	chain->nr = 0;

	if ((wants_branches || (attach->only_places && !placed)) && attach->placer.nr)
		lack = fill_branches(attach, scope, cs_clock__record_time(&attach->rec->clock, sample));
	else if (attach->placer.nr && !placed)
		lack = CS_REASON_AMBIGUOUS;
	if (wants_calls && placed)
		err = fill_calls(attach, scope);

	/* If the entry is in doubt and the branches are not, it came after the newest. */
	if (!sample->ip && (placed || stack->nr))
		sample->kernel_entry_ip = placed ? attach->placer.candidates[0].etm.end :
						   stack->entries[0].to;
	if (wants_branches) {
		sample->branch_stack = stack;
		sample->no_hw_idx = false;
	}
	if (wants_calls) {
		if (!chain->nr)
			chain->nr = leaf_callchain(chain->ips, sample->cpumode, sample->ip);
		sample->callchain = chain;
	}

	if (is_past_the_end(attach->rec, sample, lack))
		lack = CS_REASON_UNSAVED;
	attach->counts.of[lack] += !attach->placer.skim;
	attach->any_sample |= !attach->placer.skim && !attach->only_places;
	attach->any_placed |= stack->nr || (wants_calls && placed);
	sample->cpu = recorded_cpu;
	return err ?: attach->placer.cache->err;
}

void cs_attach__thread_exit(struct cs_attach *attach, pid_t tid)
{
	cs_callchains__forget(&attach->chains, tid);
}

void cs_attach__summarize(const struct cs_attach *attach)
{
	if (attach->rec->strobed && attach->any_sample && !attach->any_placed)
		ui__warning(CS_PREFIX "No sample got a history from the strobed trace.\n"
			    "  A window that closes during an interrupt does not show which sample it was for.\n"
			    "  Record with pause and resume (aux-action) instead.\n");

	cs_counts__warn_lacking(&attach->counts,
				attach->only_places ? "address for their IP of 0" :
				attach->nr_branches ? "branch history" : "call chain");
	cs_chain_ends__warn(&attach->ends);
}
