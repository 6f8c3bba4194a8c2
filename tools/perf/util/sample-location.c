// SPDX-License-Identifier: GPL-2.0
#include "sample-location.h"

#include <linux/perf_event.h>

#include "branch.h"
#include "evsel.h"
#include "sample.h"

static bool has_hidden_ip(const struct perf_sample *sample)
{
	/* In a synthesized branch, which has flags, IP 0 means that trace began. */
	return !sample->ip && !sample->flags && sample->cpumode == PERF_RECORD_MISC_KERNEL &&
	       sample->evsel && sample->evsel->core.attr.exclude_kernel;
}

/*
 * If every branch was recorded, the thread ran straight from the newest target
 * to the kernel entry. That gives the block, though not the instruction.
 */
static u64 entry_from_branches(struct perf_sample *sample)
{
	const struct branch_entry *newest;

	if (!sample->branch_stack || !sample->branch_stack->nr ||
	    !(sample->evsel->core.attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY))
		return 0;

	newest = perf_sample__branch_entries(sample);
	return newest->flags.priv == PERF_BR_PRIV_USER ? newest->to : 0;
}

struct sample_location perf_sample__location(struct perf_sample *sample)
{
	u64 entry = sample->kernel_entry_ip;

	/* No file has a field for the address, so perf inject cannot pass it on. */
	if (!entry && has_hidden_ip(sample))
		entry = ip_callchain__user_ip(sample->callchain) ?: entry_from_branches(sample);

	if (entry)
		return (struct sample_location){ entry, PERF_RECORD_MISC_USER };

	return (struct sample_location){ sample->ip, sample->cpumode };
}
