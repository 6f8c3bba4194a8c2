/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Add fields to a PERF_RECORD_SAMPLE, or take them out, and make the matching
 * change to the attributes of its event.
 *
 * The record is spliced and not encoded again from struct perf_sample, which
 * does not hold all of it. Every other field keeps its bytes. Nothing here
 * allocates or keeps state: the caller owns all the buffers.
 */
#ifndef __PERF_SAMPLE_EDIT_H
#define __PERF_SAMPLE_EDIT_H

#include <linux/types.h>

struct perf_event_attr;
struct perf_sample;
union perf_event;

/**
 * struct sample_edit - How the samples of one event change.
 * @add: PERF_SAMPLE_CALLCHAIN and PERF_SAMPLE_BRANCH_STACK, if the event lacks them.
 * @drop: PERF_SAMPLE_CALLCHAIN and PERF_SAMPLE_AUX, if the event has them.
 * @branch_sample_type: What an added branch stack holds. Such a stack has no
 *                      hardware index.
 */
struct sample_edit {
	u64 add;
	u64 drop;
	u64 branch_sample_type;
};

/* Make @attr describe the records that sample_edit__record() writes. */
void sample_edit__attr(const struct sample_edit *edit, struct perf_event_attr *attr);

/**
 * sample_edit__record() - Write an edited copy of a sample record.
 * @edit: The change to make.
 * @event: The record, laid out as the attributes of @sample's evsel say.
 * @sample: @event parsed, and the source of the added fields. If it has no
 *          branch stack, an empty one is added. If it has no call chain, the
 *          added one is its IP alone.
 * @copy: Room for PERF_SAMPLE_MAX_SIZE bytes.
 *
 * A copy that would be too large gives up, in this order and no more than it
 * must: the padding of its user stack dump, its oldest added branches, its
 * outermost added callers, and the far end of its stack dump, recorded call
 * chain and raw data.
 *
 * Return: 0, 1 if more than padding was given up, or -E2BIG if all of that is
 * not enough.
 */
int sample_edit__record(const struct sample_edit *edit, const union perf_event *event,
			struct perf_sample *sample, union perf_event *copy);

#endif /* __PERF_SAMPLE_EDIT_H */
