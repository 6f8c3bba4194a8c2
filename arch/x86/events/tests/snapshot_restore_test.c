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

static void counter_enables_are_restored_as_found(struct kunit *test)
{
	u64 *ctrl = lbr_model_global_ctrl();
	u64 all, before, after;

	lbr_open(test, ANY_KERNEL);

	scoped_guard(irq) {
		all = *ctrl;
		before = all & ~BIT_ULL(LBR_MODEL_COUNTERS - 1);
		*ctrl = before;
		lbr_snapshot(&snapshot);
		after = *ctrl;
		*ctrl = all;
	}

	KUNIT_EXPECT_NE(test, before, all);
	KUNIT_EXPECT_EQ(test, after, before);
}

static struct perf_event *bts;

/* This is what throttling does to each event of a group. */
static void stop_bts(struct lbr_user *user)
{
	bts->pmu->stop(bts, 0);
}

static bool bts_is_on(void)
{
	return *lbr_model_msr(MSR_IA32_DEBUGCTLMSR) & (DEBUGCTLMSR_TR | DEBUGCTLMSR_BTS);
}

static void check_bts_with_a_pmi_at_every_step(struct kunit *test, bool stop)
{
	bool nested = true;

	/* On Haswell, the driver refuses the period of 1 that selects BTS. */
	lbr_require(test, !lbr_cpu.amd && lbr_cpu.version >= 4, "BTS");
	bts = lbr_open_bts(test);

	for (unsigned int step = 1; nested && test->status != KUNIT_FAILURE; step++) {
		struct lbr_user *user = lbr_open(test, ANY_KERNEL);

		user->program = stop ? stop_bts : NULL;
		perf_event_disable(bts);
		perf_event_enable(bts);
		KUNIT_ASSERT_TRUE(test, bts_is_on());

		scoped_guard(irq)
			nested = lbr_snapshot_with_pmi(&snapshot, user, step);

		/* No read-modify-write of DEBUGCTL is safe from an NMI in its middle. */
		if (!stop || !nested || lbr_script.nmi_msr != MSR_IA32_DEBUGCTLMSR)
			KUNIT_EXPECT_EQ_MSG(test, bts_is_on(), !stop, "at step %u", step);
		lbr_close(test, user);
	}
}

static void bts_stays_off_if_a_nested_pmi_stops_it(struct kunit *test)
{
	check_bts_with_a_pmi_at_every_step(test, true);
}

static void bts_stays_on_across_a_nested_pmi(struct kunit *test)
{
	check_bts_with_a_pmi_at_every_step(test, false);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(running_pmu_keeps_running),
	KUNIT_CASE(counters_stay_off_in_a_pmi),
	KUNIT_CASE(lbr_stays_frozen_in_a_pmi),
	KUNIT_CASE(lbr_stays_frozen_ahead_of_the_pmi_handler),
	KUNIT_CASE(disabled_pmu_stays_disabled),
	KUNIT_CASE(unused_lbr_stays_off),
	KUNIT_CASE(counter_enables_are_restored_as_found),
	KUNIT_CASE(bts_stays_off_if_a_nested_pmi_stops_it),
	KUNIT_CASE(bts_stays_on_across_a_nested_pmi),
	{}
};

LBR_TEST_SUITE(lbr_snapshot_restore, cases);
