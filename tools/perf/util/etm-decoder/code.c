// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "code.h"

/* Most blocks fit in one read. Longer ones are chained. */
#define BLOCK_MAX_LENGTH	32

/* JIT code comes in too many small images for each to have a mapping. */
#define MIN_MAPPED_SIZE		SZ_128K

static size_t table_size(const struct etm_image *image)
{
	return DIV_ROUND_UP(image->size, A64_INSN_SIZE) * sizeof(*image->blocks);
}

/*
 * A block is read before it is written. In fresh private memory that takes two page faults,
 * and the second interrupts every other thread to flush its TLB. In shared memory it takes one.
 */
int etm_image__init(struct etm_image *image)
{
	void *table;

	if (table_size(image) < MIN_MAPPED_SIZE)
		table = zalloc(table_size(image));
	else
		table = mmap(NULL, table_size(image), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	image->blocks = table == MAP_FAILED ? NULL : table;
	return image->blocks ? 0 : -ENOMEM;
}

void etm_image__exit(struct etm_image *image)
{
	if (table_size(image) < MIN_MAPPED_SIZE)
		free(image->blocks);
	else if (image->blocks)
		munmap(image->blocks, table_size(image));
	image->blocks = NULL;
}

static size_t read_image(struct etm_image *image, size_t offset, void *buf, size_t size)
{
	return image->read(image, offset, buf, min(size, image->size - offset));
}

static u32 make_exit(s32 place, bool simple)
{
	return (place & ETM_EXIT_PLACE) | (simple ? 0 : ETM_EXIT_NOT_SIMPLE);
}

static struct etm_block read_block(struct etm_image *image, s32 start)
{
	u8 code[BLOCK_MAX_LENGTH * A64_INSN_SIZE];
	s32 nr = read_image(image, start * A64_INSN_SIZE, code, sizeof(code)) / A64_INSN_SIZE;
	s32 limit = image->size / A64_INSN_SIZE, length = 0, offset = 0, end, target;
	enum etm_insn insn = ETM_INSN_PLAIN;
	struct etm_block block = {};

	for (; insn == ETM_INSN_PLAIN && length < nr; length++) {
		insn = a64__classify(get_unaligned_le32(code + length * A64_INSN_SIZE), &offset);
		if (image->unlinked && etm_insn__is_direct(insn) && !offset) {
			insn = ETM_INSN_PLAIN;
			break;
		}
	}
	if (!length)
		return block;

	end = start + length;
	target = end - 1 + offset;
	block.exits[0] = make_exit(end, insn == ETM_INSN_COND && end < limit) |
			 FIELD_PREP(ETM_EXIT_INSN, insn ^ ETM_INSN_COND);
	block.exits[1] = make_exit(target, etm_insn__is_direct(insn) && target > 0 && target < limit);
	return block;
}

const struct etm_block *etm_region__block(const struct etm_region *region, u64 address)
{
	struct etm_block *block;
	u64 old = 0, new;
	s32 index;

	if (!region)
		return NULL;

	index = (address - region->start) / A64_INSN_SIZE;
	block = &region->image->blocks[index];
	if (__atomic_load_n(&block->whole, __ATOMIC_ACQUIRE))
		return block;

	new = read_block(region->image, index).whole;
	if (!new)
		return NULL;
	__atomic_compare_exchange_n(&block->whole, &old, new, /*weak=*/false, __ATOMIC_RELEASE,
				    __ATOMIC_ACQUIRE);
	return block;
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
