// SPDX-License-Identifier: GPL-2.0
#include "util/session.h"
#include "seek.h"

static bool counts_instructions(const struct itrace_synth_opts *opts)
{
	return opts->instructions && opts->period > 1;
}

/*
 * These start again at each end of the trace: the indent of calls, the cycles that branch
 * samples report, and under l the count of instructions.
 */
static bool needs_an_end(const struct cs_emitter *emitter)
{
	const struct itrace_synth_opts *opts = &emitter->opts;

	return opts->thread_stack || emitter->cycle_counts ||
	       (counts_instructions(opts) && opts->last_branch);
}

static bool can_settle(const struct cs_emitter *emitter)
{
	const struct cs_recording *rec = emitter->rec;

	/* The cycles that these samples report run on across ends. */
	if (emitter->cycle_counts && (emitter->opts.instructions || emitter->opts.cycles))
		return false;

	/* In user-only trace each exception is an end. With the kernel's there may be none. */
	return !needs_an_end(emitter) || !(rec->scope & CS_SCOPE_KERNEL) ||
	       cs_recording__is_partial(rec);
}

static bool settles(const struct cs_emitter *emitter, const struct cs_track_chunk *chunk)
{
	struct cs_run run, next;

	for (size_t i = 0; cs_run__load(&run, emitter->cache, chunk->stream, chunk->index, i); i++) {
		if (run.etm.end_insn == run.etm.first_insn)
			continue;
		if (!needs_an_end(emitter))
			return true;

		next = run;
		if (run.etm.how != ETM_END_UNREADABLE && run.etm.how != ETM_END_STALE &&
		    cs_run__next(&next, emitter->cache) &&
		    cs_link__seam(emitter->cache, &run, &next) == CS_SEAM_BREAK)
			return true;
	}
	return false;
}

/* What the track would have counted on reaching @end. */
static u64 count_up_to(const struct cs_track *track, const struct cs_track_chunk *end)
{
	const struct cs_emitter *emitter = track->emitter;
	u64 counted = track->counted;

	for (const struct cs_track_chunk *at = track->chunks; at < end && !session_done(); at++) {
		const struct cs_path *path;

		cs_ahead__reach(&emitter->cache->ahead, at->stream, at->index);
		path = cs_cache__get(emitter->cache, at->stream, at->index);
		etm_array__for_each(&path->path.runs, run)
			counted += run->end_insn - run->first_insn;
	}
	return counted % emitter->opts.period;
}

int cs_track__seek(struct cs_track *track, const struct cs_filter *filter,
		   const struct cs_track_chunk **goal)
{
	struct cs_emitter *emitter = track->emitter;
	const struct itrace_synth_opts *opts = &emitter->opts;
	const struct cs_track_chunk *at = track->chunks;

	/* A thread takes the indent of its calls with it through the kernel, to other tracks. */
	if ((*goal && at < *goal) || (opts->thread_stack && (emitter->rec->scope & CS_SCOPE_KERNEL)))
		return 0;

	while (at < track->end && !cs_filter__wants(filter, emitter->cache, at->stream, at->index))
		at++;
	if (at == track->end) {
		track->chunks = at;
		track->stop = CS_TRACK_DONE;
		return emitter->cache->err;
	}

	*goal = at + 1;
	if (at == track->chunks || !can_settle(emitter))
		return emitter->cache->err;
	do {
		at--;
	} while (at > track->chunks && !settles(emitter, at));
	if (at == track->chunks)
		return emitter->cache->err;

	*track = (struct cs_track){
		.emitter = emitter,
		.chunks = at,
		.end = track->end,
		.order = track->order,
		.counted = counts_instructions(opts) && !opts->last_branch ? count_up_to(track, at) : 0,
	};
	return cs_track__step(track, &(struct cs_track_turn){});
}
