// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/schedule.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "place.h"

/* Between an exception and its sample there is far less trace than this many chunks. */
#define MAX_CHUNKS	256

/* The latest sample with an IP that went into the same buffer as some trace. */
struct cs_seen {
	u64 time;
	u64 ip;
	const struct evsel *evsel;
};

/**
 * struct scan - a walk back through one stream, from the time of a sample.
 * @placer: takes the candidates.
 * @sample: the sample.
 * @trigger: the exception to look for.
 * @time: the sample's.
 * @seen: the sample before it.
 * @pauses: it paused the trace, or would have.
 * @arrived: its thread came to the CPU at this time, or later.
 * @resumed: by this time, execution had come back from any exception further back.
 * @ran: the thread ran user code between @arrived and @time.
 * @returned_in: the chunk that shows a return from such an exception, or -1.
 * @later: the run after the one being looked at; its stream is NULL if there is none.
 *
 * The walk ends at the first run that had surely begun by the sample's time. Here
 * that is B, so the candidates are among the exceptions that end B and C.
 *
 *	trace	--A--x  --T--B--x  --C--x  --T--D--	T: timestamp, x: exception
 *	sample	          |<------- time ----->|
 */
struct scan {
	struct cs_placer *placer;
	const struct perf_sample *sample;
	const struct cs_trigger *trigger;
	u64 time;
	struct cs_seen *seen;
	bool pauses;
	u64 arrived;
	u64 resumed;
	bool ran;
	ssize_t returned_in;
	struct cs_run later;
};

static bool ends_in_kind(const struct scan *scan, const struct cs_run *run)
{
	return run->etm.how == ETM_END_EXCEPTION &&
	       cs_trigger__is_kind(scan->trigger, run->etm.exception);
}

/* Whether the exception that ends @run is like the sample's, whoever took it. */
static bool fits(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_trigger *trigger = scan->trigger;

	return ends_in_kind(scan, run) && trigger->from_user == !run->etm.context.el &&
	       (!trigger->address || run->etm.end == trigger->address);
}

/* Whether user code is seen to resume where @run left off, with no restart of the unit. */
static bool resumes_in_sight(struct cs_cache *cache, const struct cs_run *run)
{
	struct cs_run next = *run;

	while (cs_run__next(&next, cache) && cs_run__adjoins(run, &next)) {
		if (next.etm.start == run->etm.end)
			return true;
		if (!next.etm.context.el)
			break;
	}
	return false;
}

/* Has the thread been seen to run since the exception that ends @run? */
static bool ran_since(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_seen *seen = scan->seen;

	return seen->time >= run->when.end.from &&
	       (seen->ip != scan->sample->ip || seen->evsel == scan->sample->evsel);
}

/*
 * A strobe can turn the unit off during a visit to the kernel, and nothing shows
 * when. A later exception, unseen, may then be the sample's. That cannot be ruled
 * out unless the sample has an address, and is the first since @run.
 */
static bool strobe_may_hide(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_run *later = &scan->later;

	/* If the kernel is traced, a strobe shows wherever it falls in an interrupt. */
	if (scan->trigger->interrupt && later->stream &&
	    cs_link__seam(scan->placer->cache, run, later) == CS_SEAM_VECTOR)
		return false;
	return !scan->trigger->interrupt || ran_since(scan, run) ||
	       (!run->stream->memory && !resumes_in_sight(scan->placer->cache, run));
}

/*
 * An interrupt that is pending at a resume is the first thing in the next window,
 * and has the address of the samples that were taken just before, in the dark.
 */
static bool may_follow_resume(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_recording *rec = scan->placer->cache->rec;
	const struct cs_chunk *chunk = &run->stream->chunks.at[run->chunk];

	return rec->pausing &&
	       cs_timeset__next(&run->stream->cpu->coverage.sets[CS_TIMES_RESUMES], scan->time) <=
	       min(run->when.start.to, cs_clock__date(&rec->clock, chunk, chunk->ticks).to);
}

