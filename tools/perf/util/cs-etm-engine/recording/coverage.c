// SPDX-License-Identifier: GPL-2.0
#include "coverage.h"

static void apply_to_sets(struct cs_coverage *coverage, void (*fn)(struct cs_timeset *set))
{
	fn(&coverage->pauses);
	fn(&coverage->toggles);
	fn(&coverage->starts);
	fn(&coverage->lost_records);
	fn(&coverage->lost_trace);
}

void cs_coverage__seal(struct cs_coverage *coverage)
{
	apply_to_sets(coverage, cs_timeset__seal);
}

void cs_coverage__exit(struct cs_coverage *coverage)
{
	apply_to_sets(coverage, cs_timeset__exit);
}
