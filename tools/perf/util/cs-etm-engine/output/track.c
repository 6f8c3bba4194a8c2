// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/event.h"
#include "indent.h"
#include "track.h"

static struct cs_cache *track_cache(const struct cs_track *track)
{
	return track->emitter->cache;
}

static const struct etm_path *track_path(const struct cs_track *track)
{
	return cs_run__path(&track->run, track_cache(track));
}

static inline void stop_in(struct cs_track *track, const struct cs_path *path,
			   enum cs_track_stop stop, u32 insn)
{
	const struct cs_clock *clock = &track->emitter->rec->clock;
	const struct cs_run *run = &track->run;
	const struct cs_chunk *chunk = cs_run__chunk(run);

	track->stop = stop;
	if (clock->kind == CS_CLOCK_NONE)
		track->order = chunk->segment;
	else if (path->chunk)
		track->order = max(track->order,
				   cs_dates__estimate(&path->dates, &run->etm, insn, &track->stamp));

	/* Trace that is not on perf's clock is due when its AUX record is. */
	if (clock->kind == CS_CLOCK_PERF) {
		track->due = track->order;
		track->origin.time = track->order;
	} else {
		track->due = chunk->ceiling - 1;
		if (clock->timed && chunk->ceiling != CS_TIME_MAX)
			track->origin.time = chunk->ceiling;
	}
}

static const struct cs_path *dated_path(const struct cs_track *track)
{
	return cs_cache__get(track_cache(track), track->run.stream, track->run.chunk);
}

static void stop_at(struct cs_track *track, enum cs_track_stop stop, u32 insn)
{
	stop_in(track, dated_path(track), stop, insn);
}

/*
 * Bring a meter to the event at @insn. As with Intel PT, its sample has cycles only if they
 * end just there, unless the user asks for more with A.
 */
static void read_meter(struct cs_track *track, enum cs_track_meter kind, u32 insn, bool exception)
{
	struct cs_meter *meter = &track->meters[kind];
	const struct etm_path *path = track_path(track);
	bool exact = !track_cache(track)->err && cs_meter__advance(meter, path, insn, exception);

	track->origin.tally = exact || track->emitter->opts.approx_ipc ? &meter->tally : NULL;
}

/* A cycle sample is at the first count that completes its period. */
static void plan_cycles(struct cs_track *track, const struct etm_path *path)
{
	const struct itrace_synth_opts *opts = &track->emitter->opts;
	const struct etm_count *count;
	struct cs_tally goal = {};

	if (opts->period_type != PERF_ITRACE_PERIOD_INSTRUCTIONS)
		goal.cycles = opts->period;
	else if (opts->period > 1)
		goal.insns = opts->period;

	count = cs_meter__reach(&track->meters[CS_METER_CYCLES], path, &goal);
	track->cycles_due = count;
	track->cycles_insn = count ? count->insns : 0;
	track->cycles_late = count && count->place == ETM_COUNT_AT_EXCEPTION;
}

/* Stop at the run's next branch that has a sample, if it is before @track->limit. */
static inline bool plan_branch(struct cs_track *track, const struct cs_path *path)
{
	const struct etm_branch *branches = path->path.branches.at;
	u32 at = track->branch, end = track->run.etm.end_branch;

	while (at < end && branches[at].insns < track->limit &&
	       !(cs_flags__of_insn(branches[at].insn) & track->emitter->branch_filter))
		at++;
	track->branch = at;

	if (at == end || branches[at].insns >= track->limit)
		return false;
	stop_in(track, path, CS_TRACK_BRANCH, branches[at].insns);
	return true;
}

