// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/schedule.h"
#include "link.h"

/*
 * A search gives up after this many chunks or slices without a run of the thread.
 * Switch records lead it straight to the right place, so it is seldom near.
 */
#define MAX_STEPS	256

/**
 * struct search - a walk back from a run that follows a visit to the kernel.
 * @cache: the trace.
 * @scope: which runs count.
 * @run: the later run.
 * @thread: its thread, if it is known where that ran; else NULL.
 * @slice: the slice being searched.
 * @sure: it is known in which stay @run is.
 * @at: the run being looked at.
 * @has_at: there is one.
 * @steps: see MAX_STEPS.
 * @restarted: a sync point or a jump lies between @at and @run, so the unit may have been off.
 * @skipped: between the two, the trace breaks off although no level is filtered out.
 * @torn: it does so while the thread itself is in the kernel.
 * @jumped: the walk has left @run's slice.
 */
struct search {
	struct cs_cache *cache;
	enum cs_scope scope;
	const struct cs_run *run;
	const struct cs_thread *thread;
	size_t slice;
	bool sure;
	struct cs_run at;
	bool has_at;
	unsigned int steps;
	bool restarted;
	bool skipped;
	bool torn;
	bool jumped;
};

/* Might @cpu have run code during [@from, @to] that left no sign in its trace? */
static enum cs_reason check_cpu(const struct cs_cpu *cpu, u64 from, u64 to)
{
	if (cs_timeset__overlap(&cpu->coverage.toggles, from, to))
		return CS_REASON_UNIT_OFF;
	if (cs_timeset__overlap(&cpu->coverage.lost_records, from, to) ||
	    cs_timeset__overlap(&cpu->coverage.lost_trace, from, to))
		return CS_REASON_LOST_TRACE;
	return CS_REASON_NONE;
}

static const struct cs_slice *current_slice(const struct search *search)
{
	return &search->thread->slices.at[search->slice];
}

/* Check what the thread's slice holds from @from until the later run. */
static enum cs_reason check_slice(const struct search *search, u64 from)
{
	u64 to = search->run->when.start.to;

	if (!search->thread)
		return check_cpu(search->run->stream->cpu, from, to);
	if (search->jumped)
		to = min(to, current_slice(search)->out);
	return check_cpu(current_slice(search)->cpu, from, to);
}

/* Without switch records, a CPU that lost trace may have had the thread. */
static bool trace_lost_elsewhere(const struct cs_recording *rec, u64 from, u64 to)
{
	etm_array__for_each(&rec->cpus, cpu) {
		if (cs_timeset__overlap(&(*cpu)->coverage.lost_trace, from, to))
			return true;
	}
	return false;
}

/* The kernel writes a record each time it enables the event, but not when a sink fills. */
static bool may_have_enabled(const struct cs_cpu *cpu, u64 from, u64 to)
{
	return !cpu->coverage.starts.list.nr || cs_timeset__overlap(&cpu->coverage.starts, from, to);
}

/* @search->at is the thread's last run in the trace. Was it the last that it ran? */
static enum cs_reason check_found(const struct search *search)
{
	const struct cs_run *earlier = &search->at, *run = search->run;
	const struct cs_recording *rec = search->cache->rec;
	u64 from = earlier->when.end.from, to = run->when.start.to;

	if (earlier->etm.how != ETM_END_EXCEPTION && earlier->etm.how != ETM_END_FLOWS_ON)
		return cs_reason__of_end(earlier->etm.how);
	if (earlier->etm.end != run->etm.start ||
	    (earlier->etm.how == ETM_END_FLOWS_ON && run->etm.trace_on))
		return CS_REASON_UNIT_OFF;

	if (!rec->has_switches && (search->restarted || rec->cpu_wide) &&
	    trace_lost_elsewhere(rec, from, to))
		return CS_REASON_LOST_TRACE;
	if (search->jumped && !rec->all_cpus)
		return CS_REASON_UNIT_OFF;
	if (!search->restarted)
		return CS_REASON_NONE;

