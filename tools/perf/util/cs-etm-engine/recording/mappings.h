/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The executable mappings of a process, at every time. Trace is dated only to
 * within a bracket, so a question names a stretch of time, and has an answer only
 * if the answer is the same all through it.
 */
#ifndef __PERF_CS_MAPPINGS_H
#define __PERF_CS_MAPPINGS_H

#include <sys/types.h>
#include <linux/rbtree.h>

#include "util/dso.h"
#include "util/etm-decoder/array.h"
#include "timeset.h"

struct cs_file;
struct cs_space;
union perf_event;

/* An mmap record. There is none for munmap, but code that is gone does not run. */
struct cs_mapping {
	struct rb_node node;
	u64 start, last, subtree_last;
	u64 pgoff;
	u64 born;
	size_t order;
	u32 prot, flags;
	pid_t pid, tid;
	struct dso_id id;
	struct cs_file *file;		/* found at first use, and not owned */
	u64 file_offset;		/* of @start, found with it */
	char name[];
};

/* From this time, some address may hold other code than it did. */
struct cs_change {
	u64 time;
	pid_t tid;			/* who did it */
};

/* A zeroed process has no mappings. */
struct cs_process {
	DECLARE_ETM_ARRAY(spaces, struct cs_space *);	/* oldest first */
	DECLARE_ETM_ARRAY(changes, struct cs_change);
};

/* *@mapping is NULL if the record is not of user code. Free it with free(). */
int cs_mapping__new(const union perf_event *event, struct cs_mapping **mapping);

/* Call these two in order of time. The process owns @mapping, even on failure. */
int cs_process__renew(struct cs_process *process, const struct cs_process *parent,
		      struct cs_change change);
int cs_process__map(struct cs_process *process, struct cs_mapping *mapping,
		    struct cs_change change);

void cs_process__exit(struct cs_process *process);

/* The changes later than @when.from and not later than @when.to. Returns how many. */
size_t cs_process__changes(const struct cs_process *process, struct cs_span when,
			   const struct cs_change **first);

/**
 * struct cs_view - the answer to cs_process__view().
 * @mapping: what was at the address, or NULL.
 * @ambiguous: @mapping is NULL because it was one thing and then another.
 * @start: with @last, the part of @mapping around the address that nothing replaced.
 * @last: the last address of that part.
 */
struct cs_view {
	struct cs_mapping *mapping;
	bool ambiguous;
	u64 start, last;
};

struct cs_view cs_process__view(const struct cs_process *process, u64 address,
				struct cs_span when);

#endif /* __PERF_CS_MAPPINGS_H */
