// SPDX-License-Identifier: GPL-2.0
/* A snapshot returns the valid entries, and no others. */
#include "fixture.h"

static struct lbr_branches snapshot;

static void run_and_snapshot(unsigned int branches)
{
	guard(irq)();
	lbr_run(0, branches - 1);
	lbr_snapshot(&snapshot);
}

static void full_lbr(struct kunit *test)
{
	lbr_open(test, ANY_KERNEL);
	run_and_snapshot(LBR_MANY);
	EXPECT_BRANCHES(test, &snapshot, lbr_newest(test, lbr_cpu.depth));
}

static void partly_filled_lbr(struct kunit *test)
{
	lbr_open(test, ANY_KERNEL);
	run_and_snapshot(5);
	EXPECT_BRANCHES(test, &snapshot, "4..0");
}

/* With this filter, older Intel parts skip the pass that drops empty slots. */
static void partly_filled_lbr_without_a_filter(struct kunit *test)
{
	lbr_open(test, ANY_USER | ANY_KERNEL);
	run_and_snapshot(5);
	EXPECT_BRANCHES(test, &snapshot, "4..0");
}

static void filtered_entries_are_left_out(struct kunit *test)
{
	lbr_open(test, COND_KERNEL);
	run_and_snapshot(9);
	EXPECT_BRANCHES(test, &snapshot, "7 5 3 1");
}

static void room_is_respected(struct kunit *test)
{
	static const char * const buffer_after[] = { "empty*4", "7 empty*3", "7..6 empty*2" };

	lbr_open(test, ANY_KERNEL);

	for (int room = 0; room < ARRAY_SIZE(buffer_after); room++) {
		int nr;

		snapshot = (struct lbr_branches){ .nr = 4 };
		scoped_guard(irq) {
			lbr_run(0, 7);
			nr = static_call(perf_snapshot_branch_stack)(snapshot.entries, room);
		}

		KUNIT_EXPECT_EQ(test, nr, room);
		EXPECT_BRANCHES(test, &snapshot, buffer_after[room]);
	}
}

static void rest_of_the_room_is_cleared(struct kunit *test)
{
	const struct perf_branch_entry *beyond = &snapshot.entries[8];

	lbr_open(test, ANY_KERNEL);
	memset(&snapshot, 0xff, sizeof(snapshot));

	scoped_guard(irq) {
		lbr_run(0, 2);
		static_call(perf_snapshot_branch_stack)(snapshot.entries, 8);
	}

	KUNIT_EXPECT_TRUE(test, mem_is_zero(&snapshot.entries[3], 5 * sizeof(*beyond)));
	KUNIT_EXPECT_EQ(test, beyond->from, U64_MAX);
}

/* The first snapshot fills every buffer that the second could be stale from. */
static void expect_nothing_after_a_wipe(struct kunit *test)
{
	run_and_snapshot(8);
	KUNIT_ASSERT_GE(test, snapshot.nr, 8);

	lbr_model_wipe();
	lbr_snapshot(&snapshot);
	EXPECT_BRANCHES(test, &snapshot, "");
}

static void nothing_from_an_empty_lbr(struct kunit *test)
{
	lbr_open(test, ANY_USER | ANY_KERNEL);
	expect_nothing_after_a_wipe(test);
}

static void nothing_from_an_empty_xsaves_read(struct kunit *test)
{
	struct x86_perf_task_context_arch_lbr_xsave *area;

	lbr_require(test, lbr_cpu.xsaves, "XSAVES");
	lbr_open(test, ANY_KERNEL);
	expect_nothing_after_a_wipe(test);

	/* The driver did use XSAVES, and the old branches were there to be had. */
	area = this_cpu_read(cpu_hw_events.lbr_xsave);
	KUNIT_EXPECT_EQ(test, area->header.xfeatures, 0);
	KUNIT_EXPECT_NE(test, area->lbr.entries[0].from, 0);
}

static void leave_an_old_sample(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 7);
		lbr_pmi(user);
	}
	EXPECT_BRANCHES(test, &user->sample, "u7..u0");
	lbr_close(test, user);
}

/* Branches that any user-space filter would keep, recorded for someone else */
static void snapshot_foreign_branches(struct kunit *test)
{
	guard(irq)();
	for (int n = 0; n < 8; n++)
		lbr_model_record(lbr_user_code(test), n);
	lbr_snapshot(&snapshot);
}

static void nothing_without_a_user(struct kunit *test)
{
	leave_an_old_sample(test);
	snapshot_foreign_branches(test);
	EXPECT_BRANCHES(test, &snapshot, "");
}

static void nothing_when_a_guest_owns_the_lbr(struct kunit *test)
{
	lbr_require(test, !lbr_cpu.amd, "Intel");
	leave_an_old_sample(test);
	lbr_open_guest(test);

	/* The guest's own filter would drop the model's branches in any case. */
	this_cpu_write(cpu_hw_events.br_sel, X86_BR_ALL);
	snapshot_foreign_branches(test);

	EXPECT_BRANCHES(test, &snapshot, "");
	KUNIT_EXPECT_FALSE(test, lbr_model_recording());
}

static struct kunit_case cases[] = {
	KUNIT_CASE(full_lbr),
	KUNIT_CASE(partly_filled_lbr),
	KUNIT_CASE(partly_filled_lbr_without_a_filter),
	KUNIT_CASE(filtered_entries_are_left_out),
	KUNIT_CASE(room_is_respected),
	KUNIT_CASE(rest_of_the_room_is_cleared),
	KUNIT_CASE(nothing_from_an_empty_lbr),
	KUNIT_CASE(nothing_from_an_empty_xsaves_read),
	KUNIT_CASE(nothing_without_a_user),
	KUNIT_CASE(nothing_when_a_guest_owns_the_lbr),
	{}
};

LBR_TEST_SUITE(lbr_snapshot_entries, cases);
