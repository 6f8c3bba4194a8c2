/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_INPUT_SAME_BUILD_H
#define __PERF_INPUT_SAME_BUILD_H

#include <string.h>

#include "util/build-id.h"

/* Old recordings pad a short ID with zeros, and so does struct build_id. */
static inline bool build_id__matches(const struct build_id *recorded, const struct build_id *found)
{
	return found->size <= recorded->size && !memcmp(found->data, recorded->data, recorded->size);
}

#endif /* __PERF_INPUT_SAME_BUILD_H */
