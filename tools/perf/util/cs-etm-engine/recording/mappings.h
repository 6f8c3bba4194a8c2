/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The executable mappings of a process, at every time. Trace is dated only to
 * within a bracket, so a question names a stretch of time, and has an answer only
 * if the answer is the same all through it.
 *
 * The cost of a question grows with the log of the number of mappings, however
 * often one address was mapped.
 */
#ifndef __PERF_CS_MAPPINGS_H
#define __PERF_CS_MAPPINGS_H

#include <sys/types.h>

#include "util/dso.h"
#include "util/etm-decoder/array.h"
#include "timeset.h"

struct cs_file;
struct cs_space;
union perf_event;

enum cs_source {
	CS_SOURCE_FILE,
	CS_SOURCE_VDSO,
	CS_SOURCE_ANONYMOUS,
	CS_SOURCE_JIT,		/* a function that perf inject --jit put in a file */
	CS_SOURCE_MOVED_JIT,	/* one that is no longer where that file was made for */
	CS_SOURCE_BYTES,	/* the recording holds the code */
	CS_SOURCE_UNKNOWN,	/* the kernel made or removed code here, and did not say what */
};

/* An mmap record. There is none for munmap, but code that is gone does not run. */
struct cs_mapping {
	u64 start, last;
	u64 pgoff;
	u64 born;
	size_t order;
	enum cs_source source;
	u32 prot, flags;
	pid_t pid, tid;
	struct dso_id id;
	DECLARE_ETM_ARRAY(bytes, u8);
	struct cs_file *file;		/* found at first use, and not owned */
	u64 file_offset;		/* of @start, found with it */
	char name[];
};

/* An mmap, fork or exec. From this time, some address may hold other code than it did. */
struct cs_change {
	u64 time;
	pid_t tid;			/* who did it in a system call, or -1 */
};

/* A zeroed process has no mappings. */
struct cs_process {
	DECLARE_ETM_ARRAY(spaces, struct cs_space *);	/* oldest first */
	DECLARE_ETM_ARRAY(changes, struct cs_change);
};

/* A mapping called @name, of @size bytes. NULL if memory runs out. */
struct cs_mapping *cs_mapping__alloc(enum cs_source source, u64 start, u64 size, const char *name,
				     size_t name_length);
void cs_mapping__delete(struct cs_mapping *mapping);

/* From an MMAP or MMAP2 record, of any level. *@mapping is NULL if it is not of code. */
int cs_mapping__new(const union perf_event *event, struct cs_mapping **mapping);

/* Call these two in order of time. The process owns @mapping, even on failure. */
int cs_process__renew(struct cs_process *process, const struct cs_process *parent,
		      struct cs_change change);
int cs_process__map(struct cs_process *process, struct cs_mapping *mapping,
		    struct cs_change change);

/* Call after the last of those. Every process is sealed before any is asked about. */
int cs_process__seal(struct cs_process *process);

void cs_process__exit(struct cs_process *process);

/* The time of the last fork or exec by @time, or 0. */
u64 cs_process__renewed(const struct cs_process *process, u64 time);

/* The changes later than @when.from and not later than @when.to. Returns how many. */
size_t cs_process__changes(const struct cs_process *process, struct cs_span when,
			   const struct cs_change **first);

/**
 * struct cs_view - the answer to cs_process__view().
 * @mapping: what was at the address, or NULL.
 * @ambiguous: @mapping is NULL because it was one thing and then another.
 * @start: with @last, a range around the address for all of which the answer is the same.
 * @last: the last address of that range.
 */
struct cs_view {
	struct cs_mapping *mapping;
	bool ambiguous;
	u64 start, last;
};

struct cs_view cs_process__view(const struct cs_process *process, u64 address,
				struct cs_span when);

/* Whether any code from @start to @last was replaced by other code during @when. */
bool cs_process__replaced(const struct cs_process *process, u64 start, u64 last,
			  struct cs_span when);

#endif /* __PERF_CS_MAPPINGS_H */
