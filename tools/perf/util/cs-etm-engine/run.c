// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "run.h"

/* The bracket of a point that lies just before timestamp @next. */
static struct cs_span bracket(const struct cs_recording *rec, const struct cs_period *period,
			      const struct etm_path *path, size_t next)
{
	size_t nr = rec->clock == CS_CLOCK_PERF ? path->stamps.nr : 0;

	next = min(next, nr);
	return (struct cs_span){
		.from = next ? path->stamps.at[next - 1].time : cs_period__earliest(period, rec),
		.to = next < nr ? path->stamps.at[next].time + rec->tick : period->ceiling,
	};
}

bool cs_run__load(struct cs_run *run, struct cs_paths *paths, struct cs_stream *stream,
		  size_t period_index, size_t index)
{
	const struct etm_path *path = &cs_paths__get(paths, stream, period_index)->path;
	const struct cs_period *period = &stream->periods.at[period_index];
	const struct cs_recording *rec = paths->rec;
	const struct etm_run *etm;
	size_t end_stamp;

	if (index >= path->runs.nr)
		return false;

	etm = &path->runs.at[index];
	end_stamp = etm->end_stamp + etm->exit_stamped;
	run->stream = stream;
	run->period = period_index;
	run->index = index;
	run->etm = *etm;
	run->tid = cs_recording__tid(rec, &etm->context, period->tid);
	run->start = bracket(rec, period, path, etm->first_stamp);
	run->end = bracket(rec, period, path, etm->end_stamp);
	run->end.from = bracket(rec, period, path, end_stamp).from;
	run->dated = 0;
	if (rec->clock == CS_CLOCK_PERF && etm->first_stamp < min(end_stamp, path->stamps.nr))
		run->dated = run->start.to;
	return true;
}

bool cs_run__last_of(struct cs_run *run, struct cs_paths *paths, struct cs_stream *stream,
		     size_t nr)
{
	while (nr-- && !paths->err) {
		size_t nr_runs = cs_paths__get(paths, stream, nr)->path.runs.nr;

		if (nr_runs)
			return cs_run__load(run, paths, stream, nr, nr_runs - 1);
	}
	return false;
}

bool cs_run__previous(struct cs_run *run, struct cs_paths *paths)
{
	if (run->index)
		return cs_run__load(run, paths, run->stream, run->period, run->index - 1);
	return cs_run__last_of(run, paths, run->stream, run->period);
}

bool cs_run__next(struct cs_run *run, struct cs_paths *paths)
{
	size_t index = run->index + 1;

	for (size_t period = run->period; period < run->stream->periods.nr; period++, index = 0) {
		if (cs_run__load(run, paths, run->stream, period, index))
			return true;
	}
	return false;
}

bool cs_run__adjoins(const struct cs_run *earlier, const struct cs_run *later)
{
	if (earlier->stream != later->stream || earlier->period > later->period)
		return false;

	for (size_t period = earlier->period; period < later->period; period++) {
		if (!earlier->stream->periods.at[period].joined)
			return false;
	}
	return true;
}
