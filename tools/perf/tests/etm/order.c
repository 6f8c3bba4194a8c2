// SPDX-License-Identifier: GPL-2.0
/*
 * Sorting and searching take short cuts for what is nearly in order. In any order,
 * they must give what the plain way does.
 */
#include "tests/tests.h"
#include "fixture.h"
#include "world.h"

#define MAX_ITEMS	70
#define MAX_TIME	400

struct item {
	u32 key;
	u32 was;
};

static int compare_keys(const void *a, const void *b)
{
	return etm_compare(((const struct item *)a)->key, ((const struct item *)b)->key);
}

/* The keys rise, but fall back once in @odds. */
static bool sorts(u64 *seed, u32 nr, u32 odds)
{
	struct item given[MAX_ITEMS], items[MAX_ITEMS];

	for (u32 i = 0, key = 0; i < nr; i++) {
		key = etm_test__random(seed, odds) ? key + etm_test__random(seed, 2) :
						     etm_test__random(seed, 8);
		given[i] = items[i] = (struct item){ key, i };
	}
	etm_sort(items, nr, sizeof(*items), compare_keys);

	for (u32 i = 0; i < nr; i++) {
		if (items[i].key != given[items[i].was].key ||
		    (i && (compare_keys(&items[i - 1], &items[i]) ?:
			   etm_compare(items[i - 1].was, items[i].was)) >= 0))
			return false;
	}
	return true;
}

int test__etm_sort(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 seed = 1;

	for (u32 nr = 1; nr <= MAX_ITEMS; nr++) {
		for (u32 odds = 1; odds < 1000; odds *= 3)
			TEST_ASSERT_VAL("sorted, with equals as they were", sorts(&seed, nr, odds));
	}
	return TEST_OK;
}

static bool answers(const struct cs_timeset *set, const bool *has, u64 time)
{
	u64 next = time, last = time;

	while (next < MAX_TIME && !has[next])
		next++;
	while (last && !has[last])
		last--;
	return cs_timeset__next(set, time) == (next < MAX_TIME ? next : CS_TIME_MAX) &&
	       cs_timeset__last(set, time) == last;
}

int test__etm_timeset(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 seed = 1, time = 0;

	for (u32 nr = 0; nr < MAX_ITEMS; nr++) {
		struct cs_timeset set = {};
		bool has[MAX_TIME] = {}, right = true;

		for (u32 i = 0; i < nr; i++) {
			u32 len = etm_test__random(&seed, 4);
			u32 from = etm_test__random(&seed, MAX_TIME - len);

			memset(has + from, true, len + 1);
			right &= !cs_timeset__add(&set, from, from + len);
		}
		cs_timeset__seal(&set);

		/* Steps to and fro, of every size. */
		for (u32 i = 0; i < 1000; i++) {
			u32 reach = 1 << i % 9, step = etm_test__random(&seed, 2 * reach + 1);

			time = (time + MAX_TIME - reach + step) % MAX_TIME;
			right &= answers(&set, has, time);
		}
		cs_timeset__exit(&set);
		TEST_ASSERT_VAL("the next and last times", right);
	}
	return TEST_OK;
}
