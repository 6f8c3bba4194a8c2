/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code that only the trace can vouch for. There are two kinds: a file with no build ID,
 * and what a process had mapped before records were lost, which may have been those of
 * an exec or a dlopen.
 *
 * A walk through the wrong code can survive for a while, as a return accepts any target.
 * It does not survive for long. So before the first such code is used, a survey decodes
 * chunks from all over the recording, and code that they contradict is not used for any.
 * A chunk that the survey left out is decoded on trial before it is used, until a file
 * has passed so many trials that it is no longer in doubt.
 *
 * A chunk must give the same path each time. So verdicts are numbered, and one that comes
 * after a chunk was first used does not apply to it. How many do is its horizon.
 */
#ifndef __PERF_CS_TRUST_H
#define __PERF_CS_TRUST_H

#include "util/cs-etm-engine/recording/recording.h"
#include "images.h"

/**
 * struct cs_doubt - code in doubt that the chunk on trial has used.
 * @start: where it was...
 * @size: ...and how much of it.
 * @context: who ran it.
 * @file: its file.
 * @process: whose mapping may be out of date, or NULL.
 * @loss: if so, the lost records that make it so.
 */
struct cs_doubt {
	u64 start, size;
	struct etm_context context;
	struct cs_file *file;
	const struct cs_process *process;
	struct cs_span loss;
};

/**
 * struct cs_trust - for the whole session.
 * @rec: the recording.
 * @images: for its errors, and to keep trials quiet.
 * @trying: a chunk is on trial...
 * @doubts: ...and these are its.
 * @path: where it is decoded.
 * @chunks: what each chunk that had doubts has been through.
 * @outdated: by process, the loss after which its older mappings are not used.
 * @nr_verdicts: so far.
 * @faults: chunks with a fault that no doubt explains, which show how noisy the trace is.
 * @surveyed: the survey has begun.
 */
struct cs_trust {
	const struct cs_recording *rec;
	struct cs_images *images;
	bool trying;
	DECLARE_ETM_ARRAY(doubts, struct cs_doubt);
	struct etm_path path;
	struct hashmap chunks;
	struct hashmap outdated;
	unsigned int nr_verdicts;
	unsigned int faults;
	bool surveyed;
};

void cs_trust__init(struct cs_trust *trust, const struct cs_recording *rec,
		    struct cs_images *images);
void cs_trust__exit(struct cs_trust *trust);

enum cs_verdict {
	CS_VERDICT_NONE,
	CS_VERDICT_FILE,	/* the file is not the one that ran */
	CS_VERDICT_MAPPING,	/* the process had mapped something else by then */
};

/* A chunk wants @region. For user code, @mapping is what @process had there during @when. */
struct cs_request {
	const struct etm_context *context;
	const struct etm_region *region;
	const struct cs_process *process;
	const struct cs_mapping *mapping;
	struct cs_span when;
};

/* If not, the code may be used with no more ado. */
bool cs_trust__doubts(struct cs_trust *trust, const struct cs_request *request);

/* The part of that which can hold for one request and not another. Any thread may ask. */
bool cs_trust__doubts_mapping(struct cs_trust *trust, const struct cs_request *request);

/* Decode @chunk of @cpu into @path, asking for verdicts with @horizon. Returns 0 or -errno. */
typedef int (*cs_decode_t)(void *data, const struct cs_cpu *cpu, const struct cs_chunk *chunk,
			   unsigned int horizon, struct etm_path *path);

/*
 * @chunk wants code that is in doubt. Put it on trial, and the first time the survey's
 * chunks too, by calling @decode. Returns the chunk's horizon. Errors go to the images.
 */
unsigned int cs_trust__try(struct cs_trust *trust, cs_decode_t decode, void *data,
			   const struct cs_cpu *cpu, const struct cs_chunk *chunk);

/* What the first @horizon verdicts say of code that is in doubt. */
enum cs_verdict cs_trust__ask(struct cs_trust *trust, const struct cs_request *request,
			      unsigned int horizon);

#endif /* __PERF_CS_TRUST_H */