/* The trace does not show the end of the exception that ends @run. Did it last until now? */
static enum cs_reason check_lasted(const struct scan *scan, const struct cs_run *run)
{
	struct cs_cache *cache = scan->placer->cache;

	if (cache->flickers && strobe_may_hide(scan, run))
		return CS_REASON_STROBED;

	/* A sample's own trace runs up to the sample, unless the unit was paused. */
	if (run->stream->memory)
		return cs_coverage__left_paused(run->stream->cpu, scan->time);
	if (may_follow_resume(scan, run))
		return CS_REASON_PAUSED;
	/* A unit that sent no sync point stayed on. But it may be stopped in the handler. */
	if (scan->returned_in == (ssize_t)run->chunk)
		return run->etm.context.el ?
		       cs_coverage__since(cache->rec, run->stream->cpu, scan->time - 1, scan->time) :
		       CS_REASON_NONE;
	return cs_coverage__since(cache->rec, run->stream->cpu, run->when.end.from, scan->time);
}

/* User code that stops with no exception has been filtered out. */
static bool ends_in_gap(const struct cs_run *run)
{
	return etm_end__is_gap(run->etm.how) ||
	       (run->etm.how == ETM_END_OFF && !run->etm.context.el);
}

/*
 * The unit is off when its AUX record is written, and the sample came before that.
 * The one that paused the trace follows the record, but not the unit's next start.
 */
static void enter_chunk(struct scan *scan, const struct cs_stream *stream, size_t index)
{
	const struct cs_chunk *chunk = &stream->chunks.at[index];
	u64 off = chunk->ceiling;

	if (index + 1 < stream->chunks.nr && chunk[1].segment == chunk->segment)
		return;
	if (scan->pauses)
		off = cs_timeset__next(&stream->cpu->coverage.sets[CS_TIMES_STARTS], off);
	scan->resumed = min(scan->resumed, off);
}

/* The sample may have been taken where the trace does not show it, so nothing will do. */
static bool give_up(struct scan *scan, enum cs_reason reason, enum cs_reason *result)
{
	scan->placer->nr = 0;
	*result = reason;
	return false;
}

/* Returns false when no earlier run can matter. Only a failure is put in *@result. */
static bool visit(struct scan *scan, const struct cs_run *run, enum cs_reason *result)
{
	struct cs_placer *placer = scan->placer;
	bool user = !run->etm.context.el, own = run->tid == (pid_t)scan->sample->tid;

	if (ends_in_gap(run) && run->when.end.from < scan->time)
		return give_up(scan, cs_reason__of_end(run->etm.how), result);
	if (scan->resumed < scan->time || run->when.end.to < scan->arrived)
		return false;

	if (run->when.end.from <= scan->time && (own || run->tid == -1) && fits(scan, run)) {
		enum cs_reason reason = own ? check_lasted(scan, run) : CS_REASON_THREAD_IN_DOUBT;

		/*
		 * Then the later candidates are all there is, if the unit was on again in
		 * time. But in a wide bracket, the gap may have been before the exception.
		 */
		if (reason && own && !placer->cache->flickers &&
		    cs_coverage__since(placer->cache->rec, run->stream->cpu, run->when.end.to,
				       scan->time)) {
			*result = reason;
			return false;
		}
		if (reason || placer->nr == CS_MAX_CANDIDATES)
			return give_up(scan, reason ?: CS_REASON_AMBIGUOUS, result);
		placer->candidates[placer->nr++] = *run;
	} else if (placer->cache->flickers && scan->later.stream && scan->later.etm.trace_on &&
		   run->when.end.from < scan->time) {
		return give_up(scan, CS_REASON_STROBED, result);
	}

	/* An interrupt's sample is taken in the last one before its time. */
	if (scan->trigger->interrupt && ends_in_kind(scan, run) && run->when.end.to < scan->time)
		return false;

	if (user || run->etm.start == scan->sample->ip) {
		scan->resumed = min(scan->resumed, run->when.start.to);
		scan->returned_in = run->chunk;
	}
	scan->ran |= own && user && run->when.start.to >= scan->arrived &&
		     run->when.start.to <= scan->time;
	return scan->resumed >= scan->time;
}

