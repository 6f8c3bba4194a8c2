// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "util/etm-decoder/sync.h"
#include "paths.h"
#include "recording.h"

/* A walk through a stream uses its current period, and looks one ahead and one back. */
#define PATHS_PER_CPU	3
#define SPARE_PATHS	16
#define MAX_BYTES	SZ_128M

void cs_paths__init(struct cs_paths *paths, struct cs_recording *rec)
{
	paths->rec = rec;
	cs_code__init(&paths->code, rec);
	INIT_LIST_HEAD(&paths->recent);
}

static size_t path_bytes(const struct etm_path *path)
{
	return path->runs.room * sizeof(*path->runs.at) +
	       path->branches.room * sizeof(*path->branches.at) +
	       path->stamps.room * sizeof(*path->stamps.at);
}

static void release(struct cs_path *path)
{
	if (path->period)
		path->period->path = NULL;
	path->period = NULL;
}

static struct cs_path *oldest(struct cs_paths *paths)
{
	return list_last_entry(&paths->recent, struct cs_path, node);
}

static void drop_oldest(struct cs_paths *paths)
{
	struct cs_path *path = oldest(paths);

	release(path);
	list_del(&path->node);
	paths->nr--;
	paths->bytes -= path_bytes(&path->path);
	etm_path__exit(&path->path);
	free(path);
}

void cs_paths__exit(struct cs_paths *paths)
{
	while (paths->nr)
		drop_oldest(paths);
	cs_reader__exit(&paths->reader);
	etm_decoder__exit(&paths->decoder);
	cs_code__exit(&paths->code);
}

void cs_paths__forget(struct cs_paths *paths, struct cs_stream *stream)
{
	etm_array__for_each(&stream->periods, period) {
		if (period->path) {
			list_move_tail(&period->path->node, &paths->recent);
			release(period->path);
		}
	}
}

static struct cs_path *spare_path(struct cs_paths *paths)
{
	struct cs_path *path;

	while (paths->bytes > MAX_BYTES && paths->nr > PATHS_PER_CPU)
		drop_oldest(paths);

	if (paths->nr >= SPARE_PATHS + PATHS_PER_CPU * paths->rec->cpus.nr ||
	    (paths->nr && !oldest(paths)->period)) {
		release(oldest(paths));
		return oldest(paths);
	}

	path = zalloc(sizeof(*path));
	if (path) {
		list_add_tail(&path->node, &paths->recent);
		paths->nr++;
	}
	return path;
}

/* A wild timestamp also spoils those that are compressed against it. */
static void convert_stamps(struct cs_recording *rec, const struct cs_period *period,
			   struct etm_path *path)
{
	bool sound = rec->clock != CS_CLOCK_NONE;
	u64 latest = 0;

	for (size_t i = 0; sound && i < path->stamps.nr; i++) {
		u64 time = cs_recording__convert(rec, path->stamps.at[i].time);

		sound = time && time >= latest;
		path->stamps.at[i].time = latest = time;
	}
	if (sound && latest && rec->clock == CS_CLOCK_PERF)
		sound = !cs_time__far_before(path->stamps.at[0].time, period->floor) &&
			!cs_time__far_before(period->ceiling, latest);
	if (!sound)
		path->stamps.nr = 0;
}

static int decode(struct cs_paths *paths, struct cs_stream *stream, struct cs_period *period,
		  struct cs_path *path)
{
	struct cs_code_finder finder = {
		.code = &paths->code,
		.cpu = stream->cpu,
		.period = period,
		.ends_in_sample = stream->memory && !period->joined,
	};
	struct etm_period trace = {
		.unit = &stream->cpu->unit,
		.size = period->size,
		.next_size = period->joined ? min_t(size_t, period[1].size, ETM_HEAD_LOOKAHEAD) : 0,
		.gap_before = period->gap_before,
		.gap_after = period->gap_after,
		.find_code = cs_code_finder__find,
		.data = &finder,
	};
	int err;

	finder.trace = &trace;
	paths->bytes -= path_bytes(&path->path);
	err = cs_stream__read(stream, period, trace.size + trace.next_size, paths->rec,
			      &paths->reader, &trace.bytes) ?:
	      etm_decoder__decode(&paths->decoder, &trace, &path->path) ?:
	      paths->code.images.err;
	paths->bytes += path_bytes(&path->path);
	if (err)
		return err;

	convert_stamps(paths->rec, period, &path->path);
	path->filtered = false;
	etm_array__for_each(&path->path.runs, run)
		path->filtered |= run->how == ETM_END_FILTERED;
	path->period = period;
	period->path = path;
	return 0;
}

const struct cs_path *cs_paths__get(struct cs_paths *paths, struct cs_stream *stream,
				    size_t index)
{
	static const struct cs_path nothing;
	struct cs_period *period = &stream->periods.at[index];

	if (!period->path && !paths->err) {
		struct cs_path *path = spare_path(paths);

		paths->err = path ? decode(paths, stream, period, path) : -ENOMEM;
	}
	if (!period->path)
		return &nothing;

	list_move(&period->path->node, &paths->recent);
	return period->path;
}
