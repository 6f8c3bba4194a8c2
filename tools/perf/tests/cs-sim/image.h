/* SPDX-License-Identifier: GPL-2.0 */
/* An arm64 ELF file, and its code as mapped at some address. */
#ifndef SIM_IMAGE_H
#define SIM_IMAGE_H

#include "util.h"

#define BUILD_ID_SIZE	20
#define PAGE_BYTES	4096

/* What perf is told about some code. Stored as it is in a captured program. */
struct mapping {
	u64 start, size, offset;
	u64 step;	/* how many blocks the program had run by then */
	u8 build_id[BUILD_ID_SIZE];
	u32 build_id_size;
	char name[256];
};

struct image {
	struct mapping map;
	struct bytes file;
};

/* Reads @name below @root. The map is the file's code, at its link address. */
struct image image__read(const char *root, const char *name);
/* The link address of the lowest instruction, which need not start a page. */
u64 image__code_start(const struct image *image);
u64 image__entry(const struct image *image);
/* NULL for a static program. */
const char *image__interpreter(const struct image *image);
u64 image__symbol(const struct image *image, const char *name);
/* The instructions from @address on, or NULL if it lies elsewhere. */
const u32 *image__code(const struct image *image, u64 address, size_t *count);

#endif /* SIM_IMAGE_H */