/* Like the other scans, this adds candidates and returns why there may be none. */
static enum cs_reason scan_stream(struct scan *scan, struct cs_stream *stream)
{
	struct cs_cache *cache = scan->placer->cache;
	size_t nr_chunks = cs_stream__begun(stream, scan->time), chunk = nr_chunks;
	enum cs_reason result = CS_REASON_NOT_FOUND, dark;
	size_t found = scan->placer->nr;
	struct cs_run run;

	scan->resumed = CS_TIME_MAX;
	scan->returned_in = -1;
	scan->later.stream = NULL;
	for (bool more = cs_run__just_after(&run, cache, stream, nr_chunks, scan->time); more;
	     more = cs_run__previous(&run, cache)) {
		if (nr_chunks - run.chunk > MAX_CHUNKS) {
			give_up(scan, CS_REASON_AMBIGUOUS, &result);
			break;
		}
		while (chunk > run.chunk)
			enter_chunk(scan, stream, --chunk);
		if (!visit(scan, &run, &result))
			break;
		scan->later = run;
	}

	dark = cs_coverage__at(stream->cpu, scan->time);
	if (!dark)
		return result;

	/* A start that left no trace is no loss, unless the thread is now seen to have run. */
	scan->placer->nr = min(scan->placer->nr, found);
	if (dark == CS_REASON_UNSYNCED && scan->trigger->interrupt)
		return CS_REASON_LOST_TRACE;
	return dark;
}

/*
 * The thread may have entered the kernel before it came to this CPU. It can sleep in
 * a fault or a system call, and a PMU interrupt that waits out a switch is charged
 * to the next sibling, with IP 0.
 */
static enum cs_reason scan_earlier_slices(struct scan *scan, struct cs_stream *stream, size_t slice)
{
	struct cs_placer *placer = scan->placer;
	struct cs_link link;

	cs_link__find_entry(&link, placer->cache, stream, scan->sample->tid, slice, scan->time);
	if (link.cut && link.cut != CS_REASON_FIRST_RUN) {
		placer->nr = 0;
		return link.cut;
	}
	if (link.cut || !fits(scan, &link.earlier))
		return link.cut ?: CS_REASON_NOT_FOUND;

	if (placer->nr == CS_MAX_CANDIDATES)
		placer->nr = 0;
	else
		placer->candidates[placer->nr++] = link.earlier;
	return CS_REASON_AMBIGUOUS;
}

/* Whether the chunk holds an interrupt at @ip, other than as the last thing in the stream. */
static bool may_hold_earlier_sample(const struct cs_stream *aux, const struct cs_chunk *chunk,
				    u64 ip)
{
	bool last = chunk == etm_array__last(&aux->chunks), found = false;
	struct etm_scan scan;
	struct etm_sign sign;

	etm_scan__init(&scan, &aux->cpu->unit, aux->memory + chunk->pos, chunk->size);
	while (etm_scan__next(&scan, &sign)) {
		if (sign.type != ETM_SIGN_EXCEPTION)
			continue;
		if (found)
			return true;
		found = sign.address == ip;
	}
	return scan.damaged || (found && !last);
}

/* With no timestamps, all that dates the trace is that some of it follows the sample before. */
static void date_aux(struct cs_stream *aux, const struct cs_seen *seen)
{
	for (size_t i = aux->chunks.nr; i--;) {
		struct cs_chunk *chunk = &aux->chunks.at[i];

		if (may_hold_earlier_sample(aux, chunk, seen->ip))
			break;
		chunk->floor = min(seen->time, chunk->ceiling);
	}
}

/* The trace in a sample stops in the sample's own exception, so no time is needed. */
static enum cs_reason scan_aux(struct scan *scan, struct cs_cpu *cpu)
{
	const struct perf_sample *sample = scan->sample;
	struct cs_placer *placer = scan->placer;
	struct cs_cache *cache = placer->cache;
	struct cs_chunk like = {
		.ceiling = scan->time ?: CS_TIME_MAX,
		.tid = sample->tid,
	};
	const struct cs_thread *thread = cs_threads__find(&cache->rec->threads, sample->tid);
	struct cs_run *run = &placer->candidates[0];
	bool more;