/* Find the next event in the run. */
static void plan(struct cs_track *track)
{
	const struct cs_emitter *emitter = track->emitter;
	const struct cs_path *path = dated_path(track);
	const struct etm_run *run = &track->run.etm;
	enum cs_track_stop kind = CS_TRACK_INSTRUCTION;
	u64 sample = ~0ULL;

	if (track_cache(track)->err)
		return;

	if (emitter->opts.instructions && emitter->opts.period - track->counted <=
					  run->end_insn - track->insn)
		sample = track->insn + emitter->opts.period - track->counted;

	/* A sample comes before the branch at its instruction, unless it is of an exception. */
	track->limit = sample;
	if (emitter->opts.cycles) {
		if (!track->cycles_due)
			plan_cycles(track, &path->path);
		if (track->cycles_due && track->cycles_insn < sample) {
			kind = CS_TRACK_CYCLES;
			sample = track->cycles_insn;
			track->limit = sample + track->cycles_late;
		}
	}

	if (emitter->opts.branches) {
		if (plan_branch(track, path))
			return;
	} else if (sample == ~0ULL) {
		track->branch = run->end_branch;
	} else {
		track->branch = etm_bisect(i, track->branch, run->end_branch,
					   path->path.branches.at[i].insns < track->limit);
	}

	if (sample != ~0ULL)
		stop_in(track, path, kind, sample);
	else
		stop_in(track, path, CS_TRACK_RUN_END, run->end_insn);
}

static void find_next_run(struct cs_track *track, size_t index)
{
	struct cs_cache *cache = track_cache(track);

	for (; track->chunks < track->end && !cache->err; track->chunks++, index = 0) {
		if (!index)
			cs_ahead__reach(&cache->ahead, track->chunks->stream, track->chunks->index);
		track->has_next = cs_run__load(&track->next, cache, track->chunks->stream,
					       track->chunks->index, index);
		if (track->has_next)
			return;
	}
	track->has_next = false;
}

static void enter_next_run(struct cs_track *track)
{
	const struct cs_recording *rec = track->emitter->rec;
	struct cs_run *run = &track->run;

	if (!track->has_next) {
		track->stop = CS_TRACK_DONE;
		return;
	}

	*run = track->next;
	cs_run_code__init(&track->code, &track_cache(track)->code, run);
	track->origin.run = run;
	track->origin.code = &track->code;
	track->origin.pid = cs_threads__pid(&rec->threads, run->tid, run->when.end.to);
	track->insn = run->etm.first_insn;
	track->branch = run->etm.first_branch;
	track->stamp = run->etm.first_stamp;
	for (int i = 0; track->emitter->cycle_counts && i < CS_NR_METERS; i++)
		cs_meter__enter(&track->meters[i], track_path(track), run);

	if (!track->on && run->etm.end_insn > run->etm.first_insn)
		stop_at(track, CS_TRACK_RUN_START, track->insn);
	else
		plan(track);
}

/* The flags of the instruction at @address, which is the last of a block. */
static u32 flags_at(struct cs_track *track, u64 address)
{
	s32 offset;

	return cs_flags__of_insn(
		a64__classify(cs_run_code__opcode(&track->code, address), &offset));
}

/* An instruction sample has the flags of the last branch before it, taken or not. */
static u32 flags_before(struct cs_track *track, u64 start, u64 ip, u32 flags)
{
	const struct etm_run *run = &track->run.etm;

	for (u64 at = start; run->context.aarch64;) {
		const struct etm_region *region;
		const struct etm_block *block;

		region = etm_code__region(&track->code.regions, &run->context, at, 0);
		block = etm_region__block(region, at);
		if (!block)
			break;
		at = etm_region__address(region, etm_block__end(block));
		if (at > ip)
			break;
		if (etm_block__insn(block) != ETM_INSN_PLAIN)
			flags = cs_flags__of_insn(etm_block__insn(block));
	}
	return flags;
}

/*
 * Find instruction @insn, which the next branch is not before, and return its flags.
 * If nothing has run since the last branch or the start, find the one that is next.
 */
static u32 locate(struct cs_track *track, u32 insn, struct cs_point *point)
{
	const struct etm_run *run = &track->run.etm;
	u32 before = run->first_insn, flags = track->entry_flags;
	u64 start;

	*point = (struct cs_point){ .run = &track->run, .branch = track->branch, .ip = run->start };
	if (track->branch > run->first_branch) {
		const struct etm_path *path = track_path(track);
		const struct etm_branch *branch;

		if (track_cache(track)->err)
			return 0;
		branch = &path->branches.at[track->branch - 1];
		point->ip = branch->to;
		before = branch->insns;
		flags = cs_flags__of_insn(branch->insn);
	}

	start = point->ip;
	if (!run->thumb && insn > before)
		point->ip += (u64)(insn - before - 1) * A64_INSN_SIZE;
	for (u8 bytes[A64_INSN_SIZE]; run->thumb && ++before < insn;)
		point->ip += cs_run_code__insn(&track->code, point->ip, bytes);
	return flags_before(track, start, point->ip, flags);
}

