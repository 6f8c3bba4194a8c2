/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pairing a witness with a visit, and the anchor that follows from it.
 */
#ifndef __PERF_CS_PROBE_H
#define __PERF_CS_PROBE_H

#include "corridor.h"
#include "visits.h"

/* Whether @witness may have been taken in @visit, if time is left aside. */
bool cs_feed__pairs(const struct cs_feed *feed, const struct cs_visit *visit,
		      const struct cs_witness *witness);

/* Whether the records leave it open that the unit was on for @witness. */
bool cs_feed__may_show(const struct cs_feed *feed, const struct cs_evidence *evidence,
			 const struct cs_witness *witness);

/* Make @visit span its repeats, so that an anchor holds whichever had the sample. */
void cs_feed__hedge(struct cs_feed *feed, struct cs_evidence *evidence, struct cs_visit *visit);

/* What follows if one of the witnesses from @first to @last was taken in @visit. */
struct cs_anchor cs_feed__anchor(const struct cs_feed *feed, const struct cs_visit *visit,
				   const struct cs_witness *first, const struct cs_witness *last);

enum cs_finding {
	CS_FINDING_DARK,	/* the trace may not show that time */
	CS_FINDING_MISS,	/* it does, and has no such exception */
	CS_FINDING_HIT,		/* it has one, though the right one may be in a gap */
	CS_FINDING_SURE_HIT,	/* it has one, and no gap there */
};

static inline bool cs_finding__is_hit(enum cs_finding finding)
{
	return finding == CS_FINDING_HIT || finding == CS_FINDING_SURE_HIT;
}

/*
 * Look for the exception of @witness where the counter read @ticks. With either hit,
 * *@found is a visit that spans all those that it may be.
 */
enum cs_finding cs_feed__probe(struct cs_feed *feed, struct cs_evidence *evidence,
				 const struct cs_witness *witness, struct cs_span ticks,
				 struct cs_visit *found);

#endif /* __PERF_CS_PROBE_H */