	cs_cache__forget(cache, &placer->aux);
	placer->aux.cpu = cpu;
	cache->err = cache->err ?:
		     cs_stream__borrow(&placer->aux, sample->aux_sample.data,
				       sample->aux_sample.size, like) ?:
		     cs_dates__stream(&cache->rec->clock, &placer->aux);
	if (!cs_clock__is_perfs(&cache->rec->clock) && scan->seen->ip)
		date_aux(&placer->aux, scan->seen);

	more = !cache->err && cs_run__last_of(run, cache, &placer->aux, placer->aux.chunks.nr);
	for (; more; more = cs_run__previous(run, cache)) {
		enum cs_reason reason;

		if (ends_in_gap(run))
			return cs_reason__of_end(run->etm.how);
		if (run->etm.context.el && (scan->trigger->from_user || !ends_in_kind(scan, run))) {
			scan->later = *run;
			continue;
		}

		/* If the trace does not say whose it is, the sample does. */
		if (run->tid == -1 && scan->trigger->interrupt && !run->etm.context.el)
			run->tid = sample->tid;
		if (run->tid == -1)
			return CS_REASON_THREAD_IN_DOUBT;
		if (run->tid != (pid_t)sample->tid || !fits(scan, run))
			break;

		/* It may have entered the kernel on another CPU, and come back before it left. */
		if (!scan->trigger->interrupt && thread &&
		    cs_schedule__slipped_back(thread,
					      (struct cs_span){ run->when.end.from, scan->time }))
			return CS_REASON_CPU_IN_DOUBT;

		/* An exception from before the unit last started is not the sample's. */
		if (run->when.end.to <
		    cs_timeset__last(&cpu->coverage.sets[CS_TIMES_STARTS], scan->time))
			return CS_REASON_STOPPED;

		reason = cs_coverage__at(cpu, scan->time) ?: check_lasted(scan, run);
		placer->nr = !reason;
		return reason;
	}
	return CS_REASON_NOT_FOUND;
}

/* The thread's @slice, if it has one, is on @cpu. */
static enum cs_reason scan_own_cpu(struct scan *scan, struct cs_cpu *cpu, ssize_t slice)
{
	const struct cs_recording *rec = scan->placer->cache->rec;
	enum cs_reason result = scan_stream(scan, &cpu->stream);
	u64 now = scan->time;

	if (result != CS_REASON_NOT_FOUND && result != CS_REASON_UNSYNCED)
		return result;
	if (scan->arrived && !scan->ran && !scan->trigger->interrupt)
		result = scan_earlier_slices(scan, &cpu->stream, slice);
	if (result != CS_REASON_NOT_FOUND || scan->placer->nr)
		return result;

	/* Nothing may have been decoded yet, if the sample is before all the trace. */
	if (cpu->stream.chunks.nr && !cs_stream__begun(&cpu->stream, now))
		cs_cache__get(scan->placer->cache, &cpu->stream, 0);
	if (scan->placer->cache->flickers)
		return CS_REASON_FILTERED;
	if (cs_timeset__overlap(&rec->disabled, now, now))
		return CS_REASON_DISABLED;
	if (cs_timeset__overlap(&cpu->coverage.sets[CS_TIMES_STOPPED], now, now) &&
	    !cs_recording__is_partial(rec))
		return CS_REASON_NOT_STARTED;
	return result;
}

static enum cs_reason scan_cpus(struct scan *scan)
{
	const struct perf_sample *sample = scan->sample;
	struct cs_recording *rec = scan->placer->cache->rec;
	struct cs_thread *thread = cs_threads__find(&rec->threads, sample->tid);
	struct cs_cpu *cpu = thread ? thread->own_cpu : NULL;
	enum cs_reason result = CS_REASON_NOT_FOUND;
	ssize_t slice = cs_schedule__at(thread, scan->time);

