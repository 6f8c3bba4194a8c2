/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dating the trace. The clock dates timestamps, and this dates what lies between
 * them: chunks, runs and instructions. A timestamp that cannot be right is wild,
 * and dates nothing. Where none can be read, the stops of a chunk's dial do it.
 */
#ifndef __PERF_CS_DATES_H
#define __PERF_CS_DATES_H

#include "util/etm-decoder/path.h"
#include "clock.h"
#include "stream.h"

/**
 * struct cs_dates - a decoded chunk.
 * @clock: the recording's.
 * @chunk: which.
 * @stamps: its timestamps.
 * @nr: how many can be believed: all of them, or none.
 * @runs: its runs.
 * @nr_runs: how many.
 * @stops: those of its dial, if they are the exceptions of its runs; else NULL.
 */
struct cs_dates {
	const struct cs_clock *clock;
	const struct cs_chunk *chunk;
	const struct etm_stamp *stamps;
	size_t nr;
	const struct etm_run *runs;
	size_t nr_runs;
	const struct cs_stop *stops;
};

/**
 * struct cs_run_dates - when a run was.
 * @start: it started within this bracket.
 * @end: it ended within this one.
 * @during: it was running at some time in this one, which is as short as is known.
 * @stamped: a timestamp falls inside it, and gives @during.
 */
struct cs_run_dates {
	struct cs_span start, end, during;
	bool stamped;
};

/*
 * The chunks have their ticks, and the floors and ceilings of their segments. Give
 * them times, and tighten the rest. Returns 0 or -ENOMEM.
 */
int cs_dates__stream(const struct cs_clock *clock, struct cs_stream *stream);

/* @chunk's stream is dated. @dates borrows all three, and lasts until @path changes. */
void cs_dates__init(struct cs_dates *dates, const struct cs_clock *clock,
		    const struct cs_chunk *chunk, const struct etm_path *path);

struct cs_run_dates cs_dates__run(const struct cs_dates *dates, size_t index);

/*
 * A guess at cs_clock__order() for the point of @run after @insn instructions of its
 * path. *@stamp starts as the run's first, and moves on as @insn rises.
 */
u64 cs_dates__estimate(const struct cs_dates *dates, const struct etm_run *run, u32 insn,
		       u32 *stamp);

#endif /* __PERF_CS_DATES_H */
