/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace inside AUX samples, with no part of it twice. Each sample copies the newest bytes
 * of a buffer, so samples that come close together overlap. Those are joined into one excerpt:
 *
 *	sample 1:	..|.....|..
 *	sample 2:	      ..|.....|...		| is a sync point
 *	excerpt:	..|.....|.....|...
 *
 * No record tells where in the buffer a sample lay. So two are joined if the later holds the
 * last chunk of the earlier. If it does not, they have no chunk in common.
 */
#ifndef __PERF_CS_EXCERPTS_H
#define __PERF_CS_EXCERPTS_H

#include "util/cs-etm-engine/recording/recording.h"

struct perf_sample;

/* Takes the first @nr_chunks of @stream, which lasts only for the call. */
typedef int (*cs_excerpt_fn)(void *data, struct cs_stream *stream, size_t nr_chunks);

/**
 * struct cs_excerpts - the state for a session.
 * @rec: the recording.
 * @take: gets each excerpt when it is complete.
 * @data: for @take.
 * @of_buffer: the excerpt that each buffer's next sample may add to.
 */
struct cs_excerpts {
	const struct cs_recording *rec;
	cs_excerpt_fn take;
	void *data;
	struct hashmap of_buffer;
};

void cs_excerpts__init(struct cs_excerpts *excerpts, const struct cs_recording *rec,
		       cs_excerpt_fn take, void *data);

/* @excerpts may still be zeroed. */
void cs_excerpts__exit(struct cs_excerpts *excerpts);

/* These return 0, -ENOMEM or an error from @take. @sample has trace. */
int cs_excerpts__add(struct cs_excerpts *excerpts, const struct perf_sample *sample);
int cs_excerpts__flush(struct cs_excerpts *excerpts);

#endif /* __PERF_CS_EXCERPTS_H */
