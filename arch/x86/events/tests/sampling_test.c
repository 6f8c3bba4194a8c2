// SPDX-License-Identifier: GPL-2.0
/* The drivers take to the model, and branch sampling works for a single event. */
#include "fixture.h"

/* Tests skip by what the model has, so the driver must have found just that. */
static void driver_finds_the_modelled_cpu(struct kunit *test)
{
	KUNIT_ASSERT_NOT_NULL_MSG(test, lbr_cpu.name, "boot with lbr_model=");

	KUNIT_EXPECT_EQ(test, boot_cpu_data.x86_vendor == X86_VENDOR_AMD, lbr_cpu.amd);
	KUNIT_EXPECT_EQ(test, x86_pmu.version, lbr_cpu.version);
	KUNIT_EXPECT_EQ(test, x86_pmu.lbr_nr, lbr_cpu.depth);
	KUNIT_EXPECT_EQ(test, !!boot_cpu_has(X86_FEATURE_ARCH_LBR), lbr_cpu.arch_lbr);
	KUNIT_EXPECT_EQ(test, !!boot_cpu_has(X86_FEATURE_XSAVES), lbr_cpu.xsaves);
	KUNIT_EXPECT_EQ(test, !!x86_pmu.intel_cap.pebs_baseline, lbr_cpu.pebs);
	KUNIT_EXPECT_EQ(test, !!x86_pmu.arch_pebs, lbr_cpu.arch_pebs);
	KUNIT_EXPECT_EQ(test, !!x86_pmu.lbr_counters, lbr_cpu.branch_counters);
	KUNIT_EXPECT_EQ(test, !!boot_cpu_has(X86_FEATURE_AMD_LBR_PMC_FREEZE),
			lbr_cpu.amd && !lbr_cpu.no_freeze);
}

/* Without the freeze, only a user-only filter keeps the handler out. */
static void user_branches_are_sampled(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 3);
		lbr_run(10, 12);
		lbr_run_user(test, 4, 7);
		lbr_pmi(user);
	}

	KUNIT_EXPECT_EQ(test, user->samples, 1);
	EXPECT_BRANCHES(test, &user->sample, "u7..u0");
}

static void sampling_goes_on_after_a_pmi(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 3);
		lbr_pmi(user);
		lbr_run_user(test, 4, 7);
		lbr_pmi(user);
	}

	KUNIT_EXPECT_EQ(test, user->samples, 2);
	EXPECT_BRANCHES(test, &user->sample, "u7..u0");
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
}

static void full_lbr_gives_the_newest_branches(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require_freeze(test);
	user = lbr_open(test, ANY_KERNEL);

	scoped_guard(irq) {
		lbr_run(0, LBR_MANY - 1);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->sample, lbr_newest(test, lbr_cpu.depth));
}

static void software_filter_drops_other_types(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 8);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->sample, "u7 u5 u3 u1");
}

static void max_stack_limits_a_sample(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER, .sample_max_stack = 2);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 7);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->sample, "u7..u6");
}

static void pebs_sample_has_the_branches_of_its_record(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require(test, lbr_cpu.pebs, "PEBS records with branches");
	user = lbr_open(test, ANY_KERNEL, .precise_ip = 2);

	scoped_guard(irq) {
		lbr_run(0, 7);
		lbr_overflow(user);
		lbr_model_wipe();
		lbr_model_nmi();
	}

	KUNIT_EXPECT_EQ(test, user->samples, 1);
	EXPECT_BRANCHES(test, &user->sample, "7..0");
}

static void pebs_sample_ends_with_its_record(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require(test, lbr_cpu.arch_pebs, "architectural PEBS");
	user = lbr_open(test, ANY_USER | ANY_KERNEL, .precise_ip = 2);

	/* The first two records leave something behind the third. */
	scoped_guard(irq) {
		lbr_run(0, LBR_MANY - 1);
		lbr_overflow(user);
		lbr_pmi(user);
		lbr_run(0, LBR_MANY - 1);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->sample, lbr_newest(test, LBR_MODEL_PEBS_DEPTH));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(driver_finds_the_modelled_cpu),
	KUNIT_CASE(user_branches_are_sampled),
	KUNIT_CASE(sampling_goes_on_after_a_pmi),
	KUNIT_CASE(full_lbr_gives_the_newest_branches),
	KUNIT_CASE(software_filter_drops_other_types),
	KUNIT_CASE(max_stack_limits_a_sample),
	KUNIT_CASE(pebs_sample_has_the_branches_of_its_record),
	KUNIT_CASE(pebs_sample_ends_with_its_record),
	{}
};

LBR_TEST_SUITE(lbr_sampling, cases);
