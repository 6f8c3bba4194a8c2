/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Indexing: one pass over the trace that finds its sync points, and so fills the
 * streams with chunks. It decodes nothing, and keeps none of the bytes.
 */
#ifndef __PERF_CS_INDEX_H
#define __PERF_CS_INDEX_H

#include "aux-match.h"

struct cs_witnesses;

/*
 * Fill the streams of the recording's CPUs with undated chunks. Returns 0, -ENOMEM,
 * -EINTR after SIGINT, or -EINVAL if the file cannot be read.
 */
int cs_index__build(struct cs_recording *rec, const struct cs_segments *segments);

/*
 * The streams are dated. Say which chunks are worth decoding before their samples come:
 * for @all the samples, or only for those that have no address.
 */
void cs_index__mark_sampled(struct cs_recording *rec, const struct cs_witnesses *witnesses,
			    bool all);

#endif /* __PERF_CS_INDEX_H */
