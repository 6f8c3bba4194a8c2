// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/cs-etm-engine/recording/schedule.h"
#include "util/machine.h"
#include "util/session.h"
#include "lookup.h"

void cs_code__init(struct cs_code *code, struct cs_recording *rec)
{
	code->rec = rec;
	cs_images__init(&code->images);
}

void cs_code__exit(struct cs_code *code)
{
	cs_images__exit(&code->images);
}

static void warn_no_mapping(struct cs_code *code, pid_t tid, u64 address, bool ambiguous)
{
	bool *warned = ambiguous ? &code->warned_ambiguous : &code->warned_unmapped;

	if (*warned)
		return;
	*warned = true;

	if (ambiguous)
		pr_warning(CS_PREFIX "The code at %#" PRIx64 " in thread %d was replaced, and the trace has too few timestamps to tell which ran. Those branches are left out.\n"
			   "  Record with cs_etm/timestamp=1/.\n", address, tid);
	else
		pr_warning(CS_PREFIX "No record says what thread %d had mapped at %#" PRIx64 ". Branches there are left out.\n",
			   tid, address);
}

bool cs_code__find(struct cs_code *code, const struct etm_context *context, pid_t tid,
		   u64 address, struct cs_span when, struct etm_region *region, bool silent)
{
	struct machines *machines = &code->rec->session->machines;
	const struct cs_process *process;
	struct cs_view view = {};

	region->expires = SIZE_MAX;
	if (context->el) {
		return code->need_kernel &&
		       cs_images__kernel(&code->images,
					 cs_recording__is_guest(code->rec, context) ?
					 machines__find_guest(machines, DEFAULT_GUEST_KERNEL_ID) :
					 &machines->host, address, context->aarch64, region);
	}

	process = cs_threads__process(&code->rec->threads, tid, when.to);
	if (process)
		view = cs_process__view(process, address, when);
	if (!view.mapping) {
		if (!silent)
			warn_no_mapping(code, tid, address, view.ambiguous);
		return false;
	}
	return cs_images__user(&code->images, &machines->host, &view, address, context->aarch64,
			       region);
}

static bool is_visit(const struct cs_code_finder *finder, const struct etm_sign *sign)
{
	if (sign->type != ETM_SIGN_EXCEPTION)
		return sign->type == ETM_SIGN_TRACE_ON || sign->type == ETM_SIGN_CONTEXT;

	/* The interrupt that ends an AUX sample is the sample's own, and changed nothing. */
	return !finder->ends_in_sample || sign->exception != ETM_EXCEPTION_IRQ ||
	       !etm_scan__at_end(&finder->interval.scan);
}

static void next_interval(struct cs_code_finder *finder)
{
	typeof(finder->interval) *interval = &finder->interval;
	const struct cs_clock *clock = &finder->code->rec->clock;
	struct etm_sign sign;

	interval->from = interval->to;
	interval->when.from = interval->end;
	interval->first_visit = 0;
	interval->last_visit = 0;

	while (etm_scan__next(&interval->scan, &sign)) {
		struct cs_span time;

		if (is_visit(finder, &sign)) {
			interval->first_visit = interval->first_visit ?: sign.pos;
			interval->last_visit = sign.pos;
		}
		if (sign.type != ETM_SIGN_TIMESTAMP || !cs_clock__is_perfs(clock))
			continue;

		time = cs_clock__convert(clock, sign.ticks);
		if (time.from >= interval->when.from && time.from <= finder->chunk->ceiling) {
			interval->to = sign.pos;
			interval->end = time.from;
			interval->when.to = time.to;
			return;
		}
	}
	interval->to = SIZE_MAX;
	interval->when.to = finder->chunk->ceiling;
}

static void seek_interval(struct cs_code_finder *finder, size_t pos)
{
	typeof(finder->interval) *interval = &finder->interval;
	const struct etm_chunk *trace = finder->trace;

	if (!interval->to || pos < interval->from) {
		etm_scan__init(&interval->scan, trace->unit, trace->bytes,
			       trace->size + trace->next_size);
		interval->to = 0;
		interval->end = finder->chunk->floor;
	}
	while (pos >= interval->to)
		next_interval(finder);
}

/*
 * The process's code changed during the chunk, so date @pos as closely as can be.
 * A thread changes mappings only while it is in the kernel. If it has not been
 * there since a timestamp, its own change is still to come; if it does not go
 * there before the next, the change is done.
 */
static struct cs_span date_closely(struct cs_code_finder *finder, const struct cs_process *process,
				   pid_t tid, size_t pos, size_t *expires)
{
	typeof(finder->interval) *interval = &finder->interval;
	const struct cs_recording *rec = finder->code->rec;
	const struct cs_change *changes;
	const struct cs_thread *thread;
	size_t nr, first, last;
	struct cs_span when;

	seek_interval(finder, pos);
	when = interval->when;
	nr = cs_process__changes(process, when, &changes);

	if (pos <= interval->first_visit || !interval->first_visit) {
		*expires = interval->first_visit ? interval->first_visit + 1 : interval->to;
		if (nr && changes[0].tid == tid)
			when.to = changes[0].time - 1;
	} else if (pos > interval->last_visit) {
		*expires = interval->to;
		if (nr && changes[nr - 1].tid == tid)
			when.from = changes[nr - 1].time;
	} else {
		*expires = interval->last_visit + 1;
	}

	/* The unit may have been idle since the timestamp, and the thread not yet there. */
	thread = cs_threads__find(&rec->threads, tid);
	if (rec->has_switches && thread &&
	    cs_schedule__around(thread, finder->cpu, when, &first, &last))
		when.from = clamp(thread->slices.at[first].in, when.from, when.to);
	return when;
}

bool cs_code_finder__find(void *data, const struct etm_context *context, u64 address, size_t pos,
			  struct etm_region *region)
{
	struct cs_code_finder *finder = data;
	const struct cs_chunk *chunk = finder->chunk;
	const struct cs_recording *rec = finder->code->rec;
	struct cs_span when = cs_chunk__when(chunk);
	pid_t tid = cs_recording__tid(rec, context, chunk->tid);
	const struct cs_process *process = cs_threads__process(&rec->threads, tid, when.to);
	const struct cs_change *changes;
	size_t expires = SIZE_MAX;

	if (!context->el && process && cs_process__changes(process, when, &changes))
		when = date_closely(finder, process, tid, pos, &expires);
	if (!cs_code__find(finder->code, context, tid, address, when, region, /*silent=*/false))
		return false;
	region->expires = expires;
	return true;
}
