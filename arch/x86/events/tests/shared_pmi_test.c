// SPDX-License-Identifier: GPL-2.0
/* Of the events that one PMI serves, none changes the sample of the next. */
#include "fixture.h"

#define WITH_COUNTERS	(ANY_KERNEL | PERF_SAMPLE_BRANCH_COUNTERS)

/* The handlers go by counter, so the shallow event is served before one of the others. */
static void depth_of_one_event_does_not_limit_another(struct kunit *test)
{
	struct lbr_user *before = lbr_open(test, ANY_USER);
	struct lbr_user *shallow = lbr_open(test, ANY_USER, .sample_max_stack = 2);
	struct lbr_user *after = lbr_open(test, ANY_USER);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 7);
		lbr_overflow(before);
		lbr_overflow(shallow);
		lbr_pmi(after);
	}

	EXPECT_BRANCHES(test, &before->sample, "u7..u0");
	EXPECT_BRANCHES(test, &shallow->sample, "u7..u6");
	EXPECT_BRANCHES(test, &after->sample, "u7..u0");
}

static void plain_sample_does_not_get_a_pebs_record(struct kunit *test)
{
	struct lbr_user *pebs, *plain;

	lbr_require(test, lbr_cpu.pebs, "PEBS records with branches");
	pebs = lbr_open(test, ANY_KERNEL, .precise_ip = 2);
	plain = lbr_open(test, ANY_KERNEL);

	/* The LBR has moved on between the record and the interrupt. */
	scoped_guard(irq) {
		lbr_run(0, 3);
		lbr_overflow(pebs);
		for (int n = 4; n < 8; n++)
			lbr_model_record((unsigned long)lbr_code, n);
		lbr_pmi(plain);
	}

	EXPECT_BRANCHES(test, &pebs->sample, "3..0");
	EXPECT_BRANCHES(test, &plain->sample, "7..0");
}

static void count(struct lbr_user *user, unsigned int times)
{
	while (times--)
		lbr_model_count(user->event->hw.idx);
}

static void expect_nothing_reserved(struct kunit *test, const struct lbr_branches *branches)
{
	KUNIT_EXPECT_GT(test, branches->nr, 0);
	for (int i = 0; i < branches->nr; i++)
		KUNIT_EXPECT_EQ(test, (u64)branches->entries[i].reserved, 0);
}

static void each_event_gets_its_branch_counts(struct kunit *test)
{
	struct lbr_user *first, *second;

	lbr_require(test, lbr_cpu.branch_counters, "branch counters");
	first = lbr_open(test, WITH_COUNTERS);
	second = lbr_open(test, WITH_COUNTERS);

	scoped_guard(irq) {
		count(first, 1);
		count(second, 2);
		lbr_run(0, 0);
		count(first, 3);
		count(second, 1);
		lbr_run(1, 1);
		lbr_overflow(first);
		lbr_pmi(second);
	}

	KUNIT_EXPECT_EQ(test, first->counts[1], 1);
	KUNIT_EXPECT_EQ(test, first->counts[0], 3);
	KUNIT_EXPECT_EQ(test, second->counts[1], 2);
	KUNIT_EXPECT_EQ(test, second->counts[0], 1);
	expect_nothing_reserved(test, &first->sample);
	expect_nothing_reserved(test, &second->sample);
}

static void branch_counts_reach_no_one_else(struct kunit *test)
{
	struct lbr_user *counting, *plain;

	lbr_require(test, lbr_cpu.branch_counters, "branch counters");
	counting = lbr_open(test, WITH_COUNTERS);
	plain = lbr_open(test, ANY_KERNEL);
	plain->program = lbr_snapshot_program;

	scoped_guard(irq) {
		count(counting, 2);
		lbr_run(0, 3);
		lbr_pmi(plain);
	}

	expect_nothing_reserved(test, &plain->sample);
	expect_nothing_reserved(test, &plain->snapshot);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(depth_of_one_event_does_not_limit_another),
	KUNIT_CASE(plain_sample_does_not_get_a_pebs_record),
	KUNIT_CASE(each_event_gets_its_branch_counts),
	KUNIT_CASE(branch_counts_reach_no_one_else),
	{}
};

LBR_TEST_SUITE(lbr_shared_pmi, cases);
