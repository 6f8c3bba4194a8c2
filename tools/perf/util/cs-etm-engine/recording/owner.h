/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose user code is being decoded. Most contexts say. For those with no ID, as in
 * a container, this dates the stretch of trace between two visits to the kernel,
 * and asks the schedule.
 */
#ifndef __PERF_CS_OWNER_H
#define __PERF_CS_OWNER_H

#include "util/etm-decoder/decoder.h"
#include "util/etm-decoder/scan.h"
#include "recording.h"

/**
 * struct cs_owner - the answer.
 * @tid: the thread, or -1 if that is in doubt.
 * @sibling: some thread of its process, or -1 if even that is.
 * @until: the offset in the chunk from which it no longer holds.
 */
struct cs_owner {
	pid_t tid;
	pid_t sibling;
	size_t until;
};

/**
 * struct cs_owner_scan - how far one chunk has been read. Zeroed to start with.
 * @scan: after the sign that ends the stretch.
 * @from: where the stretch starts...
 * @to: ...and ends.
 * @floor: the latest timestamp so far.
 * @ceiling: the next one, if @ceiling_at is beyond @to.
 * @ceiling_at: its offset.
 * @when: the stretch ran at some time in this bracket.
 */
struct cs_owner_scan {
	struct etm_scan scan;
	size_t from, to;
	u64 floor, ceiling;
	size_t ceiling_at;
	struct cs_span when;
};

/* Who ran @context at offset @pos of @chunk, whose bytes are @trace. */
struct cs_owner cs_owner__find(struct cs_owner_scan *state, const struct cs_recording *rec,
			       const struct cs_cpu *cpu, const struct cs_chunk *chunk,
			       const struct etm_chunk *trace, const struct etm_context *context,
			       size_t pos);

#endif /* __PERF_CS_OWNER_H */
