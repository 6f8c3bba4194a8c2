/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A temporary perf.data file, built piece by piece from an input that cannot be
 * read where it is. It is in $TMPDIR and has no name, so it goes when perf does.
 *
 * The first error sticks, later calls do nothing, and spool__use() reports it.
 */
#ifndef __PERF_INPUT_SPOOL_H
#define __PERF_INPUT_SPOOL_H

#include <stdio.h>
#include <linux/perf_event.h>

#include "util/header.h"
#include "util/strbuf.h"

/* "PERFILE2", in the byte order of this machine. */
#define SPOOL_MAGIC	0x32454c4946524550ULL

struct perf_data;

struct spool_event {
	struct perf_event_attr attr;
	struct strbuf ids;
};

/**
 * struct spool - a file under construction. All but its data waits in memory.
 * @file: has room for the header, and then the data so far.
 * @err: 0, or the first negative errno.
 * @data_size: the size of the data.
 * @events: their attributes and IDs.
 * @nr_events: how many.
 * @index: a struct perf_file_section for each AUXTRACE record.
 * @features: the contents of each section. An empty one is left out.
 */
struct spool {
	FILE *file;
	int err;
	u64 data_size;
	struct spool_event *events;
	size_t nr_events;
	struct strbuf index;
	struct strbuf features[HEADER_LAST_FEATURE];
};

void spool__init(struct spool *spool);
void spool__exit(struct spool *spool);

/* Append to @buf, whose failure to grow is an error of @spool. */
void spool__append(struct spool *spool, struct strbuf *buf, const void *bytes, size_t size);

/* @attr may be of any size. Returns the event, until the next call, or NULL after an error. */
struct spool_event *spool__add_event(struct spool *spool, const void *attr, size_t attr_size);

/* Add one whole record. The trace of an AUXTRACE record follows by spool__add_data(). */
void spool__add_record(struct spool *spool, const struct perf_event_header *record);
void spool__add_data(struct spool *spool, const void *bytes, size_t size);

/* Take back the last AUXTRACE record and all after it. */
void spool__drop_trace(struct spool *spool);

/*
 * Finish the file, and make @data read it in place of its input. Returns 0, or
 * says what went wrong and returns a negative errno.
 */
int spool__use(struct spool *spool, struct perf_data *data);

#endif /* __PERF_INPUT_SPOOL_H */
