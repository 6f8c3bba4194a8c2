// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/machine.h"
#include "util/session.h"
#include "code.h"
#include "recording.h"
#include "slices.h"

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

static bool is_visit(const struct cs_code_finder *finder, enum etm_packet_type type,
		     const struct etm_packet *packet)
{
	struct etm_parser rest = finder->interval.parser;
	struct etm_packet next;

	if (type != ETM_PACKET_EXCEPTION)
		return type == ETM_PACKET_TRACE_ON || type == ETM_PACKET_CONTEXT ||
		       (type == ETM_PACKET_ADDRESS && packet->new_context);

	/* The interrupt that ends an AUX sample is the sample's own, and changed nothing. */
	return !finder->ends_in_sample || packet->exception != ETM_EXCEPTION_IRQ ||
	       etm_parser__next(&rest, &next) != ETM_PACKET_END;
}

static void next_interval(struct cs_code_finder *finder)
{
	typeof(finder->interval) *interval = &finder->interval;
	struct cs_recording *rec = finder->code->rec;
	struct etm_parser *parser = &interval->parser;

	interval->from = interval->to;
	interval->when.from = interval->when.to;
	interval->first_visit = 0;
	interval->last_visit = 0;

	for (;;) {
		size_t pos = parser->pos - finder->trace->bytes;
		struct etm_packet packet;
		enum etm_packet_type type = etm_parser__next(parser, &packet);
		u64 time;

		if (type <= ETM_PACKET_BAD) {
			interval->to = SIZE_MAX;
			interval->when.to = finder->period->ceiling;
			return;
		}
		if (is_visit(finder, type, &packet)) {
			interval->first_visit = interval->first_visit ?: pos;
			interval->last_visit = pos;
		}
		if (type != ETM_PACKET_TIMESTAMP || rec->clock != CS_CLOCK_PERF)
			continue;

		time = cs_recording__convert(rec, parser->timestamp);
		if (time >= interval->when.from && time <= finder->period->ceiling) {
			interval->to = pos;
			interval->when.to = time;
			return;
		}
	}
}

static void seek_interval(struct cs_code_finder *finder, size_t pos)
{
	typeof(finder->interval) *interval = &finder->interval;
	const struct etm_period *trace = finder->trace;

	if (!interval->to || pos < interval->from) {
		etm_parser__init(&interval->parser, trace->unit, trace->bytes,
				 trace->size + trace->next_size);
		interval->to = 0;
		interval->when.to = finder->period->floor;
	}
	while (pos >= interval->to)
		next_interval(finder);
}

/*
 * The process's code changed during the period, so date @pos as closely as can be.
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
	if (when.to != finder->period->ceiling)
		when.to += rec->tick;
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
	    cs_slices__around(thread, finder->cpu, when, &first, &last))
		when.from = clamp(thread->slices.at[first].in, when.from, when.to);
	return when;
}

bool cs_code_finder__find(void *data, const struct etm_context *context, u64 address, size_t pos,
			  struct etm_region *region)
{
	struct cs_code_finder *finder = data;
	const struct cs_period *period = finder->period;
	const struct cs_recording *rec = finder->code->rec;
	struct cs_span when = { period->floor, period->ceiling };
	pid_t tid = cs_recording__tid(rec, context, period->tid);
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
