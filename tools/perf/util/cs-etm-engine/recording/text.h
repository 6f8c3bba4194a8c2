/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording says of the code that the kernel provides: its own text, its
 * modules and the vDSO. util/text-copy.h says how perf record saves them.
 *
 * The kernel's addresses are described as a process's are, so its code is looked up by time too.
 */
#ifndef __PERF_CS_TEXT_H
#define __PERF_CS_TEXT_H

#include "mappings.h"

struct perf_sample;

/**
 * struct cs_text - see above. A zeroed one is empty.
 * @kernel: the kernel's mmap record, or NULL. Its name ends in a symbol, which is at its pgoff.
 * @guest: the same for a guest's kernel.
 * @vdso: the saved vDSO, or NULL.
 * @saved: the recording holds the kernel's text. No file may then stand in for any of it.
 * @unwatched: the kernel may have patched itself unseen, so no copy of its memory will do.
 * @space: every kernel address. Where no record says more, the mapping is a file with no name.
 * @pending: the mappings for @space, until it is sealed.
 */
struct cs_text {
	struct cs_mapping *kernel;
	struct cs_mapping *guest;
	struct cs_mapping *vdso;
	bool saved;
	bool unwatched;
	struct cs_process space;
	DECLARE_ETM_ARRAY(pending, struct cs_mapping *);
};

/* Whether the record is one for cs_text__add(). */
bool cs_text__takes(const union perf_event *event);

/* These return 0 or -ENOMEM. @time is on the recording's scale. */
int cs_text__add(struct cs_text *text, const union perf_event *event,
		 const struct perf_sample *sample, u64 time);
int cs_text__seal(struct cs_text *text);

void cs_text__exit(struct cs_text *text);

#endif /* __PERF_CS_TEXT_H */
