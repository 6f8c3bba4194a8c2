// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/evsel.h"
#include "util/sample-location.h"
#include "util/sample.h"
#include "index.h"
#include "place.h"
#include "slices.h"

/* Between an exception and its sample there is far less trace than this many periods. */
#define MAX_PERIODS	256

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
static bool strobed_off(struct cs_paths *paths, const struct cs_run *run)
{
	struct cs_run next = *run;

	if (!paths->rec->strobed && !cs_paths__get(paths, run->stream, run->period)->filtered)
		return false;

	while (cs_run__next(&next, paths) && cs_run__adjoins(run, &next)) {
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

	return seen->time >= run->end.from &&
	       (seen->ip != scan->sample->ip || seen->evsel == scan->sample->evsel);
}

/* The trace does not show the end of the exception that ends @run. Did it last until now? */
static enum cs_place check_pause(const struct scan *scan, const struct cs_run *run)
{
	const struct cs_cpu *cpu = run->stream->cpu;
	struct cs_paths *paths = scan->placer->paths;

	if (paths->rec->pausing) {
		if (cs_spans__next(&cpu->pauses, run->end.from) < scan->time)
			return CS_PLACE_OFF;
		/* One of the lost records may be the sample that paused it. */
		if (cs_spans__overlap(&cpu->lost_records, run->end.from, scan->time))
			return CS_PLACE_LOST;
	}
	if (!scan->pauses && (!scan->sample->ip || ran_since(scan, run)) && strobed_off(paths, run))
		return CS_PLACE_OFF;
	return CS_PLACE_FOUND;
}

/* User code that stops with no exception has been filtered out. */
static bool ends_in_gap(const struct cs_run *run)
{
	return etm_end__is_gap(run->etm.how) ||
	       (run->etm.how == ETM_END_OFF && !run->etm.context.el);
}

static enum cs_place place_in_gap(enum etm_end how)
{
	switch (cs_link__broken_by(how)) {
	case CS_LINK_LOST:
		return CS_PLACE_LOST;
	case CS_LINK_DAMAGED:
		return CS_PLACE_DAMAGED;
	default:
		return CS_PLACE_OFF;
	}
}

/*
 * The unit is off when its AUX record is written, and the sample came before that.
 * The one that paused the trace follows the record, but not the unit's next start.
 */
static void enter_period(struct scan *scan, const struct cs_stream *stream, size_t index)
{
	const struct cs_period *period = &stream->periods.at[index];
	u64 off = period->ceiling;

	if (index + 1 < stream->periods.nr && period[1].segment == period->segment)
		return;
	if (scan->pauses)
		off = cs_spans__next(&stream->cpu->starts, off);
	scan->resumed = min(scan->resumed, off);
}

/* Returns false when no earlier run can matter. Only a failure is put in *@result. */
static bool visit(struct scan *scan, const struct cs_run *run, enum cs_place *result)
{
	struct cs_placer *placer = scan->placer;
	bool user = !run->etm.context.el;

	if (ends_in_gap(run) && run->end.from < scan->time) {
		/* The sample's exception may be among those that the gap hides. */
		*result = place_in_gap(run->etm.how);
		placer->nr = 0;
		return false;
	}
	if (scan->resumed < scan->time || run->end.to < scan->arrived)
		return false;

	if (run->end.from <= scan->time && could_hold(scan, run)) {
		enum cs_place place = check_pause(scan, run);

		if (place != CS_PLACE_FOUND) {
			*result = place;
			return false;
		}
		if (placer->nr == CS_MAX_CANDIDATES) {
			*result = CS_PLACE_AMBIGUOUS;
			placer->nr = 0;
			return false;
		}
		placer->candidates[placer->nr++] = *run;
	}

	/* A sample with an IP is taken in the last interrupt before its time. */
	if (scan->sample->ip && is_interrupt(&run->etm) && run->end.to < scan->time)
		return false;

	if (user || run->etm.start == scan->sample->ip)
		scan->resumed = min(scan->resumed, run->start.to);
	return scan->resumed >= scan->time;
}

/* Like the other scans, this adds candidates and returns why there may be none. */
static enum cs_place scan_stream(struct scan *scan, struct cs_stream *stream)
{
	struct cs_paths *paths = scan->placer->paths;
	size_t nr_periods = cs_stream__begun(stream, paths->rec, scan->time), period = nr_periods;
	enum cs_place result = CS_PLACE_NOT_FOUND;
	struct cs_run run;

	scan->resumed = CS_TIME_MAX;
	for (bool more = cs_run__last_of(&run, paths, stream, nr_periods); more;
	     more = cs_run__previous(&run, paths)) {
		if (nr_periods - run.period > MAX_PERIODS) {
			scan->placer->nr = 0;
			return CS_PLACE_AMBIGUOUS;
		}
		while (period > run.period)
			enter_period(scan, stream, --period);
		if (!visit(scan, &run, &result))
			break;
	}

	if (result == CS_PLACE_NOT_FOUND &&
	    cs_spans__overlap(&stream->cpu->lost_trace, scan->time, scan->time))
		result = CS_PLACE_LOST;
	return result;
}

/* Whether the period holds an interrupt at @ip, other than as the last thing in the stream. */
static bool may_hold_earlier_sample(const struct cs_stream *aux, const struct cs_period *period,
				    u64 ip)
{
	bool last = period == etm_array__last(&aux->periods), found = false;
	enum etm_packet_type type;
	struct etm_parser parser;
	struct etm_packet packet;

	etm_parser__init(&parser, &aux->cpu->unit, aux->memory + period->pos, period->size);
	while ((type = etm_parser__next(&parser, &packet)) > ETM_PACKET_BAD) {
		if (type != ETM_PACKET_EXCEPTION)
			continue;
		if (found)
			return true;
		found = parser.address[0] == ip;
	}
	return type == ETM_PACKET_BAD || (found && !last);
}

/* With no timestamps, all that dates the trace is that some of it follows the sample before. */
static void date_aux(struct cs_stream *aux, const struct cs_seen *seen)
{
	for (size_t i = aux->periods.nr; i--;) {
		struct cs_period *period = &aux->periods.at[i];

		if (may_hold_earlier_sample(aux, period, seen->ip))
			break;
		period->floor = min(seen->time, period->ceiling);
	}
}

/* The trace in a sample stops in the sample's own exception, so no time is needed. */
static enum cs_place scan_aux(struct scan *scan, struct cs_cpu *cpu)
{
	const struct perf_sample *sample = scan->sample;
	struct cs_placer *placer = scan->placer;
	struct cs_paths *paths = placer->paths;
	struct cs_segment segment = {
		.size = sample->aux_sample.size,
		.before = scan->time ?: CS_TIME_MAX,
		.cpu = -1,
		.tid = paths->rec->cpu_wide ? -1 : (pid_t)sample->tid,
	};
	struct cs_run *run = &placer->candidates[0];
	bool more;

	cs_paths__forget(paths, &placer->aux);
	placer->aux.cpu = cpu;
	paths->err = paths->err ?:
		     cs_index__sample(paths->rec, &placer->aux, sample->aux_sample.data, &segment);
	if (paths->rec->clock != CS_CLOCK_PERF && scan->seen->ip)
		date_aux(&placer->aux, scan->seen);

	more = !paths->err && cs_run__last_of(run, paths, &placer->aux, placer->aux.periods.nr);
	for (; more; more = cs_run__previous(run, paths)) {
		if (ends_in_gap(run))
			return place_in_gap(run->etm.how);
		if (run->etm.context.el && !(sample->ip && is_interrupt(&run->etm)))
			continue;
		if (!could_hold(scan, run))
			break;
		if (check_pause(scan, run) != CS_PLACE_FOUND)
			return CS_PLACE_OFF;
		placer->nr = 1;
		break;
	}
	return CS_PLACE_NOT_FOUND;
}

/* Such recordings are meant to hold only some of the trace. */
static bool is_partial(const struct cs_recording *rec)
{
	return rec->pausing || rec->strobed || rec->snapshot;
}

static enum cs_place scan_cpus(struct scan *scan)
{
	const struct perf_sample *sample = scan->sample;
	struct cs_recording *rec = scan->placer->paths->rec;
	struct cs_thread *thread = cs_threads__find(&rec->threads, sample->tid);
	struct cs_cpu *cpu = thread ? thread->own_cpu : NULL;
	enum cs_place result = CS_PLACE_NOT_FOUND;
	ssize_t slice = cs_slices__at(thread, scan->time);

	if (!cpu && sample->cpu != (u32)-1) {
		cpu = cs_recording__cpu(rec, sample->cpu);
		if (!cpu)
			return CS_PLACE_NOT_FOUND;
	}
	cpu = cpu ?: cs_recording__cpu_of(rec, sample->tid, scan->time);

	if (rec->per_thread && thread)
		scan->seen = &thread->seen;
	else if (cpu)
		scan->seen = &cpu->seen;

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
		return CS_PLACE_OFF;

	/* Only the trace says where the thread was, so it may have been in any CPU's gap. */
	for (size_t i = 0; i < rec->cpus.nr && result == CS_PLACE_NOT_FOUND; i++) {
		size_t nr = scan->placer->nr;

		result = scan_stream(scan, &rec->cpus.at[i]->stream);
		if (cpu && cpu != rec->cpus.at[i])
			scan->placer->nr = nr;
	}
	if (result != CS_PLACE_NOT_FOUND)
		scan->placer->nr = 0;
	return result;
}

enum cs_place cs_placer__place(struct cs_placer *placer, const struct perf_sample *sample)
{
	const struct cs_recording *rec = placer->paths->rec;
	struct scan scan = {
		.placer = placer,
		.sample = sample,
		.time = cs_recording__time(rec, sample),
		.seen = &(struct cs_seen){ .time = CS_TIME_MAX },
		.entry = ip_callchain__user_ip(sample->callchain),
		.pauses = sample->evsel->core.attr.aux_pause,
	};
	enum cs_place result;

	placer->nr = 0;
	result = scan_cpus(&scan);
	if (sample->ip)
		*scan.seen = (struct cs_seen){ scan.time, sample->ip, sample->evsel };
	if (placer->nr)
		return CS_PLACE_FOUND;

	if ((result == CS_PLACE_NOT_FOUND && is_partial(rec)) ||
	    (result == CS_PLACE_LOST && rec->snapshot))
		return CS_PLACE_OFF;
	return result;
}

void cs_placer__exit(struct cs_placer *placer)
{
	cs_paths__forget(placer->paths, &placer->aux);
	etm_array__free(&placer->aux.periods);
}
