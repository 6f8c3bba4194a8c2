// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "clock.h"
#include "params.h"
#include "stream.h"

/* The trace's clock and perf's agree to well within this many nanoseconds. */
#define SLACK	1000000

static const char *why_foreign(const struct cs_clock *clock, const struct cs_engine_params *params,
			       bool other_clock)
{
	if (!clock->timed)
		return "the records have no times. Record with -T.";
	if (other_clock)
		return "the samples are on another clock than the trace. Record without -k.";
	if (!params->virtual_timestamps || !clock->conversion.time_mult ||
	    clock->conversion.time_shift >= 64)
		return "the trace has no virtual timestamps, so its clock may not be the kernel's.\n"
		       "  If they are the same on the traced system, add T to --itrace.";
	return NULL;
}

void cs_clock__init(struct cs_clock *clock, const struct cs_engine_params *params)
{
	bool other_clock = false;
	struct evsel *evsel;

	*clock = (struct cs_clock){ .conversion = *params->conversion };
	if (!clock->conversion.time_mult && params->opts->use_timestamp)
		clock->conversion = (struct perf_tsc_conversion){ .time_mult = 1 };

	evlist__for_each_entry(params->session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		other_clock |= attr->use_clockid;
		if (attr->type == params->pmu_type)
			clock->timed = attr->sample_id_all && (attr->sample_type & PERF_SAMPLE_TIME);
	}

	if (params->timeless) {
		clock->kind = CS_CLOCK_NONE;
		clock->why_not = params->opts->timeless_decoding ?
			"Z says to ignore the trace's timestamps. Leave out Z." :
			"the trace has no timestamps. Record with -T and cs_etm/timestamp=1/.";
		return;
	}

	clock->why_not = why_foreign(clock, params, other_clock);
	clock->kind = clock->why_not ? CS_CLOCK_FOREIGN : CS_CLOCK_PERF;
	if (cs_clock__is_perfs(clock))
		clock->error = (u64)(clock->conversion.time_mult - 1) >> clock->conversion.time_shift;
}

u64 cs_clock__record_time(const struct cs_clock *clock, const struct perf_sample *sample)
{
	if (!clock->timed)
		return sample->file_offset;
	return sample->time == (u64)-1 ? 0 : sample->time;
}

struct cs_span cs_clock__convert(const struct cs_clock *clock, u64 ticks)
{
	struct perf_tsc_conversion conversion = clock->conversion;
	u64 time = ticks ? tsc_to_perf_time(ticks, &conversion) : 0;

	assert(cs_clock__is_perfs(clock));
	return (struct cs_span){ time, time + clock->error };
}

struct cs_span cs_clock__date(const struct cs_clock *clock, const struct cs_chunk *chunk,
			      u64 ticks)
{
	return ticks ? cs_clock__convert(clock, ticks) : cs_chunk__when(chunk);
}

u64 cs_clock__order(const struct cs_clock *clock, u64 ticks)
{
	if (cs_clock__is_perfs(clock))
		return cs_clock__convert(clock, ticks).from;
	return clock->kind == CS_CLOCK_NONE ? 0 : ticks;
}

static bool far_before(u64 a, u64 b)
{
	return a < b && b - a > SLACK;
}

bool cs_clock__rules_out(const struct cs_clock *clock, u64 ticks, struct cs_span when)
{
	u64 time = cs_clock__order(clock, ticks);

	return cs_clock__is_perfs(clock) &&
	       (far_before(time, when.from) || far_before(when.to, time));
}
