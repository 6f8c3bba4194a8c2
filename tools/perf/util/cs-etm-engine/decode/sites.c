// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/cs-etm-engine/code/roles.h"
#include "sites.h"

static enum etm_role role_during(struct cs_sites *sites, u64 address, enum etm_side side,
				 struct cs_span when)
{
	struct etm_region region;

	if (!cs_code__find(&sites->cache->code, &sites->scope.context, sites->scope.tid, address,
			   when, &region))
		return ETM_ROLE_UNKNOWN;
	return cs_role__read(&region, address, side);
}

static enum etm_role find_role(struct etm_sites *etm, u64 address, enum etm_side side)
{
	struct cs_sites *sites = container_of(etm, struct cs_sites, etm);
	struct cs_span when = sites->scope.when;
	enum etm_role role = role_during(sites, address, side, when), before, after;

	if (role != ETM_ROLE_UNKNOWN)
		return role;

	/* The code was replaced at about that time. If either may switch stacks, assume so. */
	before = role_during(sites, address, side, (struct cs_span){ when.from, when.from });
	after = role_during(sites, address, side, (struct cs_span){ when.to, when.to });
	if (before == ETM_ROLE_SWITCH || after == ETM_ROLE_SWITCH)
		return ETM_ROLE_SWITCH;
	return before == after ? before : ETM_ROLE_UNKNOWN;
}

static u64 find_pad(struct etm_sites *etm, u64 address)
{
	struct cs_sites *sites = container_of(etm, struct cs_sites, etm);
	const struct cs_mapping *mapping;
	s64 distance;

	/* The call was decoded, so its file has been looked for. */
	mapping = cs_process__view(sites->process, address, sites->scope.when).mapping;
	if (!mapping || !mapping->file || mapping->file->state != CS_FILE_USABLE)
		return 0;

	if (cs_pads__find(&sites->pads, mapping->file,
			  address - mapping->start + mapping->file_offset, &distance))
		return address + distance;
	sites->cache->err = sites->cache->err ?: sites->pads.err;
	return 0;
}

void cs_sites__init(struct cs_sites *sites, struct cs_cache *cache)
{
	sites->etm.role = find_role;
	sites->etm.pad = find_pad;
	sites->cache = cache;
	cs_pads__init(&sites->pads);
}

void cs_sites__exit(struct cs_sites *sites)
{
	cs_pads__exit(&sites->pads);
	zfree(&sites->etm.memo);
}

struct etm_sites *cs_sites__of(struct cs_sites *sites, const struct cs_site_scope *scope)
{
	const struct cs_change *next = NULL;

	if (scope->context.el || !scope->context.aarch64)
		return NULL;
	sites->scope = *scope;
	sites->process = cs_threads__process(&sites->cache->rec->threads, scope->tid,
					     scope->when.to);
	if (!sites->process)
		return NULL;

	if (!sites->etm.memo)
		sites->etm.memo = calloc(ETM_SITES_MEMO, sizeof(*sites->etm.memo));
	if (!sites->etm.memo) {
		sites->cache->err = -ENOMEM;
		return NULL;
	}

	/* A process's next change names its mappings until then. No pointer is odd. */
	if (cs_process__changes(sites->process, scope->when, &next))
		sites->etm.space = 2 * sites->nr_unsettled++ + 1;
	else
		sites->etm.space = next ? (uintptr_t)next : (uintptr_t)sites->process;
	return &sites->etm;
}

enum etm_role cs_sites__role(struct cs_sites *sites, const struct cs_run *run, u64 address,
			     enum etm_side side)
{
	struct cs_site_scope scope = cs_run__site_scope(run);
	struct etm_sites *etm = cs_sites__of(sites, &scope);

	return etm ? find_role(etm, address, side) : ETM_ROLE_UNKNOWN;
}
