// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "tallies.h"

/* The table is replaced when a quarter is used, as a second probe is a mispredicted branch. */
#define MIN_BITS	12
#define MAX_BITS	17
#define LOAD_SHIFT	2

#define NR_STREAKS	(1 << 14)

/* Fewer branches than this do not repay the memory for streaks. */
#define MIN_COUNTED	(1 << 19)

/* @key has the ID and the length of the range, or is 0. */
struct cs_tally {
	u64 from, to, key;
	u64 count;
};

/*
 * A branch's edge and those of its sequel, which are counted as one. The first edge and the
 * sequel's atoms tell all but the last target, so @tally has that in place of the first.
 */
struct cs_streak {
	struct cs_tally tally;
	u32 sequel;
	u32 members[1 + ETM_SEQUEL_MAX_BRANCHES];	/* in the table */
};

static __always_inline struct cs_tally tally_of(u64 id, const struct etm_branch *first,
						const struct etm_branch *last)
{
	return (struct cs_tally){
		first->from, last->to, id << 32 | (u32)(first->from - first[-1].to), 0,
	};
}

static __always_inline u64 hash_of(struct cs_tally tally, u64 sequel)
{
	return (((tally.key * 2048 + tally.to) * 2048 + tally.from) ^ sequel << 32) *
	       0x9e3779b97f4a7c15ULL >> 40;
}

static __always_inline bool same_edge(const struct cs_tally *tally, struct cs_tally wanted)
{
	return likely(tally->from == wanted.from) && likely(tally->to == wanted.to) &&
	       likely(tally->key == wanted.key);
}

/* Find the @tally that is @wanted, or else the free one where it belongs. */
static __always_inline bool probe(struct cs_tally *table, unsigned int bits, struct cs_tally wanted,
				  struct cs_tally **tally)
{
	size_t mask = (BIT(bits) - 1) * sizeof(*table);

	for (size_t offset = hash_of(wanted, 0);; offset += sizeof(*table)) {
		*tally = (void *)table + (offset & mask);
		if (same_edge(*tally, wanted))
			return true;
		if (!(*tally)->key)
			return false;
	}
}

static const struct etm_branch *count_edges(const struct cs_tallies *tallies, u32 id,
					    const struct etm_branch *branch,
					    const struct etm_branch *end)
{
	struct cs_tally *table = tallies->table, *tally;
	unsigned int bits = tallies->bits;

	for (; branch < end && probe(table, bits, tally_of(id, branch, branch), &tally); branch++)
		tally->count++;
	return branch;
}

static void end_streak(struct cs_tallies *tallies, struct cs_streak *streak)
{
	for (size_t i = 0; streak->tally.key && i <= etm_sequel__branches(streak->sequel); i++)
		tallies->table[streak->members[i]].count += streak->tally.count;
	streak->tally.key = 0;
}

/* Returns false if one of its edges is not known. */
static noinline bool start_streak(struct cs_tallies *tallies, struct cs_streak *streak, u32 id,
				  const struct etm_branch *first, const struct etm_branch *last)
{
	struct cs_tally *tally;

	end_streak(tallies, streak);
	for (const struct etm_branch *branch = first; branch <= last; branch++) {
		if (!probe(tallies->table, tallies->bits, tally_of(id, branch, branch), &tally))
			return false;
		streak->members[branch - first] = tally - tallies->table;
	}
	streak->tally = tally_of(id, first, last);
	streak->sequel = first->sequel;
	return true;
}

/* It may stop a few edges short of the first that is not known. */
static const struct etm_branch *count_streaks(struct cs_tallies *tallies, u32 id,
					      const struct etm_branch *branch,
					      const struct etm_branch *end)
{
	struct cs_streak *streaks = tallies->streaks;

	while (branch < end) {
		u32 sequel = branch->sequel;
		const struct etm_branch *last = branch + etm_sequel__branches(sequel);
		struct cs_streak *streak;
		struct cs_tally wanted;

		if (unlikely(last >= end))
			break;

		wanted = tally_of(id, branch, last);
		streak = &streaks[hash_of(wanted, sequel) / sizeof(*streak) % NR_STREAKS];
		if (unlikely(!same_edge(&streak->tally, wanted) || streak->sequel != sequel) &&
		    !start_streak(tallies, streak, id, branch, last))
			break;
		streak->tally.count++;
		branch = last + 1;
	}
	return branch;
}

/* If there is no memory for them, edges go on being counted one by one. */
static void use_streaks(struct cs_tallies *tallies)
{
	size_t size = NR_STREAKS * sizeof(*tallies->streaks);

	tallies->counted = 0;
	tallies->streaks = aligned_alloc(sizeof(*tallies->streaks), size);
	if (tallies->streaks)
		memset(tallies->streaks, 0, size);
}

const struct etm_branch *cs_tallies__count(struct cs_tallies *tallies, u32 id, bool same_code,
					   const struct etm_branch *branch,
					   const struct etm_branch *end)
{
	const struct etm_branch *first = branch;

	if (!tallies->table)
		return branch;
	if (tallies->streaks)
		return count_edges(tallies, id,
				   same_code ? count_streaks(tallies, id, branch, end) : branch, end);

	branch = count_edges(tallies, id, branch, end);
	tallies->counted += branch - first;
	if (tallies->counted >= MIN_COUNTED)
		use_streaks(tallies);
	return branch;
}

static void drop_table(struct cs_tallies *tallies)
{
	zfree(&tallies->table);
	zfree(&tallies->totals);
	tallies->bits = 0;
	tallies->used = 0;
}

void cs_tallies__flush(struct cs_tallies *tallies)
{
	for (size_t i = 0; tallies->streaks && i < NR_STREAKS; i++)
		end_streak(tallies, &tallies->streaks[i]);
	for (size_t i = 0; tallies->used && i < BIT(tallies->bits); i++) {
		if (tallies->table[i].key)
			*tallies->totals[i] += tallies->table[i].count;
	}
	drop_table(tallies);
}

int cs_tallies__reserve(struct cs_tallies *tallies)
{
	unsigned int bits = clamp(tallies->bits + 2, (unsigned int)MIN_BITS, (unsigned int)MAX_BITS);

	if (tallies->used < BIT(tallies->bits) >> LOAD_SHIFT)
		return 0;

	cs_tallies__flush(tallies);
	tallies->table = aligned_alloc(sizeof(*tallies->table), sizeof(*tallies->table) << bits);
	tallies->totals = malloc(sizeof(*tallies->totals) << bits);
	if (!tallies->table || !tallies->totals) {
		drop_table(tallies);
		return -ENOMEM;
	}
	memset(tallies->table, 0, sizeof(*tallies->table) << bits);
	tallies->bits = bits;
	return 0;
}

void cs_tallies__add(struct cs_tallies *tallies, u32 id, const struct etm_branch *branch,
		     s64 *total)
{
	struct cs_tally new = tally_of(id, branch, branch), *tally;

	probe(tallies->table, tallies->bits, new, &tally);
	*tally = new;
	tallies->totals[tally - tallies->table] = total;
	tallies->used++;
}

void cs_tallies__exit(struct cs_tallies *tallies)
{
	drop_table(tallies);
	zfree(&tallies->streaks);
}
