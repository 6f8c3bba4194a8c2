/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Landing pads: where an exception resumes a function that it unwinds to. This reads the
 * tables that the unwinder itself goes by, which even a stripped file has. A file's are
 * read when the first exception passes through it.
 */
#ifndef __PERF_CS_PADS_H
#define __PERF_CS_PADS_H

#include "util/hashmap.h"

struct cs_file;

struct cs_pads {
	struct hashmap files;
	int err;		/* memory ran out */
};

void cs_pads__init(struct cs_pads *pads);
void cs_pads__exit(struct cs_pads *pads);

/* Whether the instruction at @offset in @file has a pad. If so, it is *@distance bytes on. */
bool cs_pads__find(struct cs_pads *pads, const struct cs_file *file, u64 offset, s64 *distance);

#endif /* __PERF_CS_PADS_H */
