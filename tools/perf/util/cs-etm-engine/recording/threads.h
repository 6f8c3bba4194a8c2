/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The life of each thread ID through the whole recording. perf's own threads
 * know only the present, and keep their mappings across exec.
 */
#ifndef __PERF_CS_THREADS_H
#define __PERF_CS_THREADS_H

#include <sys/types.h>

#include "util/etm-decoder/array.h"
#include "util/hashmap.h"
#include "mappings.h"

struct cs_cpu;

/**
 * struct cs_slice - a time for which a thread was on a CPU.
 * @in: when it came, or as early as it may have.
 * @out: when it left, or as late as it may have.
 * @cpu: NULL if that CPU has no trace unit.
 * @stay: the same for slices with no migration between them, and rising.
 * @slips: how often, so far, it came back from another CPU to a unit that had stayed on.
 */
struct cs_slice {
	u64 in, out;
	struct cs_cpu *cpu;
	u32 stay;
	u32 slips;
};

/* IDs are used again, so the process that one belongs to can change. */
struct cs_life {
	u64 since;
	pid_t pid;
};

/**
 * struct cs_thread - a thread ID.
 * @tid: which.
 * @lives: in order of time.
 * @slices: in order of time.
 * @process: what has had this number as its process ID.
 * @has_threads: that has had others.
 * @own_cpu: stands in for the CPUs that it ran on, if no record says which.
 */
struct cs_thread {
	pid_t tid;
	DECLARE_ETM_ARRAY(lives, struct cs_life);
	DECLARE_ETM_ARRAY(slices, struct cs_slice);
	struct cs_process process;
	bool has_threads;
	struct cs_cpu *own_cpu;
};

#define CS_NR_HANDY_THREADS	1024

struct cs_threads {
	struct hashmap by_tid;
	struct cs_thread *handy[CS_NR_HANDY_THREADS];	/* the newest, by the ID's low bits */
	bool any_renamed;	/* a process that has had threads went on to exec */
};

/* For tables whose key is an integer or a pointer. */
void cs_hashmap__init(struct hashmap *map);

/* The value for @key, which is made of @size zeros if it is new. NULL if memory runs out. */
void *cs_hashmap__findnew(struct hashmap *map, long key, size_t size);

/* Frees the values too. */
void cs_hashmap__exit(struct hashmap *map);

void cs_threads__init(struct cs_threads *threads);
void cs_threads__exit(struct cs_threads *threads);

struct cs_thread *cs_threads__find(const struct cs_threads *threads, pid_t tid);
struct cs_thread *cs_threads__findnew(struct cs_threads *threads, pid_t tid);

/* The process ID of @tid at @time, or -1. */
pid_t cs_threads__pid(const struct cs_threads *threads, pid_t tid, u64 time);

/*
 * The ID that the records give, at @time, to the thread that the trace calls @tid. A thread
 * that execs takes its leader's ID, but CONTEXTIDR keeps the old one until the next switch.
 */
pid_t cs_threads__renamed(const struct cs_threads *threads, pid_t tid, u64 time);

/* Its process, or NULL. */
const struct cs_process *cs_threads__process(const struct cs_threads *threads, pid_t tid,
					     u64 time);

#endif /* __PERF_CS_THREADS_H */
