// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "ui/progress.h"
#include "util/session.h"
#include "synth.h"
#include "track.h"

/**
 * struct cs_synth - the state for a session.
 * @emitter: makes the events.
 * @periods: all of them, track by track.
 * @tracks: the tracks.
 * @heap: those that are not done, the earliest on top.
 * @started: they have been put there.
 * @progress: in periods, while the rest is delivered at the end.
 */
struct cs_synth {
	struct cs_emitter emitter;
	DECLARE_ETM_ARRAY(periods, struct cs_track_period);
	DECLARE_ETM_ARRAY(tracks, struct cs_track);
	struct auxtrace_heap heap;
	bool started;
	struct ui_progress *progress;
};

static int compare_periods(const void *left, const void *right)
{
	const struct cs_track_period *a = left, *b = right;

	return etm_compare(a->key, b->key) ?:
	       etm_compare(a->stream->periods.at[a->index].segment,
			   b->stream->periods.at[b->index].segment) ?:
	       etm_compare(a->stream->cpu->nr, b->stream->cpu->nr) ?:
	       etm_compare(a->index, b->index);
}

static int list_periods(struct cs_synth *synth, const struct cs_recording *rec)
{
	for (size_t i = 0; i < rec->cpus.nr; i++) {
		struct cs_stream *stream = &rec->cpus.at[i]->stream;

		for (u32 index = 0; index < stream->periods.nr; index++) {
			pid_t tid = stream->periods.at[index].tid;
			struct cs_track_period period = { stream, index, INT_MIN + (int)i };

			if (rec->per_thread && tid >= 0)
				period.key = tid;
			if (etm_array__add(&synth->periods, period))
				return -ENOMEM;
		}
	}
	if (rec->per_thread)
		etm_array__sort(&synth->periods, compare_periods);
	return 0;
}

static int make_tracks(struct cs_synth *synth)
{
	etm_array__for_each(&synth->periods, period) {
		struct cs_track *track = etm_array__last(&synth->tracks);
		struct cs_track new = { .emitter = &synth->emitter, .periods = period };

		if ((!track || track->periods->key != period->key) &&
		    etm_array__add(&synth->tracks, new))
			return -ENOMEM;
		etm_array__last(&synth->tracks)->end = period + 1;
	}
	return 0;
}

struct cs_synth *cs_synth__new(struct cs_paths *paths, const struct cs_engine_params *params)
{
	struct cs_synth *synth = zalloc(sizeof(*synth));

	if (!synth)
		return NULL;

	if (cs_emitter__init(&synth->emitter, paths, params) || list_periods(synth, paths->rec) ||
	    make_tracks(synth)) {
		cs_synth__delete(synth);
		return NULL;
	}
	/* As in the rest of CoreSight's decoding, any unit of the period means instructions. */
	synth->emitter.opts.period = synth->emitter.opts.period ?: 1;
	paths->code.need_kernel = true;
	return synth;
}

void cs_synth__delete(struct cs_synth *synth)
{
	if (!synth)
		return;

	cs_emitter__exit(&synth->emitter);
	etm_array__free(&synth->periods);
	etm_array__free(&synth->tracks);
	auxtrace_heap__free(&synth->heap);
	free(synth);
}

/* Play @track for as long as it is the earliest and is due, then put it back in line. */
static int play(struct cs_synth *synth, struct cs_track *track, u64 time)
{
	u64 rival = synth->heap.heap_cnt ? synth->heap.heap_array[0].ordinal : ~0ULL;
	int err;

	do {
		const struct cs_track_period *before = track->periods;

		err = cs_track__step(track);
		if (synth->progress && track->periods != before)
			ui_progress__update(synth->progress, track->periods - before);
		if (err || track->stop == CS_TRACK_DONE)
			return err;
	} while (track->order <= rival && track->due < time && !session_done());

	return auxtrace_heap__add(&synth->heap, track - synth->tracks.at, track->order);
}

int cs_synth__until(struct cs_synth *synth, u64 time)
{
	int err = 0;

	/* Not sooner, because the records without a time describe the kernel's code. */
	for (size_t i = 0; !synth->started && !err && i < synth->tracks.nr; i++)
		err = play(synth, &synth->tracks.at[i], 0);
	synth->started = true;

	while (!err && synth->heap.heap_cnt && !session_done()) {
		struct cs_track *track = &synth->tracks.at[synth->heap.heap_array[0].queue_nr];

		if (track->due >= time && time != CS_TIME_MAX)
			break;
		auxtrace_heap__pop(&synth->heap);
		err = play(synth, track, time);
	}
	return err;
}

int cs_synth__finish(struct cs_synth *synth)
{
	struct ui_progress progress;
	u64 left = 0;
	int err;

	etm_array__for_each(&synth->tracks, track)
		left += track->end - track->periods;

	ui_progress__init(&progress, left ?: 1, "Decoding CoreSight trace...");
	synth->progress = &progress;
	err = cs_synth__until(synth, CS_TIME_MAX);
	synth->progress = NULL;
	ui_progress__finish();

	cs_emitter__summarize(&synth->emitter);
	return err;
}

void cs_synth__thread_exit(struct cs_synth *synth, pid_t tid)
{
	cs_chains__forget(&synth->emitter.chains, tid);
}
