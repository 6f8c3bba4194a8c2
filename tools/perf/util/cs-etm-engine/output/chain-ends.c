// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "chain-ends.h"

#define MAX_SUMMARY	1024

static const char * const causes[CS_NR_CHAIN_ENDS] = {
	[CS_CHAIN_LOST] =
		"follow lost trace, as at each wake-up of a TRBE. Use an AUX buffer (-m,SIZE) of over twice a CPU's trace, or sample with 'perf record -g'.",
	[CS_CHAIN_GAP] =
		"follow a pause or another gap in the trace. Sample with 'perf record -g'.",
	[CS_CHAIN_JUMPED] =
		"follow a switch of stacks, or a jump to a frame that the trace leaves in doubt. Sample with 'perf record -g'.",
};

void cs_chain_ends__warn(const struct cs_chain_ends *ends)
{
	char lines[MAX_SUMMARY];
	int length = 0;
	u64 total = 0;

	for (int end = 0; end < CS_NR_CHAIN_ENDS; end++) {
		total += ends->of[end];
		if (causes[end] && ends->of[end])
			length += scnprintf(lines + length, sizeof(lines) - length,
					    "  %" PRIu64 " %s\n", ends->of[end], causes[end]);
	}
	if (length)
		ui__warning(CS_PREFIX "%" PRIu64 " of %" PRIu64 " call chains lack their outer frames:\n%s",
			    total - ends->of[CS_CHAIN_COMPLETE], total, lines);
}
