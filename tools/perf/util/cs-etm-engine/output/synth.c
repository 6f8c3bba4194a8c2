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
 * @chunks: all of them, track by track.
 * @tracks: the tracks.
 * @heap: those that are not done, the earliest on top.
 * @started: they have been put there.
 * @progress: in chunks, while the rest is delivered at the end.
 */
struct cs_synth {
	struct cs_emitter emitter;
	DECLARE_ETM_ARRAY(chunks, struct cs_track_chunk);
	DECLARE_ETM_ARRAY(tracks, struct cs_track);
	struct auxtrace_heap heap;
	bool started;
	struct ui_progress *progress;
};

static int compare_chunks(const void *left, const void *right)
{
	const struct cs_track_chunk *a = left, *b = right;

	return etm_compare(a->key, b->key) ?:
	       etm_compare(a->stream->chunks.at[a->index].segment,
			   b->stream->chunks.at[b->index].segment) ?:
	       etm_compare(a->stream->cpu->nr, b->stream->cpu->nr) ?:
	       etm_compare(a->index, b->index);
}

static int list_chunks(struct cs_synth *synth, const struct cs_recording *rec)
{
	for (size_t i = 0; i < rec->cpus.nr; i++) {
		struct cs_stream *stream = &rec->cpus.at[i]->stream;

		for (u32 index = 0; index < stream->chunks.nr; index++) {
			pid_t tid = stream->chunks.at[index].tid;
			struct cs_track_chunk chunk = { stream, index, INT_MIN + (int)i };

			if (rec->per_thread && tid >= 0)
				chunk.key = tid;
			if (etm_array__add(&synth->chunks, chunk))
				return -ENOMEM;
		}
	}
	if (rec->per_thread)
		etm_array__sort(&synth->chunks, compare_chunks);
	return 0;
}

static int make_tracks(struct cs_synth *synth)
{
	etm_array__for_each(&synth->chunks, chunk) {
		struct cs_track *track = etm_array__last(&synth->tracks);
		struct cs_track new = { .emitter = &synth->emitter, .chunks = chunk };

		if ((!track || track->chunks->key != chunk->key) &&
		    etm_array__add(&synth->tracks, new))
			return -ENOMEM;
		etm_array__last(&synth->tracks)->end = chunk + 1;
	}
	return 0;
}

struct cs_synth *cs_synth__new(struct cs_cache *cache, const struct cs_engine_params *params)
{
	struct cs_synth *synth = zalloc(sizeof(*synth));

	if (!synth)
		return NULL;

	if (cs_emitter__init(&synth->emitter, cache, params) || list_chunks(synth, cache->rec) ||
	    make_tracks(synth)) {
		cs_synth__delete(synth);
		return NULL;
	}
	/* As in the rest of CoreSight's decoding, any unit of the period means instructions. */
	synth->emitter.opts.period = synth->emitter.opts.period ?: 1;
	cache->code.need_kernel = true;
	return synth;
}

void cs_synth__delete(struct cs_synth *synth)
{
	if (!synth)
		return;

	cs_emitter__exit(&synth->emitter);
	etm_array__free(&synth->chunks);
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
		const struct cs_track_chunk *before = track->chunks;

		err = cs_track__step(track);
		if (synth->progress && track->chunks != before)
			ui_progress__update(synth->progress, track->chunks - before);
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
		left += track->end - track->chunks;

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
	cs_callchains__forget(&synth->emitter.chains, tid);
}
