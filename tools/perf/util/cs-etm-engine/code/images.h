/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder's images of the traced code: parts of files, each with its table of
 * blocks. This owns the files and the images for the session.
 */
#ifndef __PERF_CS_IMAGES_H
#define __PERF_CS_IMAGES_H

#include "util/etm-decoder/code.h"
#include "util/hashmap.h"
#include "files.h"

/**
 * struct cs_images - see above.
 * @files: all of them.
 * @images: by file and range.
 * @quiet: nobody is waiting for this code, so say nothing if it is not to be had.
 * @said: the messages given so far by cs_images__first_time().
 * @err: memory ran out, or the recording could not be read.
 */
struct cs_images {
	struct list_head files;
	struct hashmap images;
	bool quiet;
	DECLARE_ETM_ARRAY(said, const void *);
	int err;
};

void cs_images__init(struct cs_images *images);
void cs_images__exit(struct cs_images *images);

/* A file that is still missing, and must have the build ID @id. NULL if memory runs out. */
struct cs_file *cs_images__new_file(struct cs_images *images, const struct build_id *id);

/*
 * Fill in where @region starts and its image, with the part of @section of the usable
 * @file that holds @address. False if the file ends before that, or memory runs out.
 */
bool cs_images__region(struct cs_images *images, struct cs_file *file, struct cs_section section,
		       u64 address, struct etm_region *region);

/* The file that a region from there is part of. */
struct cs_file *cs_images__file_of(const struct etm_region *region);

/* Whether to give the message @text now. Each is given once. */
bool cs_images__first_time(struct cs_images *images, const char *text);

#endif /* __PERF_CS_IMAGES_H */