	if (!cpu && sample->cpu != (u32)-1) {
		cpu = cs_recording__cpu(rec, sample->cpu);
		if (!cpu)
			return CS_REASON_NO_UNIT;
	}
	cpu = cpu ?: cs_recording__cpu_of(rec, sample->tid, scan->time);

	if ((rec->per_thread && thread) || cpu) {
		void *ring = rec->per_thread && thread ? (void *)thread : cpu;

		scan->seen = cs_hashmap__findnew(&scan->placer->seen, (long)ring,
						 sizeof(*scan->seen)) ?: scan->seen;
	}

	if (sample->aux_sample.size)
		return scan_aux(scan, cpu ?: rec->cpus.at[0]);

	/* A thread that entered the kernel on another CPU is not sighted here until it leaves. */
	if (!rec->has_switches && !scan->trigger->interrupt && cpu && slice >= 0 &&
	    thread->slices.at[slice].cpu != cpu)
		return CS_REASON_CPU_IN_DOUBT;

	/* A sample with a kernel IP can come between a switch and its record. */
	if (rec->has_switches && slice >= 0 && scan->trigger->from_user)
		scan->arrived = thread->slices.at[slice].in;
	if (cpu && (sample->cpu != (u32)-1 || rec->per_thread || (rec->has_switches && slice >= 0)))
		return scan_own_cpu(scan, cpu, slice);

	/* Every CPU has an idle task, and this may be that of one whose trace was off. */
	if (!sample->tid && cs_recording__is_partial(rec))
		return CS_REASON_NOT_KEPT;

	/* Only the trace says where the thread was, so it may have been in any CPU's gap. */
	for (size_t i = 0; i < rec->cpus.nr && result == CS_REASON_NOT_FOUND; i++) {
		size_t nr = scan->placer->nr;

		result = scan_stream(scan, &rec->cpus.at[i]->stream);
		if (cpu && cpu != rec->cpus.at[i])
			scan->placer->nr = nr;
	}
	if (result != CS_REASON_NOT_FOUND)
		scan->placer->nr = 0;
	return result;
}

enum cs_reason cs_placer__place(struct cs_placer *placer, const struct perf_sample *sample,
				const struct cs_trigger *trigger)
{
	const struct cs_recording *rec = placer->cache->rec;
	struct scan scan = {
		.placer = placer,
		.sample = sample,
		.time = cs_clock__record_time(&rec->clock, sample),
		.seen = &(struct cs_seen){ .time = CS_TIME_MAX },
		.trigger = trigger,
		.pauses = sample->evsel->core.attr.aux_pause,
	};
	enum cs_reason result;

	placer->nr = 0;
	result = scan_cpus(&scan);
	if (sample->ip)
		*scan.seen = (struct cs_seen){ scan.time, sample->ip, sample->evsel };
	for (size_t i = 0; verbose > 1 && i < placer->nr; i++) {
		const struct cs_run *run = &placer->candidates[i];

		pr_debug2(CS_PREFIX "tid %d cpu %d time %" PRIu64 ": exception between %" PRIu64 " and %" PRIu64 "\n",
			  run->tid, run->stream->cpu->nr, scan.time, run->when.end.from,
			  run->when.end.to);
	}
	if (placer->nr)
		return CS_REASON_NONE;

	if ((result == CS_REASON_NOT_FOUND && cs_recording__is_partial(rec)) ||
	    (cs_reason__lack(result) == cs_reason__lack(CS_REASON_LOST_TRACE) && rec->snapshot))
		return CS_REASON_NOT_KEPT;
	return result;
}

void cs_placer__init(struct cs_placer *placer, struct cs_cache *cache)
{
	placer->cache = cache;
	cs_hashmap__init(&placer->seen);
}

void cs_placer__exit(struct cs_placer *placer)
{
	cs_hashmap__exit(&placer->seen);
	cs_cache__forget(placer->cache, &placer->aux);
	etm_array__free(&placer->aux.chunks);
}
