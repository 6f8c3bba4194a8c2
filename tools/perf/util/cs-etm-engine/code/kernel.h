/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's code. It comes from the first of these that there is, and from no other:
 *
 *  1. the copy that perf record put in the recording;
 *  2. the one that --kcore put beside it, unless perf record or the trace speaks against it;
 *  3. vmlinux and the modules' files, less each instruction that the kernel may have patched.
 *
 * What the recording says was patched or loaded later lies over all three. The running
 * kernel's /proc/kcore will not do, as closing perf's events has patched it since.
 */
#ifndef __PERF_CS_KERNEL_H
#define __PERF_CS_KERNEL_H

#include "util/cs-etm-engine/recording/recording.h"
#include "images.h"

/* The files are NULL until they have been looked for. */
struct cs_kernel {
	const struct cs_recording *rec;
	struct cs_images *images;
	struct cs_file *kcore;
	struct cs_file *vmlinux;
	struct cs_file *guest;
};

/* Fill in where @region starts and its image, all through @when. False if there is no code. */
bool cs_kernel__find(struct cs_kernel *kernel, const struct etm_context *context, u64 address,
		     struct cs_span when, struct etm_region *region);

/* Say that @file, which gave the code at @address during @when, is in @state. */
void cs_kernel__warn(struct cs_kernel *kernel, struct cs_file *file, u64 address,
		     struct cs_span when, enum cs_file_state state);

#endif /* __PERF_CS_KERNEL_H */
