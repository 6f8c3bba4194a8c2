/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Answers about code that can no longer change, and that leave nothing more to be opened,
 * tried or said. Worker threads know no other code. Only the main thread adds answers,
 * and any thread may look one up meanwhile, with no lock.
 */
#ifndef __PERF_CS_SETTLED_H
#define __PERF_CS_SETTLED_H

#include "util/cs-etm-engine/recording/mappings.h"
#include "util/etm-decoder/code.h"

#define CS_SETTLED_BITS	13

/* All that an answer depends on. */
struct cs_question {
	struct cs_view view;
	u64 address;
	u8 el;
	bool aarch64;
};

struct cs_answer;

/* Zeroed, it is empty. */
struct cs_settled {
	struct cs_answer *buckets[1 << CS_SETTLED_BITS];
	size_t nr_refusals;
};

/* @region is NULL if there is no code. If memory runs out, the answer is just not kept. */
void cs_settled__add(struct cs_settled *settled, const struct cs_question *question,
		     const struct etm_region *region);

/* Returns false if it is not settled. Else sets @region's start, and its image or NULL. */
bool cs_settled__find(const struct cs_settled *settled, const struct cs_question *question,
		      struct etm_region *region);

void cs_settled__exit(struct cs_settled *settled);

#endif /* __PERF_CS_SETTLED_H */
