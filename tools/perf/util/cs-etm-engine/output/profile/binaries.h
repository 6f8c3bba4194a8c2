/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binaries of a profile, and which byte of which one a traced address was.
 * Places are offsets in files, so all the processes that map a file share them.
 */
#ifndef __PERF_CS_BINARIES_H
#define __PERF_CS_BINARIES_H

#include "util/cs-etm-engine/decode/run.h"

/* A range from @first to @last, or a branch. Either end of a branch may be CS_OUTSIDE. */
struct cs_pair {
	u64 first, last;
	u64 count;
};

#define CS_OUTSIDE	(~0ULL)

struct cs_pairs {
	DECLARE_ETM_ARRAY(list, struct cs_pair);
};

/**
 * struct cs_binary - a file of code, and what was counted in it.
 * @name: its path on the traced system.
 * @file: its contents; NULL unless it gets a profile.
 * @excuse: why it gets none.
 * @segments: the addresses for which its code was linked.
 * @taken: the branches that it took.
 * @gaps: how often the trace broke off in it, by reason.
 * @ranges: filled in when counting ends, in order...
 * @branches: ...as are these.
 * @stem: the name of its profiles, less the suffix.
 */
struct cs_binary {
	const char *name;
	struct cs_file *file;
	const char *excuse;
	DECLARE_ETM_ARRAY(segments, struct cs_section);
	u64 taken;
	u64 gaps[CS_NR_REASONS];
	struct cs_pairs ranges, branches;
	char *stem;
};

/* The addresses from @start to @last are in @binary, from @offset on. */
struct cs_window {
	struct cs_binary *binary;
	u64 start, last, offset;
};

/**
 * struct cs_binaries - all of them.
 * @code: the session's, which owns the files.
 * @list: the binaries.
 * @of_mapping: by struct cs_mapping or, in the kernel, by struct dso.
 * @unknown: stands for any code that cannot be named.
 * @err: memory ran out.
 */
struct cs_binaries {
	struct cs_code *code;
	DECLARE_ETM_ARRAY(list, struct cs_binary *);
	struct hashmap of_mapping;
	struct cs_binary unknown;
	int err;
};

/* @binaries is zeroed. */
void cs_binaries__init(struct cs_binaries *binaries, struct cs_code *code);
void cs_binaries__exit(struct cs_binaries *binaries);

/* What @run had at @address. There is always an answer, if only the unknown binary. */
struct cs_window cs_binaries__find(struct cs_binaries *binaries, const struct cs_run *run,
				   u64 address);

/* The address for which the code at @offset was linked. */
u64 cs_binary__address(const struct cs_binary *binary, u64 offset);

#endif /* __PERF_CS_BINARIES_H */
