/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The first line for a counter of which nothing is known. Two exceptions, each
 * paired with a sample at its address, propose one. It is accepted if it pairs so
 * many more that chance cannot explain it, and no other line comes close.
 */
#ifndef __PERF_CS_ACQUIRE_H
#define __PERF_CS_ACQUIRE_H

#include "probe.h"

/* A line through anchors of @feed, in order of time, from the chunks @first to @last. */
struct cs_seed {
	struct cs_feed *feed;
	size_t first, last;
	struct cs_corridor corridor;
};

/*
 * Look in the chunks of @feed from @first until @end, and scan no more than @reach
 * of them in a row. The witnesses are grouped. A line of n pairs takes n * n from
 * *@effort, and the search ends when that is used up.
 */
bool cs_seed__acquire(struct cs_seed *seed, struct cs_evidence *evidence, struct cs_feed *feed,
		      size_t first, size_t end, size_t reach, u64 *effort);

#endif /* __PERF_CS_ACQUIRE_H */