static int play_instruction(struct cs_track *track)
{
	const struct etm_run *run = &track->run.etm;
	u64 period = track->emitter->opts.period;
	struct cs_point point;
	u32 flags;

	track->insn += period - track->counted;
	track->counted = 0;
	flags = locate(track, track->insn, &point);

	/* The count of a system call is that of its exception. */
	if (track->emitter->cycle_counts)
		read_meter(track, CS_METER_INSTRUCTIONS, track->insn,
			   track->insn == run->end_insn && run->how == ETM_END_EXCEPTION &&
			   run->exception == ETM_EXCEPTION_CALL);
	if (track_cache(track)->err)
		return 0;
	return cs_emitter__instruction(track->emitter, &track->origin, &point, period, flags);
}

static int play_cycles(struct cs_track *track)
{
	struct cs_point point;
	u32 flags = locate(track, track->cycles_insn, &point);

	track->cycles_due = false;
	track->origin.tally = &track->meters[CS_METER_CYCLES].tally;
	if (track_cache(track)->err)
		return 0;
	return cs_emitter__cycles(track->emitter, &track->origin, &point, flags);
}

/* ERET ends its run, so its target is the next run's start. */
static u32 eret_flags(struct cs_track *track, u64 target)
{
	struct cs_run next = track->run;
	struct cs_run_code code;

	if (cs_run__next(&next, track_cache(track))) {
		cs_run_code__init(&code, &track_cache(track)->code, &next);
		if (a64__is_svc(cs_run_code__opcode(&code, target - A64_INSN_SIZE)))
			return PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_RETURN | PERF_IP_FLAG_SYSCALLRET;
	}
	return cs_flags__of_insn(ETM_INSN_ERET);
}

static int play_branch(struct cs_track *track, const struct etm_path *path)
{
	struct etm_branch branch = path->branches.at[track->branch++];

	if (track->emitter->cycle_counts)
		read_meter(track, CS_METER_BRANCHES, branch.insns, false);
	return cs_indent__set(track->emitter, &track->origin, &track->run, track->branch) ?:
	       cs_emitter__branch(track->emitter, &track->origin, branch.from, branch.to,
				  branch.insn == ETM_INSN_ERET ? eret_flags(track, branch.to) :
								 cs_flags__of_insn(branch.insn));
}

/* Branches are by far the most frequent events, so go on with them for as long as @turn lasts. */
static int play_branches(struct cs_track *track, const struct cs_track_turn *turn)
{
	const struct cs_path *path = dated_path(track);
	int err = 0;

	while (!err && !track_cache(track)->err) {
		err = play_branch(track, &path->path);

		/* Its sample may have needed so many other chunks that this one is gone. */
		if (cs_run__chunk(&track->run)->path != path)
			path = dated_path(track);
		if (track_cache(track)->err || !plan_branch(track, path)) {
			plan(track);
			break;
		}
		if (!cs_track__has_turn(track, turn))
			break;
	}
	return err;
}

static bool ends_with_branch(struct cs_track *track)
{
	const struct etm_run *run = &track->run.etm;
	const struct etm_path *path = track_path(track);

	return run->end_branch > run->first_branch && !track_cache(track)->err &&
	       path->branches.at[run->end_branch - 1].insns == run->end_insn;
}

/*
 * Under il, a window that is too short for a sample still gives its branches. Code that
 * cannot be read ends no window: each call of it would weigh as much as a whole period.
 */
