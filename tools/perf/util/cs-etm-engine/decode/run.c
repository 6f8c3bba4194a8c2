// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/schedule.h"
#include "run.h"

void cs_run__init(struct cs_run *run, const struct cs_recording *rec, struct cs_stream *stream,
		  const struct cs_dates *dates, size_t index)
{
	run->stream = stream;
	run->chunk = dates->chunk - stream->chunks.at;
	run->index = index;
	run->etm = dates->runs[index];
	run->when = cs_dates__run(dates, index);
	run->tid = cs_schedule__run_tid(rec, stream->cpu, dates->chunk, &run->etm.context,
					&run->when);
}

bool cs_run__load(struct cs_run *run, struct cs_cache *cache, struct cs_stream *stream,
		  size_t chunk_index, size_t index)
{
	const struct cs_path *path = cs_cache__get(cache, stream, chunk_index);

	if (index >= path->path.runs.nr)
		return false;

	cs_run__init(run, cache->rec, stream, &path->dates, index);
	return true;
}

bool cs_run__last_of(struct cs_run *run, struct cs_cache *cache, struct cs_stream *stream,
		     size_t nr)
{
	while (nr-- && !cache->err) {
		size_t nr_runs = cs_cache__get(cache, stream, nr)->path.runs.nr;

		if (nr_runs)
			return cs_run__load(run, cache, stream, nr, nr_runs - 1);
	}
	return false;
}

bool cs_run__just_after(struct cs_run *run, struct cs_cache *cache, struct cs_stream *stream,
			size_t nr, u64 time)
{
	const struct cs_dates *dates;
	size_t index;

	if (!cs_run__last_of(run, cache, stream, nr))
		return false;
	if (run->when.start.from <= time)
		return true;

	dates = &cs_cache__get(cache, stream, run->chunk)->dates;
	index = etm_bisect(i, 0, run->index, cs_dates__run(dates, i).start.from <= time);
	return cs_run__load(run, cache, stream, run->chunk, index);
}

bool cs_run__previous(struct cs_run *run, struct cs_cache *cache)
{
	if (run->index)
		return cs_run__load(run, cache, run->stream, run->chunk, run->index - 1);
	return cs_run__last_of(run, cache, run->stream, run->chunk);
}

bool cs_run__next(struct cs_run *run, struct cs_cache *cache)
{
	size_t index = run->index + 1;

	for (size_t chunk = run->chunk; chunk < run->stream->chunks.nr; chunk++, index = 0) {
		if (cs_run__load(run, cache, run->stream, chunk, index))
			return true;
	}
	return false;
}

bool cs_run__adjoins(const struct cs_run *earlier, const struct cs_run *later)
{
	if (earlier->stream != later->stream || earlier->chunk > later->chunk)
		return false;

	for (size_t chunk = earlier->chunk; chunk < later->chunk; chunk++) {
		if (!earlier->stream->chunks.at[chunk].joined)
			return false;
	}
	return true;
}
