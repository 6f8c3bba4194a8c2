/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples and exceptions, paired by order alone. Where the trace has no gap, the
 * samples' addresses are a subsequence of the exceptions'. Each sample then lies
 * between its earliest match and its latest, whatever the others are paired with.
 *
 *	exceptions	A  B  C  B  D  E
 *	samples		A  B - - B     E	the second is in one of the two Bs
 */
#ifndef __PERF_CS_MATCH_H
#define __PERF_CS_MATCH_H

#include "probe.h"

/* If @matched, the exception of @witness is among those from @earliest to @latest. */
struct cs_match {
	struct cs_witness *witness;
	size_t earliest, latest;
	bool matched;
};

/**
 * struct cs_stretch - trace with no gap, and the samples that may be from it.
 * @feed: whose.
 * @visits: its exceptions, in order.
 * @nr_visits: how many.
 * @matches: the samples, in order.
 * @first: the first that it may have...
 * @end: ...and where those end.
 * @has_head: it has all from @first on, until it ends.
 * @has_tail: it has all until @end, from when it begins.
 */
struct cs_stretch {
	const struct cs_feed *feed;
	const struct cs_visit *visits;
	size_t nr_visits;
	struct cs_match *matches;
	size_t first, end;
	bool has_head, has_tail;
};

/*
 * Narrow the samples to those that the stretch is sure to have, and match them.
 * Returns false if none can be. If the samples show that it lacks its head or its
 * tail after all, that is put right.
 */
bool cs_stretch__match(struct cs_stretch *stretch);

#endif /* __PERF_CS_MATCH_H */
