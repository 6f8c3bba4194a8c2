/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A phrase is a few packets of atoms, with the branches that they make from one block.
 * Programs repeat themselves, so the native back end keeps those that it has walked. To play
 * one again takes no step for each atom, and so no loop whose end cannot be predicted.
 *
 * Each decoder has its own. They go by the block, so they hold wherever its image is mapped.
 */
#ifndef __PERF_ETM_PHRASES_H
#define __PERF_ETM_PHRASES_H

#include <linux/sizes.h>

#include "code.h"
#include "path.h"

#define ETM_PHRASE_TABLE_SIZE	SZ_1M

/*
 * To fill the table takes about as long as to walk a third of this much trace. So it is begun
 * only once for each, which spares short trace, and trace that seldom repeats.
 */
#define ETM_PHRASE_MIN_AGE	SZ_1M

/* So many branches are copied at a time, whether or not the phrase has them. It is even. */
#define ETM_PHRASE_STEP		6

/**
 * struct etm_phrase - see above.
 * @block: where it starts; NULL in a free slot.
 * @packets: their bytes, and what else tells it from others that start there.
 * @branches: with addresses from the start of the image, and counts from that of the phrase.
 * @end: likewise the address that it leads to, unless its last branch is indirect.
 * @insns: how many instructions it has.
 * @size: of @branches, in bytes.
 */
struct etm_phrase {
	const struct etm_block *block;
	u64 packets;
	const struct etm_branch *branches;
	u32 end;
	u16 insns;
	u16 size;
} __aligned(32);

/**
 * struct etm_phrases - one decoder's. Zeroed, it is ready.
 * @table: with open addressing; or NULL.
 * @free: how many more phrases it may have.
 * @store: their branches.
 * @stored: how many those are.
 * @age: the bytes of trace since the table was last emptied, or since the start.
 */
struct etm_phrases {
	struct etm_phrase *table;
	size_t free;
	struct etm_branch *store;
	size_t stored;
	size_t age;
};

/* About @size bytes of trace are to be walked. Returns whether to use @phrases for that. */
bool etm_phrases__begin(struct etm_phrases *phrases, size_t size);

void etm_phrases__exit(struct etm_phrases *phrases);

/* Find a phrase's @slot, or else the free one where it belongs. */
static __always_inline bool etm_phrases__find(struct etm_phrase *table,
					      const struct etm_block *block, u64 packets,
					      struct etm_phrase **slot)
{
	u64 hash = ((uintptr_t)block + (packets << 24)) * 0x9e3779b97f4a7c15ULL;

	for (size_t offset = hash >> 40;; offset += sizeof(**slot)) {
		*slot = (void *)table + (offset & (ETM_PHRASE_TABLE_SIZE - sizeof(**slot)));
		if (likely((*slot)->block == block) && likely((*slot)->packets == packets))
			return true;
		if (!(*slot)->block)
			return false;
	}
}

/* Keep a copy of the new @phrase and its branches. Returns false if there is no room. */
bool etm_phrases__add(struct etm_phrases *phrases, const struct etm_phrase *phrase);

/*
 * Write out its branches, for an image at @base and after @insns instructions.
 * Up to ETM_PHRASE_STEP more are overwritten.
 */
static __always_inline void etm_phrase__play(const struct etm_phrase *phrase,
					     struct etm_branch *branches, u64 base, u32 insns)
{
	typedef u64 u64x2 __attribute__((vector_size(16))) __aligned(8);
	/* A branch is three words, and the last starts with its count. */
	union { u32 halves[2]; u64 word; } last = { .halves = { insns, 0 } };
	const u64x2 steps[] = { { base, base }, { last.word, base }, { base, last.word } };
	const u64x2 *in = (const void *)phrase->branches, *end = (const void *)in + phrase->size;
	u64x2 *out = (void *)branches;

	BUILD_BUG_ON(sizeof(*branches) != 3 * sizeof(u64) || offsetof(struct etm_branch, insns) != 16);
	do {
#pragma GCC unroll 16
		for (unsigned int i = 0; i < ETM_PHRASE_STEP / 2 * ARRAY_SIZE(steps); i++)
			*out++ = *in++ + steps[i % ARRAY_SIZE(steps)];
	} while (unlikely(in < end));
}

#endif /* __PERF_ETM_PHRASES_H */
