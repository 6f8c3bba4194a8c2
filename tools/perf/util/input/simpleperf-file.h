/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of the conversion share: see simpleperf.h. */
#ifndef __PERF_INPUT_SIMPLEPERF_FILE_H
#define __PERF_INPUT_SIMPLEPERF_FILE_H

#include "spool.h"

/* Part of the mapped input. It need not be aligned. */
struct simpleperf_bytes {
	const char *at;
	size_t size;
};

/* Split @size bytes off the front of @from, if it has as many. Returns them or NULL. */
static inline const char *simpleperf_bytes__take(struct simpleperf_bytes *from, u64 size)
{
	if (size > from->size)
		return NULL;

	from->at += size;
	from->size -= size;
	return from->at - size;
}

/**
 * struct simpleperf_file - a conversion.
 * @spool: the copy.
 * @system_wide: it was recorded with -a.
 * @nr_cpus: how many CPUs its trace metadata describes, once the records are copied.
 * @last_cpu: the highest of their numbers.
 */
struct simpleperf_file {
	struct spool spool;
	bool system_wide;
	u32 nr_cpus;
	u32 last_cpu;
};

/*
 * Copy the records of @init_maps and then @data. Returns NULL, or what is wrong
 * with them. Errors of the copy itself are left in its spool.
 */
const char *simpleperf__copy_records(struct simpleperf_file *file,
				     struct simpleperf_bytes init_maps, struct simpleperf_bytes data);

#endif /* __PERF_INPUT_SIMPLEPERF_FILE_H */
