/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A track is a series of chunks that is played from start to end: those of a CPU
 * or, for --per-thread, of a thread. It stops before each event, so that the
 * events of all tracks can be put in order. Between events it skips: the cost is
 * for each run and each event, not for each branch.
 */
#ifndef __PERF_CS_TRACK_H
#define __PERF_CS_TRACK_H

#include "emit.h"

struct cs_track_chunk {
	struct cs_stream *stream;
	u32 index;
	pid_t key;		/* the same for the chunks of one track */
};

enum cs_track_stop {
	CS_TRACK_NEW,
	CS_TRACK_RUN_START,
	CS_TRACK_INSTRUCTION,
	CS_TRACK_CYCLES,
	CS_TRACK_BRANCH,
	CS_TRACK_RUN_END,
	CS_TRACK_DONE,
};

/* Each kind of sample reports the cycles since the last of its own kind. */
enum cs_track_meter {
	CS_METER_INSTRUCTIONS,
	CS_METER_CYCLES,
	CS_METER_BRANCHES,
	CS_NR_METERS,
};

/**
 * struct cs_track - see above. Set the first three fields, and zero the rest.
 * @emitter: makes the events.
 * @chunks: borrowed. It moves on with @next.
 * @end: where they end.
 * @stop: the event that is next.
 * @order: when that is, to compare with other tracks.
 * @due: it is to be delivered before any record later than this.
 * @run: the run that it is in.
 * @code: the run's code.
 * @origin: all that, for the emitter.
 * @next: the run after.
 * @has_next: there is one.
 * @insn: how many instructions of the run's path have been played.
 * @branch: how many of its branches.
 * @stamp: how many of its timestamps.
 * @limit: the branches before this instruction come before any other event.
 * @counted: instructions since the last instruction sample.
 * @on: the trace has begun, and has not ended since.
 * @entry_flags: of whatever led to the run's first instruction.
 * @last: the last instruction that ran, in this run or an earlier one.
 * @meters: if the trace has cycle counts.
 * @cycles_due: the meter for cycle samples has run ahead to the next, at...
 * @cycles_insn: ...this instruction...
 * @cycles_late: ...or the exception after it.
 */
struct cs_track {
	struct cs_emitter *emitter;
	const struct cs_track_chunk *chunks, *end;

	enum cs_track_stop stop;
	u64 order;
	u64 due;

	struct cs_run run;
	struct cs_run_code code;
	struct cs_origin origin;
	struct cs_run next;
	bool has_next;
	u32 insn;
	u32 branch;
	u32 stamp;
	u64 limit;
	u64 counted;
	bool on;
	u32 entry_flags;
	u64 last;
	struct cs_meter meters[CS_NR_METERS];
	bool cycles_due;
	bool cycles_late;
	u32 cycles_insn;
};

/* A track may play for as long as it is due before @time, and its order is @order at most. */
struct cs_track_turn {
	u64 time;
	u64 order;
};

static inline bool cs_track__has_turn(const struct cs_track *track, const struct cs_track_turn *turn)
{
	return track->due < turn->time && track->order <= turn->order;
}

/*
 * Deliver the next event, if the track is not new, and stop before the one after. Further
 * branches of the run may be delivered too, within @turn. A zeroed one allows none.
 */
int cs_track__step(struct cs_track *track, const struct cs_track_turn *turn);

#endif /* __PERF_CS_TRACK_H */
