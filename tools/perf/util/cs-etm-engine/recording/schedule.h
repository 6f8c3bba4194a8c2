/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where each thread ran, and when. A thread that leaves user space and comes back
 * at the same address may have run on another CPU in between; only this can tell.
 */
#ifndef __PERF_CS_SCHEDULE_H
#define __PERF_CS_SCHEDULE_H

#include "threads.h"
#include "timeset.h"

/* The last slice that began by @time, or -1. @thread may be NULL. */
ssize_t cs_schedule__at(const struct cs_thread *thread, u64 time);

/*
 * Something of @thread happened on @cpu during @when. Find the first and last slices
 * that it may have been in. Returns false if none fits.
 */
bool cs_schedule__around(const struct cs_thread *thread, const struct cs_cpu *cpu,
			 struct cs_span when, size_t *first, size_t *last);

#endif /* __PERF_CS_SCHEDULE_H */
