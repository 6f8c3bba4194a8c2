/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The answer to the decoder's question: what code did this context have at this
 * address, at this point of the trace?
 */
#ifndef __PERF_CS_LOOKUP_H
#define __PERF_CS_LOOKUP_H

#include "util/cs-etm-engine/recording/owner.h"
#include "util/etm-decoder/decoder.h"
#include "util/etm-decoder/scan.h"
#include "kernel.h"
#include "settled.h"
#include "survey.h"
#include "trust.h"
#include "user.h"

/* For the whole session. */
struct cs_code {
	struct cs_recording *rec;
	struct cs_images images;
	struct cs_user user;
	struct cs_kernel kernel;
	struct cs_trust trust;
	struct cs_settled settled;
	struct cs_reader reader;	/* for the chunk before the one being decoded */
	cs_walk_t walk;			/* the way to the trace in AUX samples */
	bool need_kernel;		/* someone wants the kernel's branches */
	size_t tail;			/* as in struct etm_chunk, if only samples want any */
};

/**
 * struct cs_code_finder - for one chunk; what it takes to find its code.
 * @code: the session's.
 * @cpu: where it ran.
 * @chunk: the chunk.
 * @trace: its bytes, once they are read.
 * @ends_in_sample: it is the last of an AUX sample.
 * @trial: if it is on trial; else NULL. See trust.h.
 * @owners: for contexts that name no thread.
 * @interval: the bytes between two timestamps. Worked out only if the code changes.
 * @interval.scan: at its end.
 * @interval.from: its first offset.
 * @interval.to: the offset after it.
 * @interval.start: when the first was.
 * @interval.end: when the second was.
 * @interval.first_visit: the offset of the first sign of a visit to the kernel...
 * @interval.last_visit: ...and of the last; 0 if there is none.
 */
struct cs_code_finder {
	struct cs_code *code;
	const struct cs_cpu *cpu;
	const struct cs_chunk *chunk;
	const struct etm_chunk *trace;
	bool ends_in_sample;
	struct cs_trial *trial;
	struct cs_owner_scan owners;
	struct {
		struct etm_scan scan;
		size_t from, to;
		struct cs_span start, end;
		size_t first_visit, last_visit;
	} interval;
};

void cs_code__init(struct cs_code *code, struct cs_recording *rec);
void cs_code__exit(struct cs_code *code);

/*
 * For reading again what was decoded: the code at @address for thread @tid all through
 * @when. @region does not expire. If there is no code, nothing is said.
 */
bool cs_code__find(struct cs_code *code, const struct etm_context *context, pid_t tid,
		   u64 address, struct cs_span when, struct etm_region *region);

/*
 * Decode the chunk of @finder, which is in @stream. Start with @trace and the fields after
 * @trial zeroed. Returns 0 or -errno. In a job, only settled code is used.
 */
int cs_code_finder__decode(struct cs_code_finder *finder, const struct cs_stream *stream,
			   struct cs_reader *reader, struct etm_decoder *decoder,
			   struct etm_path *path);

#endif /* __PERF_CS_LOOKUP_H */
