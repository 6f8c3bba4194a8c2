// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/schedule.h"
#include "util/evsel.h"
#include "util/sample-location.h"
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
 * @time: its time.
 * @seen: the sample before it.
 * @entry: for IP 0, the user address in its call chain, if it has one.
 * @pauses: it paused the trace, or would have.
 * @arrived: its thread came to the CPU at this time, or later.
 * @resumed: by this time, execution had come back from any exception further back.
 */
struct scan {
	struct cs_placer *placer;
	const struct perf_sample *sample;
	u64 time;
	struct cs_seen *seen;
	u64 entry;
	bool pauses;
	u64 arrived;
	u64 resumed;
};

static bool is_interrupt(const struct etm_run *run)
{
	return run->how == ETM_END_EXCEPTION &&
	       (run->exception == ETM_EXCEPTION_IRQ || run->exception == ETM_EXCEPTION_FIQ);
}

/* With IP 0, the interrupt came after some kernel entry, which may be of any kind. */
static bool could_hold(const struct scan *scan, const struct cs_run *run)
{
	if (run->tid != (pid_t)scan->sample->tid)
		return false;
	if (scan->sample->ip)
		return is_interrupt(&run->etm) && run->etm.end == scan->sample->ip;
	return run->etm.how == ETM_END_EXCEPTION && !run->etm.context.el &&
	       (!scan->entry || run->etm.end == scan->entry);
}

/* A strobe can turn the trace off during a visit to the kernel, and nothing shows when. */
static bool strobed_off(struct cs_cache *cache, const struct cs_run *run)
{
	struct cs_run next = *run;

	if (!cache->rec->strobed && !cs_cache__get(cache, run->stream, run->chunk)->filtered)
		return false;

	while (cs_run__next(&next, cache) && cs_run__adjoins(run, &next)) {
		if (next.etm.start == run->etm.end)
			return false;
		if (!next.etm.context.el)
			break;
	}
	return !run->stream->memory;
}

/* Has the thread been seen to run since the exception that ends @run? */
static bool ran_since(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_seen *seen = scan->seen;

	return seen->time >= run->when.end.from &&
	       (seen->ip != scan->sample->ip || seen->evsel == scan->sample->evsel);
}

/* The trace does not show the end of the exception that ends @run. Did it last until now? */
static enum cs_reason check_pause(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_cpu *cpu = run->stream->cpu;
	struct cs_cache *cache = scan->placer->cache;

	if (cache->rec->pausing) {
		if (cs_timeset__next(&cpu->coverage.pauses, run->when.end.from) < scan->time)
			return CS_REASON_NOT_KEPT;
		/* One of the lost records may be the sample that paused it. */
		if (cs_timeset__overlap(&cpu->coverage.lost_records, run->when.end.from, scan->time))
			return CS_REASON_LOST_TRACE;
	}
	if (!scan->pauses && (!scan->sample->ip || ran_since(scan, run)) && strobed_off(cache, run))
		return CS_REASON_NOT_KEPT;
	return CS_REASON_NONE;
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
		off = cs_timeset__next(&stream->cpu->coverage.starts, off);
	scan->resumed = min(scan->resumed, off);
}

/* Returns false when no earlier run can matter. Only a failure is put in *@result. */
static bool visit(struct scan *scan, const struct cs_run *run, enum cs_reason *result)
{
	struct cs_placer *placer = scan->placer;
	bool user = !run->etm.context.el;

	if (ends_in_gap(run) && run->when.end.from < scan->time) {
		/* The sample's exception may be among those that the gap hides. */
		*result = cs_reason__of_end(run->etm.how);
		placer->nr = 0;
		return false;
	}
	if (scan->resumed < scan->time || run->when.end.to < scan->arrived)
		return false;

	if (run->when.end.from <= scan->time && could_hold(scan, run)) {
		enum cs_reason place = check_pause(scan, run);

		if (place != CS_REASON_NONE) {
			*result = place;
			return false;
		}
		if (placer->nr == CS_MAX_CANDIDATES) {
			*result = CS_REASON_AMBIGUOUS;
			placer->nr = 0;
			return false;
		}
		placer->candidates[placer->nr++] = *run;
	}

	/* A sample with an IP is taken in the last interrupt before its time. */
	if (scan->sample->ip && is_interrupt(&run->etm) && run->when.end.to < scan->time)
		return false;

	if (user || run->etm.start == scan->sample->ip)
		scan->resumed = min(scan->resumed, run->when.start.to);
	return scan->resumed >= scan->time;
}

