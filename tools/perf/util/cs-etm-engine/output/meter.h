/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A meter adds up a track's cycle counts, and the instructions that they cover,
 * for one kind of sample. The two sums are always of the same code. A count is left
 * out if it is unknown, or if it spans a gap, untraced code or a change of thread.
 */
#ifndef __PERF_CS_METER_H
#define __PERF_CS_METER_H

#include "util/cs-etm-engine/decode/run.h"

/* These instructions took these cycles. A sample that reports them sets them to 0. */
struct cs_tally {
	u64 insns;
	u64 cycles;
};

/**
 * struct cs_meter - see above. A zeroed one is ready.
 * @tally: what has been counted and not reported.
 * @running: execution has flowed on since a count.
 * @mark: where that was, by the instructions of the path; between runs, from the last's end.
 * @next: the first of the path's counts that has not been taken.
 * @end: where the run's counts end.
 */
struct cs_meter {
	struct cs_tally tally;
	bool running;
	s64 mark;
	u32 next, end;
};

/* In each of these, @path is that of the run that the meter is in. */
void cs_meter__enter(struct cs_meter *meter, const struct etm_path *path, const struct cs_run *run);

/*
 * Take the counts up to that of instruction @insn or, if @exception, of the exception
 * after it. Returns whether the tally ends just there.
 */
bool cs_meter__advance(struct cs_meter *meter, const struct etm_path *path, u32 insn,
		       bool exception);

/* Take counts until the tally has cycles, and reaches @goal. Returns the last, if it does. */
const struct etm_count *cs_meter__reach(struct cs_meter *meter, const struct etm_path *path,
					const struct cs_tally *goal);

/* All of @run's counts have been taken. @flows: its thread goes straight on into the next. */
void cs_meter__leave(struct cs_meter *meter, const struct cs_run *run, bool flows);

#endif /* __PERF_CS_METER_H */
