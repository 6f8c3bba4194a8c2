/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segments. The kernel describes what it wrote to an AUX buffer in AUX records,
 * and perf copies the buffer out in AUXTRACE records. The two need not line up:
 * either can be lost, and snapshots overlap. A segment is bytes of the file that
 * lie in one of each.
 */
#ifndef __PERF_CS_AUX_MATCH_H
#define __PERF_CS_AUX_MATCH_H

#include <sys/types.h>

#include "util/etm-decoder/array.h"

struct cs_recording;
struct cs_sideband;

/**
 * struct cs_segment - see above.
 * @file_offset: where the bytes are.
 * @size: 0 if the file has none of the AUX record's bytes.
 * @after: the trace is later than this time...
 * @before: ...and earlier than this, which is CS_TIME_MAX if not known.
 * @order: the time to sort by.
 * @cpu: the CPU that closed the record, or -1.
 * @tid: the thread that did, or -1.
 * @raw: the bytes are one unit's, not in frames.
 * @continues: the bytes carry on from the segment before.
 * @lost_before: trace is missing before them.
 * @lost_after: trace is missing after them.
 */
struct cs_segment {
	u64 file_offset;
	u64 size;
	u64 after, before, order;
	int cpu;
	pid_t tid;
	bool raw;
	bool continues;
	bool lost_before;
	bool lost_after;
};

struct cs_segments {
	DECLARE_ETM_ARRAY(list, struct cs_segment);	/* in order of time */
};

/* Sorts the records in @sideband. */
int cs_segments__build(struct cs_segments *segments, const struct cs_recording *rec,
		       struct cs_sideband *sideband);

#endif /* __PERF_CS_AUX_MATCH_H */
