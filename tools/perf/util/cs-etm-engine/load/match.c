// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <linux/kernel.h>

#include "match.h"

/* A chain is looked for from this many exceptions at an end, and is at most this long. */
#define MAX_STARTS	32
#define MAX_LINKS	64

/* Between two samples of a chain there may be this many exceptions with none. */
#define MAX_SKIP	16

/* The odds against chance, as powers of e: of a chain, and of its part before a sure sample. */
#define MIN_WEIGHT	8
#define SURE_WEIGHT	7

static bool pairs(const struct cs_stretch *stretch, size_t visit, size_t match)
{
	return cs_feed__pairs(stretch->feed, &stretch->visits[visit],
				stretch->matches[match].witness);
}

/* Two events can take their samples in one exception. */
static bool may_share(const struct cs_match *a, const struct cs_match *b)
{
	return a->witness->event != b->witness->event && a->witness->address == b->witness->address;
}

/* Indices below wrap round at 0, and so end a walk back as the count ends one forwards. */
static bool match_greedily(struct cs_stretch *stretch, int step)
{
	size_t visit = step > 0 ? 0 : stretch->nr_visits - 1, nr = stretch->end - stretch->first;

	for (size_t i = 0; i < nr; i++) {
		size_t at = step > 0 ? stretch->first + i : stretch->end - 1 - i;
		struct cs_match *match = &stretch->matches[at];

		if (i && !may_share(match, match - step))
			visit += step;
		while (visit < stretch->nr_visits && !pairs(stretch, visit, at))
			visit += step;
		if (visit >= stretch->nr_visits)
			return false;
		*(step > 0 ? &match->earliest : &match->latest) = visit;
	}
	return true;
}

/* One in how many of the samples around it has the address of the one at @at? */
static double rarity(const struct cs_stretch *stretch, size_t at)
{
	size_t first = max(stretch->first, at - min_t(size_t, at, MAX_SKIP));
	size_t last = min(stretch->end - 1, at + MAX_SKIP);
	u64 time = stretch->matches[last].witness->time - stretch->matches[first].witness->time;

	return max(1.0, stretch->matches[at].witness->apart * (last - first) / (time + 1.0));
}

/*
 * A chain is samples in a row that pair with exceptions in a row, or nearly. Returns
 * whether that from @visit and @at has the @needed weight. Its first few pairs could be
 * chance even so, and *@sure is the first sample after those.
 */
static bool is_chain(const struct cs_stretch *stretch, size_t visit, size_t at, int step,
		     double needed, size_t *sure)
{
	double weight = 0;

	for (size_t i = 0; i < MAX_LINKS && at >= stretch->first &&
	     at < stretch->end; i++, at += step) {
		size_t skipped = 0;

		if (i && may_share(&stretch->matches[at], &stretch->matches[at - step]))
			continue;
		for (; visit < stretch->nr_visits && !pairs(stretch, visit, at); visit += step) {
			if (!i || ++skipped > MAX_SKIP)
				return false;
		}
		if (visit >= stretch->nr_visits)
			return false;

		if (weight < SURE_WEIGHT + log(rarity(stretch, at)))
			*sure = at + step;
		weight += log(rarity(stretch, at) / (skipped + 1));
		visit += step;
		if (weight >= needed)
			return *sure >= stretch->first && *sure < stretch->end;
	}
	return false;
}

/* The sample nearest to one end of the stretch that it is sure to have. */
static bool find_edge(const struct cs_stretch *stretch, int step, size_t *edge)
{
	double needed = MIN_WEIGHT + SURE_WEIGHT + log(stretch->end - stretch->first);

	for (size_t i = 0; i < min_t(size_t, stretch->nr_visits, MAX_STARTS); i++) {
		size_t visit = step > 0 ? i : stretch->nr_visits - 1 - i, found = 0;

		for (size_t at = stretch->first; at < stretch->end && found < 2; at++) {
			size_t sure = at;

			if (is_chain(stretch, visit, at, step, needed, &sure)) {
				*edge = sure;
				found++;
			}
		}
		if (found == 1)
			return true;
	}
	return false;
}

static bool try_match(struct cs_stretch *stretch)
{
	struct cs_stretch sure = *stretch;
	size_t last = stretch->end - 1;

	if (!stretch->has_head || !stretch->has_tail) {
		if (stretch->first == stretch->end ||
		    (!stretch->has_head && !find_edge(stretch, 1, &sure.first)) ||
		    (!stretch->has_tail && !find_edge(stretch, -1, &last)) || sure.first > last)
			return false;
		sure.end = last + 1;
	}
	if (!match_greedily(&sure, 1) || !match_greedily(&sure, -1))
		return false;

	*stretch = sure;
	for (size_t at = sure.first; at < sure.end; at++)
		sure.matches[at].matched = true;
	return true;
}

bool cs_stretch__match(struct cs_stretch *stretch)
{
	if (try_match(stretch))
		return true;
	if (!stretch->has_head && !stretch->has_tail)
		return false;

	stretch->has_head = false;
	stretch->has_tail = false;
	return try_match(stretch);
}
