/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A test of a clock that owes nothing to the samples. A program that keeps to a few
 * addresses at a steady pace fits many lines, and samples with no address fit any. But
 * trace must also lie within its AUX record, and user code in a slice of its thread.
 */
#ifndef __PERF_CS_AUDIT_H
#define __PERF_CS_AUDIT_H

#include "check.h"

/*
 * Add to @tally how @timeline fares with the chunks of @feed from @first until @end. With
 * no @timeline it is the file's conversion. Failures are left in @evidence.
 */
void cs_audit__run(struct cs_evidence *evidence, struct cs_feed *feed, size_t first, size_t end,
		   const struct cs_timeline *timeline, struct cs_tally *tally);

/* Whether the conversion puts some of those chunks within their records. It reads little trace. */
bool cs_audit__glance(struct cs_evidence *evidence, struct cs_feed *feed);

/* A right clock fails only where a timestamp is damaged. */
static inline bool cs_audit__is_passed(const struct cs_tally *tally)
{
	return tally->misses <= tally->hits / 256;
}

#endif /* __PERF_CS_AUDIT_H */
