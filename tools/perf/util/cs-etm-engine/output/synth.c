// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/rbtree.h>
#include <linux/zalloc.h>

#include "ui/progress.h"
#include "util/session.h"
#include "seek.h"
#include "synth.h"

/* A track, with its goal for cs_track__seek() and its place in line. */
struct player {
	struct cs_track track;
	const struct cs_track_chunk *goal;
	struct rb_node node;
};

/**
 * struct cs_synth - the state for a session.
 * @emitter: makes the events.
 * @filter: which of them are wanted.
 * @chunks: all of them, track by track.
 * @players: the tracks.
 * @line: those that are not done, the earliest first.
 * @started: they have been put there.
 * @played: the chunks that were not skipped.
 * @progress: in chunks.
 */
struct cs_synth {
	struct cs_emitter emitter;
	const struct cs_filter *filter;
	DECLARE_ETM_ARRAY(chunks, struct cs_track_chunk);
	DECLARE_ETM_ARRAY(players, struct player);
	struct rb_root_cached line;
	bool started;
	size_t played;
	struct ui_progress progress;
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
		struct player *last = etm_array__last(&synth->players);
		struct player new = { .track = { .emitter = &synth->emitter, .chunks = chunk } };

		if ((!last || last->track.chunks->key != chunk->key) &&
		    etm_array__add(&synth->players, new))
			return -ENOMEM;
		etm_array__last(&synth->players)->track.end = chunk + 1;
	}
	return 0;
}

struct cs_synth *cs_synth__new(struct cs_cache *cache, const struct cs_filter *filter,
			       const struct cs_engine_params *params)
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
	synth->filter = filter;
	cache->code.need_kernel = true;
	return synth;
}

void cs_synth__delete(struct cs_synth *synth)
{
	if (!synth)
		return;

	cs_emitter__exit(&synth->emitter);
	etm_array__free(&synth->chunks);
	etm_array__free(&synth->players);
	free(synth);
}

/* Ties go to the first track, so that the order does not depend on what has been skipped. */
static bool goes_before(struct rb_node *left, const struct rb_node *right)
{
	const struct player *a = rb_entry(left, struct player, node);
	const struct player *b = rb_entry(right, struct player, node);

	return a->track.order < b->track.order || (a->track.order == b->track.order && a < b);
}

static bool is_muted(const struct cs_synth *synth, const struct cs_track *track)
{
	return track->stop != CS_TRACK_NEW &&
	       !cs_filter__passes(synth->filter, track->origin.time, track->run.stream->cpu->nr,
				  track->origin.pid, track->run.tid);
}

static int step(struct cs_synth *synth, struct player *player, const struct cs_track_turn *turn)
{
	struct cs_track *track = &player->track;
	const struct cs_track_chunk *before = track->chunks;
	bool filtered = cs_filter__is_set(synth->filter), fresh = track->stop == CS_TRACK_NEW;
	int err = filtered && fresh ? cs_track__seek(track, synth->filter, &player->goal) : 0;

	if (!err && (!fresh || track->stop == CS_TRACK_NEW)) {
		synth->emitter.muted = filtered && is_muted(synth, track);
		/* A filter judges each event by its own time. */
		err = cs_track__step(track, synth->filter->nr_times ? &(struct cs_track_turn){} : turn);
	}
	if (track->chunks == before && !fresh)
		return err;

	if (!err && filtered && track->stop != CS_TRACK_DONE)
		err = cs_track__seek(track, synth->filter, &player->goal);
	synth->played += track->stop != CS_TRACK_DONE;
	ui_progress__update(&synth->progress, track->chunks - before);
	return err;
}

/* Until the record at @time, or until the first in line goes before @player. */
static struct cs_track_turn turn_of(const struct cs_synth *synth, const struct player *player, u64 time)
{
	struct rb_node *first = rb_first_cached(&synth->line);
	const struct player *rival = first ? rb_entry(first, struct player, node) : NULL;

	if (!rival)
		return (struct cs_track_turn){ time, ~0ULL };
	if (player < rival)
		return (struct cs_track_turn){ time, rival->track.order };
	return (struct cs_track_turn){ rival->track.order ? time : 0, rival->track.order - 1 };
}

/* Play @player for as long as it is the earliest and is due, then put it back in line. */
static int play(struct cs_synth *synth, struct player *player, u64 time)
{
	const struct cs_track *track = &player->track;
	struct cs_track_turn turn = turn_of(synth, player, time);
	int err;

	do {
		err = step(synth, player, &turn);
		if (err || track->stop == CS_TRACK_DONE)
			return err;
	} while (cs_track__has_turn(track, &turn) && !session_done());

	rb_add_cached(&player->node, &synth->line, goes_before);
	return 0;
}

int cs_synth__until(struct cs_synth *synth, u64 time)
{
	int err = 0;

	/* Not sooner, because the records without a time describe the kernel's code. */
	if (!synth->started) {
		synth->started = true;
		ui_progress__init(&synth->progress, synth->chunks.nr ?: 1,
				  "Decoding CoreSight trace...");
		etm_array__for_each(&synth->players, player)
			err = err ?: play(synth, player, 0);
	}

	while (!err && !RB_EMPTY_ROOT(&synth->line.rb_root) && !session_done()) {
		struct player *player = rb_entry(rb_first_cached(&synth->line), struct player, node);

		if (player->track.due >= time && time != CS_TIME_MAX)
			break;
		rb_erase_cached(&player->node, &synth->line);
		err = play(synth, player, time);
	}
	return err;
}

int cs_synth__finish(struct cs_synth *synth)
{
	int err = cs_synth__until(synth, CS_TIME_MAX);

	ui_progress__finish();
	pr_debug(CS_PREFIX "Played %zu of %zu chunks.\n", synth->played, synth->chunks.nr);
	cs_emitter__summarize(&synth->emitter);
	return err;
}

void cs_synth__thread_exit(struct cs_synth *synth, pid_t tid)
{
	cs_callchains__forget(&synth->emitter.chains, tid);
}
