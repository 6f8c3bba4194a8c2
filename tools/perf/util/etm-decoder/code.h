/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The traced code. Trace says only which way each branch went, so the decoder
 * must read the code to follow it. The caller owns the code and lends it as
 * images. An image remembers its basic blocks by offset, so all the processes
 * that map it, at whatever address, share that work.
 */
#ifndef __PERF_ETM_CODE_H
#define __PERF_ETM_CODE_H

#include <linux/bitops.h>

#include "a64.h"
#include "packet.h"

/* An image reserves twice its size for blocks, and touches only what runs. */
#define ETM_IMAGE_MAX_SIZE	(16U << 20)

/*
 * A block is the code from some instruction to the next that takes an atom. Its exits say
 * where each value of that atom leads, in instructions from the start of the image. A simple
 * one is positive: it is another block of this image, and there is nothing else to do. So
 * following an atom takes one load, and no arithmetic before the next.
 *
 * The first exit also has the class of the last instruction, in a form that leaves a
 * conditional branch simple. PLAIN means that the block goes on in the next one, as it does
 * at the end of an image.
 *
 * A block is all zeros until it is read. Threads share it, so it is written whole, and once.
 */
struct etm_block {
	union {
		s32 exits[2];
		u64 whole;
	};
} __aligned(8);

#define ETM_EXIT_PLACE_BITS	27
#define ETM_EXIT_PLACE		GENMASK(ETM_EXIT_PLACE_BITS - 1, 0)	/* signed */
#define ETM_EXIT_INSN		GENMASK(30, ETM_EXIT_PLACE_BITS)
#define ETM_EXIT_NOT_SIMPLE	BIT(31)

/* The first exit, or 0. Another thread may be writing the block, or trying to. */
static inline s32 etm_block__peek(const struct etm_block *block)
{
	return __atomic_load_n(&block->exits[0], __ATOMIC_RELAXED);
}

static inline enum etm_insn etm_exit__insn(s32 first)
{
	return FIELD_GET(ETM_EXIT_INSN, (u32)first) ^ ETM_INSN_COND;
}

static inline enum etm_insn etm_block__insn(const struct etm_block *block)
{
	return etm_exit__insn(etm_block__peek(block));
}

/* The instruction after the block. */
static inline u32 etm_block__end(const struct etm_block *block)
{
	return etm_block__peek(block) & ETM_EXIT_PLACE;
}

/* That of a direct branch, which may lie outside the image. */
static inline s32 etm_block__target(const struct etm_block *block)
{
	return sign_extend64(__atomic_load_n(&block->exits[1], __ATOMIC_RELAXED),
			     ETM_EXIT_PLACE_BITS - 1);
}

/**
 * struct etm_image - a piece of code that does not change.
 * @read: copies up to @size bytes from @offset, and returns how many.
 * @size: in bytes, ETM_IMAGE_MAX_SIZE at most.
 * @unlinked: the code is not relocated. A branch to itself really goes elsewhere.
 * @blocks: one for each instruction.
 */
struct etm_image {
	size_t (*read)(struct etm_image *image, size_t offset, void *buf, size_t size);
	size_t size;
	bool unlinked;
	struct etm_block *blocks;
};

/* Where an image is mapped, until the trace reaches the offset @expires. */
struct etm_region {
	u64 start;
	struct etm_image *image;
	size_t expires;
};

/*
 * Find the code at @address for @context, as it was when the trace reached
 * offset @pos of the chunk. Returns false if it cannot be known for certain.
 */
typedef bool (*etm_find_code_t)(void *data, const struct etm_context *context, u64 address,
				size_t pos, struct etm_region *region);

#define ETM_CODE_REGIONS	16

/* The regions that one chunk has used lately. */
struct etm_code {
	etm_find_code_t find;
	void *data;
	struct etm_context context;
	struct etm_region regions[ETM_CODE_REGIONS];
	unsigned int nr_found;
};

/* The caller has set the other fields. Returns 0 or -ENOMEM. */
int etm_image__init(struct etm_image *image);
void etm_image__exit(struct etm_image *image);

void etm_code__init(struct etm_code *code, etm_find_code_t find, void *data);

/* As etm_find_code_t. The result lasts until the next call. */
const struct etm_region *etm_code__region(struct etm_code *code,
					  const struct etm_context *context, u64 address,
					  size_t pos);

static inline bool etm_region__holds(const struct etm_region *region, u64 address, size_t pos)
{
	return address - region->start < region->image->size && pos < region->expires;
}

/* The block at @address, or NULL if it cannot be read. @region may be NULL. */
const struct etm_block *etm_region__block(const struct etm_region *region, u64 address);

static inline u64 etm_region__address(const struct etm_region *region, s32 index)
{
	return region->start + (s64)index * A64_INSN_SIZE;
}

/* Copy up to @size bytes of code, and return how many. */
size_t etm_region__read(const struct etm_region *region, u64 address, void *buf, size_t size);

#endif /* __PERF_ETM_CODE_H */
