/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What did a thread run just before this? Every rule for where a history must be
 * cut is here. Two runs are linked only if it is certain that nothing which
 * counts ran between them.
 */
#ifndef __PERF_CS_LINK_H
#define __PERF_CS_LINK_H

#include "util/cs-etm-engine/decode/run.h"

/**
 * struct cs_link - what came before a run.
 * @cut: why there is nothing to be had; or NONE.
 * @earlier: unless it is @cut, the run before. CS_REASON_USER_ENTRY has it too.
 * @vector: that took an exception, and the later run is its handler.
 */
struct cs_link {
	enum cs_reason cut;
	struct cs_run earlier;
	bool vector;
};

/* Find the run of @run's thread before it, counting only those in @scope. */
void cs_link__find(struct cs_link *link, struct cs_cache *cache, enum cs_scope scope,
		   const struct cs_run *run);

#endif /* __PERF_CS_LINK_H */
