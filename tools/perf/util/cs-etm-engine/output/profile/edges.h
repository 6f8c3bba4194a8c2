/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counts of edges. An edge is a range of instructions, with the branch that ends it.
 * Nearly all lie between two branches of one run, and whichever thread decoded the run
 * counts those, by address, in a table of its own.
 *
 * Only the main thread finds out which binary is at an address. A worker stops at the first
 * that is not known yet, and leaves the rest of its chunk. So binaries are met in the same
 * order with any number of threads.
 */
#ifndef __PERF_CS_EDGES_H
#define __PERF_CS_EDGES_H

#include "util/mutex.h"
#include "binaries.h"

/* The offsets @start to @last of @binary ran. Unless @target is NULL, a branch led on to @to. */
struct cs_edge {
	struct cs_binary *binary, *target;
	u64 start, last, to;
	s64 count;
};

struct cs_tallies;

/* Windows that do not overlap, in order. Those that last have an @id, which is not 0. */
struct cs_windows {
	u32 id;
	DECLARE_ETM_ARRAY(list, struct cs_window);
};

/**
 * struct cs_edges - the state for a session.
 * @binaries: knows what is at an address.
 * @lock: for the next two.
 * @all: each struct cs_edge, as key and value.
 * @lasting: the struct cs_windows of each process, from each change of its code to the next.
 * @passing: those of the current run, if code changed during it.
 * @tallies: by thread.
 * @nr_threads: how many those are.
 * @err: memory ran out on the main thread.
 */
struct cs_edges {
	struct cs_binaries *binaries;
	struct mutex lock;
	struct hashmap all;
	struct hashmap lasting;
	struct cs_windows passing;
	struct cs_tallies *tallies;
	size_t nr_threads;
	int err;
};

/* @edges is zeroed. Returns 0 or -ENOMEM. */
int cs_edges__init(struct cs_edges *edges, struct cs_binaries *binaries);

/* No job is running. @edges may still be zeroed. */
void cs_edges__exit(struct cs_edges *edges);

/* Call before the main thread's next run. */
void cs_edges__next_run(struct cs_edges *edges);

/* The binary that @run had at @address. */
struct cs_binary *cs_edges__binary(struct cs_edges *edges, const struct cs_run *run, u64 address);

/* Add @count to the range from @start to @last, and to @branch if that ends it. */
void cs_edges__add(struct cs_edges *edges, const struct cs_run *run, u64 start, u64 last,
		   const struct etm_branch *branch, int count);

/*
 * Count the edges that end with the branches of @run from @first on, which is not its first.
 * Returns the index of the first that is left, which in a job can be before the run's end.
 */
size_t cs_edges__count(struct cs_edges *edges, unsigned int thread, const struct cs_run *run,
		       const struct etm_branch *branches, size_t first);

/* No job is running. Bring the counts in @all up to date. */
void cs_edges__gather(struct cs_edges *edges);

#endif /* __PERF_CS_EDGES_H */
