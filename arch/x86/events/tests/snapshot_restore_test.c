// SPDX-License-Identifier: GPL-2.0
/* A snapshot leaves on what was on, and off what was off. */
#include "fixture.h"

static struct lbr_branches snapshot;

static void running_pmu_keeps_running(struct kunit *test)
{
	struct lbr_user *user;
	bool counting;

	lbr_require_freeze(test);
	user = lbr_open(test, ANY_KERNEL);

	scoped_guard(irq) {
		lbr_run(0, 3);
		lbr_snapshot(&snapshot);
		counting = lbr_model_counting();
		lbr_run(4, 7);
		lbr_pmi(user);
	}

	KUNIT_EXPECT_TRUE(test, counting);
	/* No handler branches: the freeze is back as well. */
	EXPECT_BRANCHES(test, &user->sample, "7..0");
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
}

static void counters_stay_off_in_a_pmi(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_KERNEL);

	user->program = lbr_snapshot_program;
	scoped_guard(irq)
		lbr_pmi(user);

	KUNIT_EXPECT_EQ(test, user->samples, 1);
	KUNIT_EXPECT_FALSE(test, user->counting);
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
}

static void snapshot_twice(struct lbr_user *user)
{
	lbr_snapshot_program(user);
	lbr_snapshot_program(user);
}

static void lbr_stays_frozen_in_a_pmi(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require_freeze(test);
	user = lbr_open(test, ANY_KERNEL);
	user->program = snapshot_twice;

	scoped_guard(irq) {
		lbr_run(0, LBR_MANY - 1);
		lbr_pmi(user);
	}

	KUNIT_EXPECT_FALSE(test, user->recording);
	EXPECT_BRANCHES(test, &user->snapshot, lbr_newest(test, lbr_cpu.depth));
}

static int snapshot_nmi_handler(unsigned int type, struct pt_regs *regs)
{
	lbr_snapshot(&snapshot);
	return NMI_DONE;
}

/* Only the hardware knows of the freeze yet: the driver has not been called. */
static void lbr_stays_frozen_ahead_of_the_pmi_handler(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require_freeze(test);
	user = lbr_open(test, ANY_KERNEL);
	lbr_add_nmi_handler(test, snapshot_nmi_handler);

	scoped_guard(irq) {
		lbr_run(0, 7);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->sample, "7..0");
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
}

static void disabled_pmu_stays_disabled(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_KERNEL);
	bool counting, recording;

	scoped_guard(irq) {
		perf_pmu_disable(user->event->pmu);
		lbr_snapshot(&snapshot);
		counting = lbr_model_counting();
		recording = lbr_model_recording();
		perf_pmu_enable(user->event->pmu);
	}

	KUNIT_EXPECT_FALSE(test, counting);
	KUNIT_EXPECT_FALSE(test, recording);
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
}

static void unused_lbr_stays_off(struct kunit *test)
{
	lbr_snapshot(&snapshot);
	KUNIT_EXPECT_FALSE(test, lbr_model_recording());
}

static struct kunit_case cases[] = {
	KUNIT_CASE(running_pmu_keeps_running),
	KUNIT_CASE(counters_stay_off_in_a_pmi),
	KUNIT_CASE(lbr_stays_frozen_in_a_pmi),
	KUNIT_CASE(lbr_stays_frozen_ahead_of_the_pmi_handler),
	KUNIT_CASE(disabled_pmu_stays_disabled),
	KUNIT_CASE(unused_lbr_stays_off),
	{}
};

LBR_TEST_SUITE(lbr_snapshot_restore, cases);
