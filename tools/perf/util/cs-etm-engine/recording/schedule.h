/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where each thread ran, and who ran on each CPU. A thread that leaves user space
 * and comes back at the same address may have run on another CPU in between, and
 * trace without context IDs may be any thread's; only this can tell.
 */
#ifndef __PERF_CS_SCHEDULE_H
#define __PERF_CS_SCHEDULE_H

#include "dates.h"
#include "recording.h"

/* The last slice that began by @time, or -1. @thread may be NULL. */
ssize_t cs_schedule__at(const struct cs_thread *thread, u64 time);

/*
 * Something of @thread happened on @cpu during @when. Find the first and last slices
 * that it may have been in. Returns false if none fits.
 */
bool cs_schedule__around(const struct cs_thread *thread, const struct cs_cpu *cpu,
			 struct cs_span when, size_t *first, size_t *last);

/* Whether @thread came back to a CPU during @when, and found its unit still on. */
bool cs_schedule__slipped_back(const struct cs_thread *thread, struct cs_span when);

/*
 * The thread that ran @context in @chunk of @cpu, at some time in @when; or -1 if
 * that is in doubt. With @any_sibling, another thread of its process will do.
 */
pid_t cs_schedule__tid(const struct cs_recording *rec, const struct cs_cpu *cpu,
		       const struct cs_chunk *chunk, const struct etm_context *context,
		       struct cs_span when, bool any_sibling);

/* Likewise for a whole run. A switch of threads can hide in one of kernel code. */
pid_t cs_schedule__run_tid(const struct cs_recording *rec, const struct cs_cpu *cpu,
			   const struct cs_chunk *chunk, const struct etm_context *context,
			   const struct cs_run_dates *when);

#endif /* __PERF_CS_SCHEDULE_H */
