/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code behind a mapping of user space: a file, the vDSO, or a function from a
 * JIT. If it is not to be had, that is said once.
 */
#ifndef __PERF_CS_USER_H
#define __PERF_CS_USER_H

#include "util/cs-etm-engine/recording/recording.h"
#include "images.h"

/* @files are those that many mappings may share, by dso. */
struct cs_user {
	const struct cs_recording *rec;
	struct cs_images *images;
	struct hashmap files;
};

void cs_user__init(struct cs_user *user, const struct cs_recording *rec, struct cs_images *images);
void cs_user__exit(struct cs_user *user);

/* Fill in where @region starts and its image, around @address. False if there is no code. */
bool cs_user__find(struct cs_user *user, const struct cs_view *view, u64 address, bool aarch64,
		   struct etm_region *region);

/* Say that the file of @mapping, which has been looked for, is in @state. */
void cs_user__warn(struct cs_user *user, const struct cs_mapping *mapping,
		   enum cs_file_state state);

#endif /* __PERF_CS_USER_H */
