// SPDX-License-Identifier: GPL-2.0
/* An event gets the branches that it asked for, whatever others on its CPU want. */
#include "fixture.h"

#define COND_USER	(PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER)

#define USER_SIDE	"u11..u9 u3..u0"
#define KERNEL_SIDE	"7..5 enter4"

static void visit_kernel(struct kunit *test)
{
	lbr_run_user(test, 0, 3);
	lbr_enter_kernel(test, 4);
	lbr_run(5, 7);
	lbr_exit_kernel(test, 8);
	lbr_run_user(test, 9, 11);
}

static void sample_a_visit(struct kunit *test, struct lbr_user *user)
{
	guard(irq)();
	lbr_model_wipe();
	visit_kernel(test);
	lbr_pmi(user);
}

/* The hardware goes by the target, so it does record the way out of the kernel. */
static void user_event_gets_no_kernel_address(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER);

	sample_a_visit(test, user);
	EXPECT_BRANCHES(test, &user->sample, USER_SIDE);
}

/* AMD runs both events. Intel tries to add the rival, and then takes it back. */
static void rival_shows_it_no_kernel_address(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require_freeze(test);
	user = lbr_open(test, ANY_USER, .pinned = 1);
	lbr_open_rival(test, ANY_USER | ANY_KERNEL);

	sample_a_visit(test, user);
	EXPECT_BRANCHES(test, &user->sample, USER_SIDE);
}

static void departed_rival_shows_it_no_kernel_address(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER, .pinned = 1);

	lbr_close(test, lbr_open_rival(test, ANY_USER | ANY_KERNEL));

	sample_a_visit(test, user);
	EXPECT_BRANCHES(test, &user->sample, USER_SIDE);
}

static void expect_each_its_own(struct kunit *test, u64 first_filter, const char *first_branches,
				u64 second_filter, const char *second_branches)
{
	struct lbr_user *first, *second;

	lbr_require(test, lbr_cpu.amd, "an LBR that events with different filters can share");
	lbr_require_freeze(test);
	first = lbr_open(test, first_filter);
	second = lbr_open(test, second_filter);

	scoped_guard(irq) {
		visit_kernel(test);
		lbr_overflow(first);
		lbr_pmi(second);
	}

	EXPECT_BRANCHES(test, &first->sample, first_branches);
	EXPECT_BRANCHES(test, &second->sample, second_branches);
}

static void kernel_event_added_last(struct kunit *test)
{
	expect_each_its_own(test, ANY_USER, USER_SIDE, ANY_KERNEL, KERNEL_SIDE);
}

static void kernel_event_added_first(struct kunit *test)
{
	expect_each_its_own(test, ANY_KERNEL, KERNEL_SIDE, ANY_USER, USER_SIDE);
}

static void events_for_different_types(struct kunit *test)
{
	expect_each_its_own(test, ANY_USER, USER_SIDE, COND_USER, "u11 u9 u3 u1");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(user_event_gets_no_kernel_address),
	KUNIT_CASE(rival_shows_it_no_kernel_address),
	KUNIT_CASE(departed_rival_shows_it_no_kernel_address),
	KUNIT_CASE(kernel_event_added_last),
	KUNIT_CASE(kernel_event_added_first),
	KUNIT_CASE(events_for_different_types),
	{}
};

LBR_TEST_SUITE(lbr_privilege, cases);
