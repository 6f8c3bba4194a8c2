// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "check.h"

/* Each costs a scan of about one chunk. One witness in PROBE_SHARE is looked for, within limits. */
#define MIN_PROBES	48
#define MAX_PROBES	192
#define PROBE_SHARE	8

/* A trial fit pairs a few samples wrongly beside gaps, so one in this many may disagree. */
#define TOLERANCE	10

/* Probes fail for more causes, such as a gap that nothing shows. */
#define PROBE_TOLERANCE	32

static enum cs_finding probe(struct cs_evidence *evidence, const struct cs_witness *witness,
			     bool *shown)
{
	struct perf_tsc_conversion conversion = evidence->rec->clock.conversion;
	u64 ticks = perf_time_to_tsc(witness->time, &conversion);
	enum cs_finding finding;
	bool missed = false;
	struct cs_visit visit;

	etm_array__for_each(&evidence->feeds, feed) {
		if (!cs_feed__may_show(feed, evidence, witness))
			continue;
		*shown = true;
		finding = cs_feed__probe(feed, evidence, witness,
					   (struct cs_span){ ticks, ticks + 1 }, &visit);
		if (cs_finding__is_hit(finding))
			return finding;
		missed |= finding == CS_FINDING_MISS;
	}
	return missed ? CS_FINDING_MISS : CS_FINDING_DARK;
}

struct cs_tally cs_check__probe(struct cs_evidence *evidence)
{
	const struct cs_witness *witnesses = evidence->witnesses->list.at;
	size_t nr = evidence->witnesses->list.nr;
	size_t wanted = clamp(nr / PROBE_SHARE, (size_t)MIN_PROBES, (size_t)MAX_PROBES);
	size_t nr_probes = min(nr, wanted);
	struct cs_tally tally = {};

	for (size_t i = 0; i < nr_probes; i++) {
		const struct cs_witness *witness = &witnesses[nr * i / nr_probes];
		enum cs_finding finding;
		bool shown = false;

		finding = probe(evidence, witness, &shown);
		tally.hits += cs_finding__is_hit(finding);
		tally.misses += finding == CS_FINDING_MISS;
		tally.dark += finding == CS_FINDING_DARK && shown;
	}
	return tally;
}

bool cs_tally__is_clean(const struct cs_tally *probes, const struct cs_recording *rec)
{
	/* Amid so many gaps, a sample that is a little off falls in one. */
	if (rec->pausing || rec->flickers)
		return probes->hits && !probes->misses && !probes->dark;
	return !probes->misses && probes->dark * PROBE_TOLERANCE < probes->hits;
}

void cs_tally__add(struct cs_tally *tally, const struct cs_clock *clock,
		   const struct cs_anchors *anchors)
{
	etm_array__for_each(&anchors->list, anchor) {
		if ((anchor->before &&
		     cs_clock__convert(clock, anchor->before).from > anchor->by) ||
		    (anchor->after && cs_clock__convert(clock, anchor->after).to < anchor->until))
			tally->misses++;
		else
			tally->hits++;
	}
}

bool cs_check__believes(const struct cs_tally *probes, const struct cs_tally *fit,
			const struct cs_tally *records)
{
	if (fit->hits + fit->misses)
		return fit->misses <= max_t(size_t, 1, fit->hits / TOLERANCE);
	return probes->misses <= max_t(size_t, 1, probes->hits / PROBE_TOLERANCE) &&
	       records->misses <= records->hits;
}

void cs_check__judge(struct cs_clock *clock, const struct cs_tally *probes,
		     const struct cs_tally *fit, const struct cs_tally *records)
{
	clock->converts = cs_check__believes(probes, fit, records);
	pr_debug(CS_PREFIX "The file's conversion of timestamps is %s: %zu samples bear it out, and %zu contradict it.\n",
		 clock->converts ? "used" : "off", probes->hits + fit->hits,
		 probes->misses + fit->misses);
}
