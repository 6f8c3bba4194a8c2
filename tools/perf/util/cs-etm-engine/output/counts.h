/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tallies by reason, and the summaries that the user gets of them at the end.
 */
#ifndef __PERF_CS_COUNTS_H
#define __PERF_CS_COUNTS_H

#include "util/cs-etm-engine/reason.h"

/* Zeroed to start with. */
struct cs_counts {
	u64 of[CS_NR_REASONS];
};

/* @counts has every sample. Say how many got no @what through a fault, if any did. */
void cs_counts__warn_lacking(const struct cs_counts *counts, const char *what);

/* @counts has the gaps in the trace. Say how many there were, if there were any. */
void cs_counts__warn_gaps(const struct cs_counts *counts);

#endif /* __PERF_CS_COUNTS_H */
