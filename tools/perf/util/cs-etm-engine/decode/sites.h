/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Answers a call stack's questions about user code, from the code that a run executed.
 */
#ifndef __PERF_CS_SITES_H
#define __PERF_CS_SITES_H

#include "util/cs-etm-engine/code/pads.h"
#include "util/etm-decoder/calls.h"
#include "run.h"

/* Whose code, and when. */
struct cs_site_scope {
	struct etm_context context;
	pid_t tid;
	struct cs_span when;
};

/**
 * struct cs_sites - for the whole session.
 * @etm: what the call stack is given.
 * @cache: its @err is set if memory runs out.
 * @pads: of all files.
 * @scope: that of the latest cs_sites__of().
 * @process: the process of that.
 * @nr_unsettled: how many scopes have had a change of mappings within them.
 */
struct cs_sites {
	struct etm_sites etm;
	struct cs_cache *cache;
	struct cs_pads pads;
	struct cs_site_scope scope;
	const struct cs_process *process;
	uintptr_t nr_unsettled;
};

/* @sites is zeroed. */
void cs_sites__init(struct cs_sites *sites, struct cs_cache *cache);
void cs_sites__exit(struct cs_sites *sites);

static inline struct cs_site_scope cs_run__site_scope(const struct cs_run *run)
{
	return (struct cs_site_scope){ run->etm.context, run->tid, run->when.during };
}

/* NULL unless that is A64 user code of a known process. It lasts until the next call. */
struct etm_sites *cs_sites__of(struct cs_sites *sites, const struct cs_site_scope *scope);

/* One question about the code of @run. */
enum etm_role cs_sites__role(struct cs_sites *sites, const struct cs_run *run, u64 address,
			     enum etm_side side);

#endif /* __PERF_CS_SITES_H */
