// SPDX-License-Identifier: GPL-2.0
/* AMD freezes the LBR on a PMI only while kernel branches may be recorded. */
#include "fixture.h"

static void require_amd_freeze(struct kunit *test)
{
	lbr_require(test, lbr_cpu.amd && !lbr_cpu.no_freeze, "AMD with freeze on PMI");
}

/* The counter overflows at branch 4, and the NMI arrives after branch 7. */
static void sample_with_skid(struct kunit *test, struct lbr_user *user)
{
	guard(irq)();
	lbr_run_user(test, 0, 4);
	lbr_overflow(user);
	lbr_run_user(test, 5, 7);
	lbr_model_nmi();
}

static void user_only_stack_reaches_the_ip(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require(test, lbr_cpu.amd, "AMD");
	user = lbr_open(test, ANY_USER);

	sample_with_skid(test, user);

	EXPECT_BRANCHES(test, &user->sample, "u7..u0");
}

static void kernel_branches_keep_the_freeze(struct kunit *test)
{
	struct lbr_user *user;

	require_amd_freeze(test);
	user = lbr_open(test, ANY_USER | ANY_KERNEL);

	sample_with_skid(test, user);

	EXPECT_BRANCHES(test, &user->sample, "u4..u0");
}

static void expect_freeze_with_both(struct kunit *test, u64 first, u64 second)
{
	struct lbr_user *user;

	require_amd_freeze(test);
	user = lbr_open(test, first);
	lbr_open(test, second);

	sample_with_skid(test, user);

	EXPECT_BRANCHES(test, &user->sample, "u4..u0");
}

static void kernel_event_added_last_freezes(struct kunit *test)
{
	expect_freeze_with_both(test, ANY_USER, ANY_USER | ANY_KERNEL);
}

static void kernel_event_added_first_freezes(struct kunit *test)
{
	expect_freeze_with_both(test, ANY_USER | ANY_KERNEL, ANY_USER);
}

static void expect_no_freeze_after_closing(struct kunit *test, u64 filter)
{
	struct lbr_user *user;

	require_amd_freeze(test);
	user = lbr_open(test, ANY_USER);
	lbr_close(test, lbr_open(test, filter));

	sample_with_skid(test, user);

	EXPECT_BRANCHES(test, &user->sample, "u7..u0");
}

static void no_freeze_once_a_user_event_is_gone(struct kunit *test)
{
	expect_no_freeze_after_closing(test, ANY_USER);
}

static void no_freeze_once_the_kernel_event_is_gone(struct kunit *test)
{
	expect_no_freeze_after_closing(test, ANY_KERNEL);
}

static void last_user_turns_the_freeze_off(struct kunit *test)
{
	struct lbr_user *user;

	require_amd_freeze(test);
	user = lbr_open(test, ANY_KERNEL);
	KUNIT_EXPECT_EQ(test, *lbr_model_msr(MSR_IA32_DEBUGCTLMSR), DEBUGCTLMSR_FREEZE_LBRS_ON_PMI);

	lbr_close(test, user);
	KUNIT_EXPECT_EQ(test, *lbr_model_msr(MSR_IA32_DEBUGCTLMSR), 0);
}

static void cpu_without_the_feature_is_left_alone(struct kunit *test)
{
	static const u64 filters[] = { ANY_USER, ANY_USER | ANY_KERNEL };

	lbr_require(test, lbr_cpu.no_freeze, "AMD without freeze on PMI");

	for (int i = 0; i < ARRAY_SIZE(filters); i++) {
		struct lbr_user *user = lbr_open(test, filters[i]);

		user->program = lbr_snapshot_program;
		sample_with_skid(test, user);
		KUNIT_EXPECT_EQ(test, user->samples, 1);
		lbr_close(test, user);
	}

	KUNIT_EXPECT_EQ(test, lbr_script.debugctl_accesses, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(user_only_stack_reaches_the_ip),
	KUNIT_CASE(kernel_branches_keep_the_freeze),
	KUNIT_CASE(kernel_event_added_last_freezes),
	KUNIT_CASE(kernel_event_added_first_freezes),
	KUNIT_CASE(no_freeze_once_a_user_event_is_gone),
	KUNIT_CASE(no_freeze_once_the_kernel_event_is_gone),
	KUNIT_CASE(last_user_turns_the_freeze_off),
	KUNIT_CASE(cpu_without_the_feature_is_left_alone),
	{}
};

LBR_TEST_SUITE(lbr_amd_freeze, cases);
