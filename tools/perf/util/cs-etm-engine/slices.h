/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where each thread ran, and when. A thread that leaves user space and comes back
 * at the same address may have run on another CPU in between; only this can tell.
 */
#ifndef __PERF_CS_SLICES_H
#define __PERF_CS_SLICES_H

#include "spans.h"
#include "threads.h"

struct cs_recording;

/* Fill the threads' slices from the switch records or, without them, from the trace. */
int cs_slices__build(struct cs_recording *rec, struct cs_sideband *sideband);

/* The last slice that began by @time, or -1. @thread may be NULL. */
ssize_t cs_slices__at(const struct cs_thread *thread, u64 time);

/*
 * Something of @thread happened on @cpu during @when. Find the first and last slices
 * that it may have been in. Returns false if none fits.
 */
bool cs_slices__around(const struct cs_thread *thread, const struct cs_cpu *cpu,
		       struct cs_span when, size_t *first, size_t *last);

#endif /* __PERF_CS_SLICES_H */
