// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "code.h"

/* Most blocks fit in one read. Longer ones are chained. */
#define BLOCK_MAX_LENGTH	32

int etm_image__init(struct etm_image *image)
{
	image->blocks = calloc(DIV_ROUND_UP(image->size, A64_INSN_SIZE), sizeof(*image->blocks));
	return image->blocks ? 0 : -ENOMEM;
}

void etm_image__exit(struct etm_image *image)
{
	zfree(&image->blocks);
}

static size_t read_image(struct etm_image *image, size_t offset, void *buf, size_t size)
{
	return image->read(image, offset, buf, min(size, image->size - offset));
}

static u8 simple_atoms(const struct etm_image *image, size_t index, const struct etm_block *block)
{
	size_t nr_insns = image->size / A64_INSN_SIZE;
	u8 simple = 0;

	if (block->insn == ETM_INSN_COND && index + block->length < nr_insns)
		simple |= ETM_SIMPLE_NOT_TAKEN;
	if (etm_insn__is_direct(block->insn) && (size_t)block->target < nr_insns)
		simple |= ETM_SIMPLE_TAKEN;
	return simple;
}

static struct etm_block read_block(struct etm_image *image, size_t index)
{
	u8 code[BLOCK_MAX_LENGTH * A64_INSN_SIZE];
	size_t nr = read_image(image, index * A64_INSN_SIZE, code, sizeof(code)) / A64_INSN_SIZE;
	struct etm_block block = { .insn = ETM_INSN_PLAIN };

	while (block.insn == ETM_INSN_PLAIN && block.length < nr) {
		u32 opcode = get_unaligned_le32(code + block.length * A64_INSN_SIZE);
		s32 offset = 0;
		enum etm_insn insn = a64__classify(opcode, &offset);

		if (image->unlinked && etm_insn__is_direct(insn) && !offset)
			break;
		block.insn = insn;
		block.target = (s32)index + block.length++ + offset;
	}
	block.simple = simple_atoms(image, index, &block);
	return block;
}

const struct etm_block *etm_image__block(struct etm_image *image, size_t index)
{
	struct etm_block *block = &image->blocks[index];

	if (!block->length)
		*block = read_block(image, index);
	return block->length ? block : NULL;
}

void etm_code__init(struct etm_code *code, etm_find_code_t find, void *data)
{
	code->find = find;
	code->data = data;
	code->context = (struct etm_context){};
	code->nr_found = 0;
}

const struct etm_region *etm_code__region(struct etm_code *code,
					  const struct etm_context *context, u64 address,
					  size_t pos)
{
	struct etm_region found, *region;

	if (!etm_context__equal(&code->context, context)) {
		code->context = *context;
		code->nr_found = 0;
	}
	for (unsigned int i = 0; i < code->nr_found && i < ETM_CODE_REGIONS; i++) {
		if (etm_region__holds(&code->regions[i], address, pos))
			return &code->regions[i];
	}

	if (!code->find(code->data, context, address, pos, &found))
		return NULL;
	region = &code->regions[code->nr_found++ % ETM_CODE_REGIONS];
	*region = found;
	return region;
}

size_t etm_region__read(const struct etm_region *region, u64 address, void *buf, size_t size)
{
	return read_image(region->image, address - region->start, buf, size);
}
