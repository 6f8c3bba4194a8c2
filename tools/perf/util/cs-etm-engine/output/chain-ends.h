/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tally of call chains that lack their outer frames, and its summary. Such a chain is
 * right as far as it goes, but its sample is missing from the totals of those callers.
 */
#ifndef __PERF_CS_CHAIN_ENDS_H
#define __PERF_CS_CHAIN_ENDS_H

#include "util/cs-etm-engine/history/callchain.h"

/* Zeroed to start with. */
struct cs_chain_ends {
	u64 of[CS_NR_CHAIN_ENDS];
};

/* @ends has every chain. Say how many ended early, if any did. */
void cs_chain_ends__warn(const struct cs_chain_ends *ends);

#endif /* __PERF_CS_CHAIN_ENDS_H */
