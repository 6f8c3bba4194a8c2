/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder's images of the traced code: which file is behind a mapping, and which
 * part of it. If the code is not to be had, that is said once.
 */
#ifndef __PERF_CS_IMAGES_H
#define __PERF_CS_IMAGES_H

#include "util/cs-etm-engine/recording/mappings.h"
#include "util/etm-decoder/code.h"
#include "util/hashmap.h"

struct machine;

struct cs_images {
	struct hashmap files;		/* by dso */
	struct hashmap images;		/* by file and range */
	bool warned_kernel;
	bool warned_anonymous;
	int err;			/* memory ran out */
};

void cs_images__init(struct cs_images *images);
void cs_images__exit(struct cs_images *images);

/* Fill in where @region starts and its image, around @address. False if there is no code. */
bool cs_images__user(struct cs_images *images, struct machine *machine,
		     const struct cs_view *view, u64 address, bool aarch64,
		     struct etm_region *region);
bool cs_images__kernel(struct cs_images *images, struct machine *machine, u64 address,
		       bool aarch64, struct etm_region *region);

#endif /* __PERF_CS_IMAGES_H */