	/* The kernel turned the event off, though the thread stayed on the CPU. */
	if (rec->has_switches && search->thread && !search->jumped &&
	    from >= current_slice(search)->in &&
	    cs_run__chunk(earlier)->segment != cs_run__chunk(run)->segment &&
	    may_have_enabled(run->stream->cpu, from, to))
		return CS_REASON_UNIT_OFF;
	return check_slice(search, from);
}

static void step_back(struct search *search)
{
	struct cs_run *at = &search->at;
	bool restart = at->etm.trace_on && search->cache->rec->scope == CS_SCOPE_ALL;
	bool own = at->tid == search->run->tid;
	u32 chunk = at->chunk;
	u64 start = at->etm.start;

	search->has_at = cs_run__previous(at, search->cache);
	if (!search->has_at)
		return;

	search->torn |= restart && own && chunk == at->chunk && at->etm.context.el;
	search->skipped |= restart && at->etm.end != start;
	search->steps += chunk - at->chunk;
	search->restarted |= chunk != at->chunk;
}

/* The slice holds no earlier run. Go to the end of the one before. */
static enum cs_reason leave_slice(struct search *search)
{
	const struct cs_recording *rec = search->cache->rec;
	const struct cs_slice *left, *slice;
	struct cs_stream *stream;
	enum cs_reason link;
	size_t nr_chunks;

	if (!search->thread || !search->slice || !search->sure)
		return CS_REASON_UNIT_OFF;

	left = current_slice(search);
	slice = left - 1;
	link = check_slice(search, left->in);
	if (link != CS_REASON_NONE)
		return link;

	/* A slice with no user trace may have been all in the kernel. Otherwise it is a gap. */
	if (!slice->cpu ||
	    (search->jumped && (rec->pausing || rec->strobed || search->scope != CS_SCOPE_USER)))
		return CS_REASON_UNIT_OFF;
	if (cs_timeset__overlap(&left->cpu->coverage.lost_records, slice->out, left->in))
		return CS_REASON_LOST_TRACE;

	stream = slice->cpu == search->run->stream->cpu ? search->run->stream : &slice->cpu->stream;
	nr_chunks = cs_stream__begun(stream, slice->out);
	search->slice--;
	search->jumped = true;
	search->steps++;
	if (slice->cpu == left->cpu && (!search->has_at || search->at.chunk < nr_chunks))
		return CS_REASON_NONE;

	search->restarted = true;
	search->has_at = cs_run__last_of(&search->at, search->cache, stream, nr_chunks);

	/* Trace that ends before the slice does cannot show what the slice held. */
	if (!stream->chunks.nr || etm_array__last(&stream->chunks)->ceiling < slice->in)
		return CS_REASON_UNIT_OFF;
	return CS_REASON_NONE;
}

enum whereabouts {
	IN_THIS_STAY,
	IN_LATER_STAY,
	IN_EARLIER_STAY,
	IN_DOUBT,
};

/* In which of the thread's stays on a CPU is the run being looked at? */
static enum whereabouts locate(const struct search *search)
{
	const struct cs_slice *slices;
	size_t first, last;
	u32 stay;

	/* A unit that follows a task is restarted whenever the task comes back. */
	if (!search->thread || (!search->restarted && !search->cache->rec->cpu_wide))
		return IN_THIS_STAY;
	if (!search->sure || !cs_schedule__around(search->thread, search->at.stream->cpu,
						  search->at.when.during, &first, &last))
		return IN_DOUBT;

	slices = search->thread->slices.at;
	stay = current_slice(search)->stay;
	if (slices[first].stay > stay)
		return IN_LATER_STAY;
	if (slices[last].stay < stay)
		return IN_EARLIER_STAY;
	if (slices[first].stay != slices[last].stay)
		return IN_DOUBT;
	return last < search->slice ? IN_EARLIER_STAY : IN_THIS_STAY;
}

/* A walk for kernel runs must still stop at user runs: they lie between. */
static bool counts(const struct search *search)
{
	return search->at.tid == search->run->tid &&
	       (search->scope != CS_SCOPE_USER || !search->at.etm.context.el);
}

