/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A call stack, kept from the branches of one thread. It holds only frames whose
 * calls were seen, and drops them all when it can no longer vouch for them.
 */
#ifndef __PERF_ETM_CALLS_H
#define __PERF_ETM_CALLS_H

#include "path.h"

/* Beyond this depth the older half is forgotten. */
#define ETM_CALLS_MAX_DEPTH	16384

/* A zeroed stack is empty. */
struct etm_calls {
	DECLARE_ETM_ARRAY(returns, u64);		/* outermost first */
	bool whole;			/* the caller set this, and no frame was forgotten */
};

void etm_calls__clear(struct etm_calls *calls);

/* These return 0 or -ENOMEM. An exception is a call, and ERET its return. */
int etm_calls__push(struct etm_calls *calls, u64 return_address);
int etm_calls__follow(struct etm_calls *calls, const struct etm_branch *branches, size_t nr);

void etm_calls__exit(struct etm_calls *calls);

#endif /* __PERF_ETM_CALLS_H */
