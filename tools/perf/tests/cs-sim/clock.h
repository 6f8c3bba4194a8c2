/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The simulation runs on sched_clock, which is perf's default clock. The trace
 * and the records can each be stamped from another.
 */
#ifndef SIM_CLOCK_H
#define SIM_CLOCK_H

#include "util.h"

#define BOOT_TIME_NS 100000000000ULL

/* What stamps the trace that goes to one sink. With a rate of 0, it is the CPUs' counter. */
struct trace_clock {
	double rate;
	u64 origin;
	int64_t offset;
};

struct trace_clock clock__for_sink(u64 index);
u64 clock__ticks(const struct trace_clock *clock, u64 now);
/* The time that a record gets. No two values of @now give the same. */
u64 clock__record_time(u64 now);
/* The clockid_t of --sample-clock. */
int clock__id(void);
u64 clock__time_of_day(u64 now);

#endif /* SIM_CLOCK_H */