static enum cs_reason search_back(struct search *search)
{
	const struct cs_run *at = &search->at;
	enum cs_reason link = CS_REASON_NONE;

	while (link == CS_REASON_NONE && search->steps < MAX_STEPS) {
		bool exhausted = !search->has_at;

		/* With no slices to say otherwise, the thread may have run in the break. */
		if (search->torn || (search->skipped && !search->thread))
			return CS_REASON_UNIT_OFF;

		if (exhausted) {
			/* Nothing to look at. */
		} else if (etm_end__is_gap(at->etm.how)) {
			if (!search->jumped || at->when.end.from < current_slice(search)->out)
				return cs_reason__of_end(at->etm.how);
		} else if (counts(search)) {
			enum whereabouts where = locate(search);

			if (where == IN_THIS_STAY)
				return check_found(search);
			if (where == IN_DOUBT)
				return CS_REASON_UNIT_OFF;
			exhausted = where == IN_EARLIER_STAY;
		} else {
			exhausted = search->thread && at->when.start.to < current_slice(search)->in;
		}

		if (exhausted)
			link = leave_slice(search);
		else
			step_back(search);
	}
	return link == CS_REASON_NONE ? CS_REASON_UNIT_OFF : link;
}

static void find_slice(struct search *search)
{
	const struct cs_run *run = search->run;
	const struct cs_thread *thread = cs_threads__find(&search->cache->rec->threads, run->tid);
	size_t first;

	/* A thread's own AUX buffer goes with it from CPU to CPU. */
	if (!thread || !thread->slices.nr ||
	    (run->stream->memory && search->cache->rec->per_thread))
		return;

	search->thread = thread;
	search->sure = cs_schedule__around(thread, run->stream->cpu, run->when.during, &first,
					   &search->slice) &&
		       thread->slices.at[first].stay == thread->slices.at[search->slice].stay;
}

static enum cs_reason find_link(struct cs_cache *cache, enum cs_scope scope, const struct cs_run *run,
				struct cs_run *earlier, bool *vector)
{
	struct search search = { .cache = cache, .scope = scope, .run = run, .at = *run };
	const struct etm_run *before = &search.at.etm;
	enum cs_reason link;

	step_back(&search);
	*earlier = search.at;

	if (search.has_at && counts(&search) && cs_run__adjoins(earlier, run)) {
		bool in_scope = scope & cs_run__scope(earlier);

		if (before->how == ETM_END_EXCEPTION && run->etm.context.el && !run->etm.trace_on) {
			*vector = true;
			return in_scope ? CS_REASON_NONE : CS_REASON_USER_ENTRY;
		}

		/* Some units send Trace On at every sync point. A strobe looks the same. */
		if (before->how == ETM_END_FLOWS_ON && before->end == run->etm.start && in_scope) {
			if (!run->etm.trace_on)
				return CS_REASON_NONE;
			if (!search.restarted || cache->rec->strobed)
				return CS_REASON_UNIT_OFF;
			return check_cpu(run->stream->cpu, earlier->when.end.from, run->when.start.to);
		}
	}
	if (run->tid == -1)
		return CS_REASON_UNIT_OFF;

	find_slice(&search);
	link = search_back(&search);
	*earlier = search.at;
	return link == CS_REASON_NONE && !(scope & cs_run__scope(earlier)) ? CS_REASON_UNIT_OFF : link;
}

void cs_link__find(struct cs_link *link, struct cs_cache *cache, enum cs_scope scope,
		   const struct cs_run *run)
{
	link->vector = false;
	link->cut = find_link(cache, scope, run, &link->earlier, &link->vector);
	if (link->cut)
		pr_debug2(CS_PREFIX "tid %d cpu %d time %" PRIu64 ": history cut at %#" PRIx64 ": %s\n",
			  run->tid, run->stream->cpu->nr, run->when.start.to, run->etm.start,
			  cs_reason__name(link->cut));
}
