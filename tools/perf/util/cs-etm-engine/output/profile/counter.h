/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting every taken branch of the trace, and every range of instructions
 * between two. Exceptions and returns from them are not branches, and a range
 * goes on across one if the trace shows that the thread resumed where it stopped.
 */
#ifndef __PERF_CS_COUNTER_H
#define __PERF_CS_COUNTER_H

#include "edges.h"
#include "excerpts.h"
#include "window.h"

struct perf_sample;

/* Thread @tid ran from @start to @last with no branch, and would go on at @next. */
struct cs_open_range {
	u64 start, last, next;
	pid_t tid;
	bool counted;
};

/**
 * struct cs_counter - the state for a session.
 * @window: what --time lets count.
 * @cache: the trace; NULL until cs_counter__start().
 * @binaries: they get the results.
 * @edges: each range with the branch that ends it, and its count.
 * @suspended: the ranges of the kernel's code that exceptions have interrupted.
 * @excerpts: the trace from AUX samples that is yet to be counted.
 * @buffered: there is trace outside samples.
 * @untimely: @window has left out some trace.
 * @err: memory ran out.
 */
struct cs_counter {
	struct cs_time_window window;
	struct cs_cache *cache;
	struct cs_binaries binaries;
	struct cs_edges edges;
	DECLARE_ETM_ARRAY(suspended, struct cs_open_range);
	struct cs_excerpts excerpts;
	bool buffered;
	bool untimely;
	int err;
};

/* The recording is loaded, and @counter is zeroed but for its window's times. */
int cs_counter__start(struct cs_counter *counter, struct cs_cache *cache);
void cs_counter__exit(struct cs_counter *counter);

/* Count the trace inside @sample, if it has any, now or later. */
int cs_counter__sample(struct cs_counter *counter, const struct perf_sample *sample);

/* Count the rest, and give each binary its ranges and branches. */
int cs_counter__finish(struct cs_counter *counter);

#endif /* __PERF_CS_COUNTER_H */
