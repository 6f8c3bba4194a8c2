// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "perf.h"
#include "util/auxtrace.h"
#include "util/cs-etm-engine/recording/schedule.h"
#include "util/etm-decoder/scan.h"
#include "util/intlist.h"
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "filter.h"

void cs_filter__init(struct cs_filter *filter, const struct cs_recording *rec,
		     const struct itrace_synth_opts *opts)
{
	*filter = (struct cs_filter){
		.rec = rec,
		.times = opts->ptime_range,
		.nr_times = opts->range_num,
		.cpus = opts->cpu_bitmap,
		.pids = opts->filter_threads ? symbol_conf.pid_list : NULL,
		.tids = opts->filter_threads ? symbol_conf.tid_list : NULL,
	};
}

static bool cpu_passes(const struct cs_filter *filter, u32 cpu)
{
	return !filter->cpus || cpu >= MAX_NR_CPUS || test_bit(cpu, filter->cpus);
}

/* perf may know a thread's process where the engine does not. */
static bool thread_passes(const struct cs_filter *filter, pid_t pid, pid_t tid)
{
	return (!filter->pids || pid == -1 || intlist__has_entry(filter->pids, pid)) &&
	       (!filter->tids || intlist__has_entry(filter->tids, tid));
}

bool cs_filter__passes(const struct cs_filter *filter, u64 time, u32 cpu, pid_t pid, pid_t tid)
{
	return !perf_time__ranges_skip_sample(filter->times, filter->nr_times, time) &&
	       cpu_passes(filter, cpu) && thread_passes(filter, pid, tid);
}

struct cs_span cs_filter__sample_times(const struct cs_clock *clock, const struct cs_stream *stream,
				       size_t index)
{
	const struct cs_chunk *chunk = &stream->chunks.at[index];
	struct cs_span when = cs_chunk__when(chunk);

	/* Without timestamps on perf's clock, a sample has the time of its AUX record. */
	if (!clock->timed || (clock->kind != CS_CLOCK_PERF && when.to == CS_TIME_MAX))
		return (struct cs_span){ 0, CS_TIME_MAX };
	if (clock->kind != CS_CLOCK_PERF)
		return (struct cs_span){ when.to, when.to };

	for (int step = -1; step <= 1; step++) {
		const struct cs_chunk *near = index + step < stream->chunks.nr ? chunk + step : NULL;
		u64 order = near && !near->wild ? cs_clock__order(clock, near, near->ticks) : 0;

		if (order)
			when = (struct cs_span){ min(when.from, order), max(when.to, order) };
		else if (step < 0 && (!near || !cs_clock__reads(clock, chunk)))
			when.from = 0;
		else if (step > 0 && (!near || !cs_clock__reads(clock, chunk)))
			when.to = CS_TIME_MAX;
	}
	return when;
}

static bool may_be_in_time(const struct cs_filter *filter, const struct cs_stream *stream,
			   size_t index)
{
	struct cs_span when = cs_filter__sample_times(&filter->rec->clock, stream, index);

	for (int i = 0; i < filter->nr_times; i++) {
		if (when.to >= filter->times[i].start &&
		    when.from <= (filter->times[i].end ?: CS_TIME_MAX))
			return true;
	}
	return false;
}

/* Returns false if it is in doubt who ran @context; else *@wanted is the answer. */
static bool judge_owner(const struct cs_filter *filter, const struct cs_stream *stream,
			const struct cs_chunk *chunk, const struct etm_context *context, bool *wanted)
{
	const struct cs_threads *threads = &filter->rec->threads;
	pid_t tid = cs_schedule__tid(filter->rec, stream->cpu, chunk, context, cs_chunk__when(chunk),
				     /*any_sibling=*/false);

	*wanted = tid == -1 ||
		  thread_passes(filter, cs_threads__pid(threads, tid, chunk->floor), tid) ||
		  thread_passes(filter, cs_threads__pid(threads, tid, chunk->ceiling), tid);
	return tid != -1;
}

/* The switch records answer for most chunks, and the context IDs for the rest. */
static bool may_have_thread(const struct cs_filter *filter, struct cs_cache *cache,
			    const struct cs_stream *stream, const struct cs_chunk *chunk)
{
	const struct cs_recording *rec = filter->rec;
	struct etm_context anyone = { .el = !!(rec->scope & CS_SCOPE_KERNEL) };
	struct etm_chunk trace = {};
	bool wanted, named = false;
	struct etm_scan scan;
	struct etm_sign sign;

	/* Where times are only estimates, one that is too late also delays those after it. */
	if (rec->clock.kind == CS_CLOCK_PERF && !cs_clock__reads(&rec->clock, chunk))
		return true;
	if (judge_owner(filter, stream, chunk, &anyone, &wanted))
		return wanted;

	cache->err = cache->err ?: cs_stream__fetch(stream, chunk, rec, &cache->reader, &trace);
	if (cache->err)
		return true;

	etm_scan__init(&scan, trace.unit, trace.bytes, trace.size + trace.next_size);
	while (etm_scan__next(&scan, &sign)) {
		if (sign.type != ETM_SIGN_CONTEXT)
			continue;
		judge_owner(filter, stream, chunk, &sign.context, &wanted);
		if (wanted)
			return true;
		named = true;
	}
	return scan.damaged || !named;
}

bool cs_filter__wants(const struct cs_filter *filter, struct cs_cache *cache,
		      const struct cs_stream *stream, size_t index)
{
	return cpu_passes(filter, stream->cpu->nr) &&
	       (!filter->nr_times || may_be_in_time(filter, stream, index)) &&
	       ((!filter->pids && !filter->tids) ||
		may_have_thread(filter, cache, stream, &stream->chunks.at[index]));
}
