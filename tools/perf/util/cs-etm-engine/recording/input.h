/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading trace from the file. It is copied, not mapped: with small pages that costs less,
 * and a file that shrinks gives an error. A system call costs as much as a copy of several
 * kilobytes, so short reads that follow on from each other are served from a longer one.
 */
#ifndef __PERF_CS_INPUT_H
#define __PERF_CS_INPUT_H

#include "util/etm-decoder/array.h"

struct cs_recording;

/* Each CPU's trace lies apart, and readers go from one to another. */
#define CS_INPUT_PLACES	8

/* One thread's copies of parts of the file. Zeroed, it is ready. */
struct cs_input {
	struct cs_input_place {
		u64 offset;
		DECLARE_ETM_ARRAY(bytes, u8);
	} places[CS_INPUT_PLACES];
	unsigned int next;
};

/* Read exactly @size bytes of the file, or say why not. */
int cs_trace__read(const struct cs_recording *rec, u64 offset, void *buf, size_t size);

/* Likewise, or -ENOMEM. The @bytes last until @input is used again. */
int cs_input__get(struct cs_input *input, const struct cs_recording *rec, u64 offset, size_t size,
		  const u8 **bytes);

void cs_input__exit(struct cs_input *input);

#endif /* __PERF_CS_INPUT_H */
