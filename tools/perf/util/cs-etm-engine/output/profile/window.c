// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/output/filter.h"
#include "util/cs-etm-engine/recording/schedule.h"
#include "util/time-utils.h"
#include "window.h"

void cs_time_window__init(struct cs_time_window *window, struct cs_cache *cache)
{
	window->cache = cache;
	cs_hashmap__init(&window->open);
}

void cs_time_window__exit(struct cs_time_window *window)
{
	if (window->cache)
		cs_hashmap__exit(&window->open);
	etm_array__free(&window->later);
}

static enum cs_share share_of(const struct cs_time_window *window, struct cs_span when)
{
	enum cs_share share = CS_SHARE_NONE;

	for (int i = 0; i < window->nr_times; i++) {
		u64 start = window->times[i].start, end = window->times[i].end ?: CS_TIME_MAX;

		if (when.from >= start && when.to <= end)
			return CS_SHARE_ALL;
		if (when.to >= start && when.from <= end)
			share = CS_SHARE_SOME;
	}
	return share;
}

enum cs_share cs_time_window__share(const struct cs_time_window *window,
				    const struct cs_stream *stream, size_t chunk)
{
	if (!window->nr_times)
		return CS_SHARE_ALL;
	if (stream->memory)
		return CS_SHARE_SOME;
	return share_of(window, cs_filter__sample_times(&window->cache->rec->clock, stream, chunk));
}

bool cs_time_window__holds(const struct cs_time_window *window, const struct cs_run *run, u32 insn)
{
	enum cs_share share = cs_time_window__share(window, run->stream, run->chunk);
	u32 stamp = run->etm.first_stamp;
	const struct cs_path *path;

	if (share != CS_SHARE_SOME)
		return share == CS_SHARE_ALL;

	path = cs_cache__get(window->cache, run->stream, run->chunk);
	return path->chunk &&
	       !perf_time__ranges_skip_sample(window->times, window->nr_times,
					      cs_dates__estimate(&path->dates, &run->etm, insn, &stamp));
}

/* A range of the kernel's can stay open for any time, and only the whole stream shows it. */
static bool seeks(const struct cs_time_window *window)
{
	return window->nr_times && !(window->cache->rec->scope & CS_SCOPE_KERNEL);
}

bool cs_time_window__is_near(const struct cs_time_window *window, const struct cs_stream *stream,
			     size_t chunk)
{
	return !seeks(window) || cs_time_window__share(window, stream, chunk) ||
	       (chunk && cs_time_window__share(window, stream, chunk - 1));
}

static bool is_later(const struct cs_run *run, const struct cs_run *than)
{
	if (run->stream != than->stream)
		return run->when.start.from > than->when.end.to;
	return run->chunk > than->chunk || (run->chunk == than->chunk && run->index > than->index);
}

/* Note where in @slice the thread of @open may go on. It is sure to have by *@bound. */
static int search_slice(struct cs_time_window *window, const struct cs_run *open,
			const struct cs_slice *slice, u64 *bound)
{
	struct cs_stream *stream = &slice->cpu->stream;
	size_t chunk = cs_stream__begun(stream, max(slice->in, open->when.end.from));
	struct cs_run run;

	for (chunk -= min_t(size_t, chunk, 2);
	     chunk < stream->chunks.nr && stream->chunks.at[chunk].floor <= min(slice->out, *bound);
	     chunk++) {
		if (!cs_time_window__is_near(window, stream, chunk) &&
		    etm_array__add(&window->later, (struct cs_chunk_place){ stream, chunk }))
			return -ENOMEM;

		for (size_t i = 0; cs_run__load(&run, window->cache, stream, chunk, i); i++) {
			if (run.tid == open->tid && run.etm.end_insn > run.etm.first_insn &&
			    is_later(&run, open))
				*bound = min(*bound, run.when.start.to);
		}
	}
	return 0;
}

/* With no slices, a thread is not followed from one stream to another. */
static int search(struct cs_time_window *window, const struct cs_run *open)
{
	const struct cs_thread *thread = cs_threads__find(&window->cache->rec->threads, open->tid);
	struct cs_slice whole = { .out = CS_TIME_MAX, .cpu = open->stream->cpu };
	u64 bound = CS_TIME_MAX;
	int err = 0;

	if (!thread || !thread->slices.nr)
		return search_slice(window, open, &whole, &bound);

	for (size_t at = max_t(ssize_t, cs_schedule__at(thread, open->when.end.from), 0);
	     !err && at < thread->slices.nr && thread->slices.at[at].in <= bound; at++) {
		if (thread->slices.at[at].cpu)
			err = search_slice(window, open, &thread->slices.at[at], &bound);
	}
	return err;
}

int cs_time_window__leave_open(struct cs_time_window *window, const struct cs_run *run)
{
	struct cs_run *last, earlier;

	/* A run of no known thread can only flow on, into the next chunk. */
	if (!seeks(window) || run->stream->memory || run->tid == -1)
		return 0;

	last = cs_hashmap__findnew(&window->open, run->tid, sizeof(*last));
	if (!last)
		return -ENOMEM;

	earlier = *run;
	if (!last->stream || is_later(run, last)) {
		earlier = *last;
		*last = *run;
	}

	/* All that lies between two runs in one interval is near. */
	if (!earlier.stream ||
	    (is_later(last, &earlier) &&
	     share_of(window, (struct cs_span){ earlier.when.end.from, last->when.start.to }) ==
	     CS_SHARE_ALL))
		return 0;
	return search(window, &earlier);
}

static int compare_places(const void *left, const void *right)
{
	const struct cs_chunk_place *a = left, *b = right;

	return etm_compare(a->stream->cpu->index, b->stream->cpu->index) ?:
	       etm_compare(a->chunk, b->chunk);
}

int cs_time_window__close(struct cs_time_window *window)
{
	struct hashmap_entry *entry;
	size_t bucket, nr = 0;

	hashmap__for_each_entry(&window->open, entry, bucket) {
		if (search(window, entry->pvalue))
			return -ENOMEM;
	}

	etm_array__sort(&window->later, compare_places);
	etm_array__for_each(&window->later, place) {
		if (!nr || compare_places(place, &window->later.at[nr - 1]))
			window->later.at[nr++] = *place;
	}
	window->later.nr = nr;
	return 0;
}
