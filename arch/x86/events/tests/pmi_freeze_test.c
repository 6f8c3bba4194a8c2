// SPDX-License-Identifier: GPL-2.0
/* The LBR stays frozen for the whole PMI, and is released once on every exit. */
#include "fixture.h"

static void require_intel_status_freeze(struct kunit *test)
{
	lbr_require(test, !lbr_cpu.amd && lbr_cpu.version >= 4, "Intel PMU version 4");
}

static void expect_one_release(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, lbr_script.releases, 1);
	KUNIT_EXPECT_EQ(test, lbr_script.late_releases, 0);
	KUNIT_EXPECT_FALSE(test, *lbr_model_status() & GLOBAL_STATUS_LBRS_FROZEN);
}

static void snapshot_in_pmi_has_no_handler_branches(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require_freeze(test);
	user = lbr_open(test, ANY_KERNEL);
	user->program = lbr_snapshot_program;

	scoped_guard(irq) {
		lbr_run(0, LBR_MANY - 1);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->snapshot, lbr_newest(test, lbr_cpu.depth));
}

static void released_after_the_overflow_handler(struct kunit *test)
{
	struct lbr_user *user;

	require_intel_status_freeze(test);
	user = lbr_open(test, ANY_KERNEL);

	scoped_guard(irq)
		lbr_pmi(user);

	KUNIT_EXPECT_EQ(test, user->samples, 1);
	KUNIT_EXPECT_FALSE(test, user->recording);
	expect_one_release(test);
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
}

static int claim_nmi(unsigned int type, struct pt_regs *regs)
{
	return NMI_HANDLED;
}

static void status_with_only_the_freeze_bit(struct kunit *test)
{
	struct lbr_user *user;

	require_intel_status_freeze(test);
	user = lbr_open(test, ANY_KERNEL);

	/* The driver finds no overflow, and so leaves the NMI to someone else. */
	lbr_add_nmi_handler(test, claim_nmi);
	scoped_guard(irq) {
		*lbr_model_status() = GLOBAL_STATUS_LBRS_FROZEN;
		lbr_model_nmi();
	}

	KUNIT_EXPECT_EQ(test, user->samples, 0);
	expect_one_release(test);
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
}

static void overflow_once_more(struct lbr_user *user)
{
	if (user->samples == 1)
		lbr_overflow(user);
}

static void second_pass_sees_the_same_branches(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require(test, !lbr_cpu.amd, "Intel");
	user = lbr_open(test, ANY_KERNEL);
	user->program = overflow_once_more;

	scoped_guard(irq) {
		lbr_run(0, 7);
		lbr_pmi(user);
	}

	KUNIT_EXPECT_EQ(test, user->samples, 2);
	EXPECT_BRANCHES(test, &user->sample, "7..0");
	KUNIT_EXPECT_EQ(test, lbr_script.releases, lbr_cpu.version >= 4 ? 1 : 0);
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
}

static void released_when_the_pmu_is_disabled(struct kunit *test)
{
	struct lbr_user *user;

	require_intel_status_freeze(test);
	user = lbr_open(test, ANY_KERNEL);

	scoped_guard(irq) {
		lbr_overflow(user);
		perf_pmu_disable(user->event->pmu);
		lbr_model_nmi();
		perf_pmu_enable(user->event->pmu);
	}

	KUNIT_EXPECT_EQ(test, user->samples, 1);
	expect_one_release(test);
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
}

static void released_when_the_loop_is_stuck(struct kunit *test)
{
	struct lbr_user *user;

	require_intel_status_freeze(test);
	user = lbr_open(test, ANY_KERNEL);

	/* The driver warns once per boot: no earlier PMI may have got stuck. */
	kunit_warning_suppress(test) {
		scoped_guard(irq) {
			lbr_script.stuck_status = GLOBAL_STATUS_COND_CHG;
			*lbr_model_status() |= GLOBAL_STATUS_COND_CHG;
			lbr_pmi(user);
			*lbr_model_status() &= ~GLOBAL_STATUS_COND_CHG;
		}
		KUNIT_EXPECT_SUPPRESSED_WARNING_COUNT(test, 1);
	}

	expect_one_release(test);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(snapshot_in_pmi_has_no_handler_branches),
	KUNIT_CASE(released_after_the_overflow_handler),
	KUNIT_CASE(status_with_only_the_freeze_bit),
	KUNIT_CASE(second_pass_sees_the_same_branches),
	KUNIT_CASE(released_when_the_pmu_is_disabled),
	KUNIT_CASE(released_when_the_loop_is_stuck),
	{}
};

LBR_TEST_SUITE(lbr_pmi_freeze, cases);