/* Like the other scans, this adds candidates and returns why there may be none. */
static enum cs_reason scan_stream(struct scan *scan, struct cs_stream *stream)
{
	struct cs_cache *cache = scan->placer->cache;
	size_t nr_chunks = cs_stream__begun(stream, scan->time), chunk = nr_chunks;
	enum cs_reason result = CS_REASON_NOT_FOUND;
	struct cs_run run;

	scan->resumed = CS_TIME_MAX;
	for (bool more = cs_run__last_of(&run, cache, stream, nr_chunks); more;
	     more = cs_run__previous(&run, cache)) {
		if (nr_chunks - run.chunk > MAX_CHUNKS) {
			scan->placer->nr = 0;
			return CS_REASON_AMBIGUOUS;
		}
		while (chunk > run.chunk)
			enter_chunk(scan, stream, --chunk);
		if (!visit(scan, &run, &result))
			break;
	}

	if (result == CS_REASON_NOT_FOUND &&
	    cs_timeset__overlap(&stream->cpu->coverage.lost_trace, scan->time, scan->time))
		result = CS_REASON_LOST_TRACE;
	return result;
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
		.tid = cache->rec->cpu_wide ? -1 : (pid_t)sample->tid,
	};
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
		if (ends_in_gap(run))
			return cs_reason__of_end(run->etm.how);
		if (run->etm.context.el && !(sample->ip && is_interrupt(&run->etm)))
			continue;
		if (!could_hold(scan, run))
			break;
		if (check_pause(scan, run) != CS_REASON_NONE)
			return CS_REASON_NOT_KEPT;
		placer->nr = 1;
		break;
	}
	return CS_REASON_NOT_FOUND;
}

/* Such recordings are meant to hold only some of the trace. */
static bool is_partial(const struct cs_recording *rec)
{
	return rec->pausing || rec->strobed || rec->snapshot;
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
			return CS_REASON_NOT_FOUND;
	}
	cpu = cpu ?: cs_recording__cpu_of(rec, sample->tid, scan->time);

	if ((rec->per_thread && thread) || cpu) {
		void *ring = rec->per_thread && thread ? (void *)thread : cpu;

		scan->seen = cs_hashmap__findnew(&scan->placer->seen, (long)ring,
						 sizeof(*scan->seen)) ?: scan->seen;
	}

	if (sample->aux_sample.size)
		return scan_aux(scan, cpu ?: rec->cpus.at[0]);

	/* A sample with a kernel IP can come between a switch and its record. */
	if (rec->has_switches && slice >= 0 &&
	    (!sample->ip || sample->cpumode != PERF_RECORD_MISC_KERNEL))
		scan->arrived = thread->slices.at[slice].in;
	if (cpu && (sample->cpu != (u32)-1 || rec->has_switches || rec->per_thread))
		return scan_stream(scan, &cpu->stream);

	/* Every CPU has an idle task, and this may be that of one whose trace was off. */
	if (!sample->tid && is_partial(rec))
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

enum cs_reason cs_placer__place(struct cs_placer *placer, const struct perf_sample *sample)
{
	const struct cs_recording *rec = placer->cache->rec;
	struct scan scan = {
		.placer = placer,
		.sample = sample,
		.time = cs_clock__record_time(&rec->clock, sample),
		.seen = &(struct cs_seen){ .time = CS_TIME_MAX },
		.entry = ip_callchain__user_ip(sample->callchain),
		.pauses = sample->evsel->core.attr.aux_pause,
	};
	enum cs_reason result;

	placer->nr = 0;
	result = scan_cpus(&scan);
	if (sample->ip)
		*scan.seen = (struct cs_seen){ scan.time, sample->ip, sample->evsel };
	if (placer->nr)
		return CS_REASON_NONE;

	if ((result == CS_REASON_NOT_FOUND && is_partial(rec)) ||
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
