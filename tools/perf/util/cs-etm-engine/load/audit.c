// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "audit.h"

/* Beyond those that have been scanned already, this many of a CPU's chunks are. */
#define MIN_SCANS	16

/* A glance takes in at most this many of a CPU's AUX records, and scans before so many. */
#define GLANCE_RECORDS	32
#define GLANCE_SCANS	2

struct audit {
	struct cs_evidence *evidence;
	struct cs_feed *feed;
	const struct cs_timeline *timeline;
	struct cs_tally *tally;
};

static struct cs_span date(const struct audit *audit, u64 ticks)
{
	return audit->timeline ? cs_timeline__at(audit->timeline, ticks) :
				 cs_clock__convert(&audit->evidence->rec->clock, ticks);
}

static void count(const struct audit *audit, bool fits)
{
	audit->tally->hits += fits;
	audit->tally->misses += !fits;
}

/* An ETR's AUX record is late by its copy, so only its own CPU's is sure to precede a chunk. */
static void try_records(const struct audit *audit, size_t at, u64 ticks)
{
	const struct cs_feed *feed = audit->feed;
	const struct cs_chunk *chunk = &feed->cpu->stream.chunks.at[at];
	struct cs_span span = cs_chunk__when(chunk), when = date(audit, ticks);

	if (chunk->lane == ETM_ID_NONE && !cs_feed__lost_records(feed, span))
		span.from = max(span.from, cs_feed__started(feed, audit->evidence, span));
	count(audit, when.from <= span.to && when.to >= span.from);
}

static void try_switches(const struct audit *audit, const struct cs_visit *visit)
{
	const struct cs_feed *feed = audit->feed;
	struct cs_span when;
	size_t at, last;

	if (!visit->user || visit->tid <= 0 || !visit->before || !visit->after)
		return;

	when = (struct cs_span){ date(audit, visit->before).from, date(audit, visit->after).to };
	if (cs_feed__lost_records(feed, when))
		return;

	at = cs_feed__switches_before(feed, when.from);
	last = cs_feed__switches_before(feed, when.to);
	while (at < last && !cs_feed__is_slice(feed, at, visit->tid))
		at++;
	/* A thread that was there from the first, or to the last, may have no record. */
	count(audit, !at || at == feed->switches.nr || cs_feed__is_slice(feed, at, visit->tid));
}

void cs_audit__run(struct cs_evidence *evidence, struct cs_feed *feed, size_t first, size_t end,
		   const struct cs_timeline *timeline, struct cs_tally *tally)
{
	struct audit audit = { evidence, feed, timeline, tally };
	size_t step = (end - first) / MIN_SCANS + 1;

	evidence->err = evidence->err ?: cs_evidence__gather_switches(evidence);
	for (size_t at = first; at < end; at++) {
		const struct cs_leaf *leaf = &feed->leaves[at];

		if (!cs_feed__is_keyed(feed, at))
			continue;
		try_records(&audit, at, feed->dials[at].key);
		if (!leaf->scanned && (at - first) % step)
			continue;

		leaf = cs_feed__leaf(feed, evidence, at);
		if (leaf->last > feed->dials[at].key)
			try_records(&audit, at, leaf->last);
		for (size_t i = leaf->first; feed->switches.nr && i < leaf->end; i++)
			try_switches(&audit, &feed->visits.at[i]);
	}
}

/* An error shows first in the chunks next to a record. */
bool cs_audit__glance(struct cs_evidence *evidence, struct cs_feed *feed)
{
	struct cs_tally tally = {};
	struct audit audit = { evidence, feed, NULL, &tally };
	size_t scans = 0;

	for (size_t at = 0; at < feed->nr; at += feed->nr / GLANCE_RECORDS + 1, scans++) {
		size_t end = cs_feed__segment_end(feed, at);
		u64 last = scans < GLANCE_SCANS ? cs_feed__leaf(feed, evidence, end - 1)->last : 0;

		if (cs_feed__is_keyed(feed, end - 1))
			try_records(&audit, end - 1, max(last, feed->dials[end - 1].key));
		if (end < feed->nr && cs_feed__is_keyed(feed, end))
			try_records(&audit, end, feed->dials[end].key);
		at = end - 1;
	}
	return !tally.misses;
}