static int end_trace(struct cs_track *track, bool branched, u64 source, u32 flags)
{
	struct cs_emitter *emitter = track->emitter;
	struct cs_point point = { &track->run, track->run.etm.end_branch - branched, track->last };
	int err = 0;

	track->origin.tally = NULL;
	if (track->has_next)
		flags |= PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_END;
	if (emitter->opts.instructions && emitter->opts.last_branch &&
	    track->run.etm.how != ETM_END_UNREADABLE && track->run.etm.how != ETM_END_STALE) {
		/* The last instruction is in an earlier run, and its branch is not before it. */
		if (track->run.etm.end_insn == track->run.etm.first_insn)
			point.ip = track->run.etm.start;
		err = cs_emitter__instruction(emitter, &track->origin, &point, track->counted,
					      flags);
		track->counted = 0;
	}

	track->on = false;
	if (err || !track->has_next)
		return err;

	/* What has been counted is not kept for later, when other code may be running. */
	track->origin.tally = &track->meters[CS_METER_BRANCHES].tally;
	return cs_indent__set(emitter, &track->origin, &track->run, track->run.etm.end_branch) ?:
	       cs_emitter__branch(emitter, &track->origin, source, 0, flags);
}

static void leave_meters(struct cs_track *track, bool flows)
{
	bool same_thread = track->next.tid == track->run.tid;

	for (int i = 0; i < CS_NR_METERS; i++) {
		read_meter(track, i, track->run.etm.end_insn, true);
		cs_meter__leave(&track->meters[i], &track->run, flows && same_thread);
		/* The period of cycle samples runs on, as that of a CPU's own counter does. */
		if (!same_thread && i != CS_METER_CYCLES)
			track->meters[i].tally = (struct cs_tally){};
	}
}

static int play_run_end(struct cs_track *track)
{
	const struct etm_run *run = &track->run.etm;
	bool empty = run->end_insn == run->first_insn, exception = run->how == ETM_END_EXCEPTION;
	bool branched = ends_with_branch(track), flows;
	u64 source;
	u32 flags;
	int err = 0;

	track->counted += run->end_insn - track->insn;
	track->last = empty ? track->last : run->last;
	flags = exception ? cs_flags__of_exception(run) :
		empty ? track->entry_flags : flags_at(track, run->last);

	find_next_run(track, track->run.index + 1);
	flows = track->has_next &&
		cs_link__seam(track_cache(track), &track->run, &track->next) != CS_SEAM_BREAK;

	/*
	 * A branch that has its own sample does not also lead to the vector or the end.
	 * Readers take the code from one sample's target to the next one's source as having
	 * run, so an exception at the target has its return address as its source.
	 */
	source = exception && (branched || empty) ? run->end : track->last;
	if (track->emitter->cycle_counts)
		read_meter(track, CS_METER_BRANCHES, run->end_insn, true);
	if (track->on && !flows)
		err = end_trace(track, branched, source,
				!exception && (branched || empty) ? 0 : flags);
	else if (track->on && exception)
		err = cs_indent__set(track->emitter, &track->origin, &track->next,
				     track->next.etm.first_branch) ?:
		      cs_emitter__branch(track->emitter, &track->origin, source,
					 track->next.etm.start, flags);
	if (track->emitter->cycle_counts)
		leave_meters(track, flows);
	track->entry_flags = flags;

	/* Trace that starts in the middle has lost nothing that could have been shown. */
	if (!err && (run->how != ETM_END_LOST || track->last))
		err = cs_emitter__fault(track->emitter, &track->origin);
	return err;
}

int cs_track__step(struct cs_track *track, const struct cs_track_turn *turn)
{
	int err = 0;

	track->origin.tally = NULL;
	switch (track->stop) {
	case CS_TRACK_NEW:
		find_next_run(track, 0);
		enter_next_run(track);
		break;
	case CS_TRACK_RUN_START:
		track->on = true;
		track->entry_flags = PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_BEGIN;
		err = cs_indent__set(track->emitter, &track->origin, &track->run, track->branch) ?:
		      cs_emitter__branch(track->emitter, &track->origin, 0, track->run.etm.start,
					 track->entry_flags);
		plan(track);
		break;
	case CS_TRACK_INSTRUCTION:
		err = play_instruction(track);
		plan(track);
		break;
	case CS_TRACK_CYCLES:
		err = play_cycles(track);
		plan(track);
		break;
	case CS_TRACK_BRANCH:
		err = play_branches(track, turn);
		break;
	case CS_TRACK_RUN_END:
		err = play_run_end(track);
		enter_next_run(track);
		break;
	case CS_TRACK_DONE:
	default:
		break;
	}
	return err ?: track_cache(track)->err;
}
