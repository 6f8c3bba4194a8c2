/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Indexing: one pass over the trace that finds its sync points, and so fills the
 * streams with periods. It decodes nothing, and keeps none of the bytes.
 */
#ifndef __PERF_CS_INDEX_H
#define __PERF_CS_INDEX_H

#include "segments.h"

struct cs_stream;

/* Fill the streams of the recording's CPUs. */
int cs_index__build(struct cs_recording *rec, const struct cs_segments *segments);

/* Refill @stream with the raw trace of an AUX sample. It borrows the bytes. */
int cs_index__sample(struct cs_recording *rec, struct cs_stream *stream, const u8 *bytes,
		     const struct cs_segment *segment);

#endif /* __PERF_CS_INDEX_H */
