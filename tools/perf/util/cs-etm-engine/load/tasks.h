/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From fork, exec and mmap records to the threads and their mappings.
 */
#ifndef __PERF_CS_TASKS_H
#define __PERF_CS_TASKS_H

struct cs_sideband;
struct cs_threads;

/* Replay the task events in order of time, and take their mappings. Returns 0 or -ENOMEM. */
int cs_tasks__replay(struct cs_threads *threads, struct cs_sideband *sideband);

#endif /* __PERF_CS_TASKS_H */
