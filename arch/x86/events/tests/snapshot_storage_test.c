// SPDX-License-Identifier: GPL-2.0
/* A snapshot has storage of its own, and always reads the hardware. */
#include "fixture.h"

static struct lbr_branches snapshot;

static void sample_keeps_its_size(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER, .sample_max_stack = 2);

	user->program = lbr_snapshot_program;
	scoped_guard(irq) {
		lbr_run_user(test, 0, 7);
		lbr_pmi(user);
	}

	KUNIT_EXPECT_EQ(test, user->reserved, 2);
	EXPECT_BRANCHES(test, &user->sample, "u7..u6");
	EXPECT_BRANCHES(test, &user->snapshot, "u7..u0");
}

static void wipe_and_snapshot(struct lbr_user *user)
{
	lbr_model_wipe();
	lbr_snapshot_program(user);
}

static void empty_snapshot_does_not_empty_the_sample(struct kunit *test)
{
	struct lbr_user *user = lbr_open(test, ANY_USER);

	user->program = wipe_and_snapshot;
	scoped_guard(irq) {
		lbr_run_user(test, 0, 7);
		lbr_pmi(user);
	}

	EXPECT_BRANCHES(test, &user->sample, "u7..u0");
	EXPECT_BRANCHES(test, &user->snapshot, "");
}

static void no_byte_of_the_sample_storage_changes(struct kunit *test)
{
	const size_t size = offsetofend(struct cpu_hw_events, lbr_counters) -
			    offsetof(struct cpu_hw_events, lbr_stack);
	u8 *storage = (u8 *)raw_cpu_ptr(&cpu_hw_events) + offsetof(struct cpu_hw_events, lbr_stack);
	u8 *pattern = kunit_kmalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, pattern);
	for (size_t i = 0; i < size; i++)
		pattern[i] = i;
	lbr_open(test, COND_KERNEL);

	scoped_guard(irq) {
		memcpy(storage, pattern, size);
		lbr_run(0, 8);
		lbr_snapshot(&snapshot);
	}

	KUNIT_EXPECT_EQ(test, memcmp(storage, pattern, size), 0);
	memset(storage, 0, size);
}

static void hardware_is_read_when_all_users_are_pebs(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require(test, lbr_cpu.pebs, "PEBS records with branches");
	user = lbr_open(test, ANY_USER, .precise_ip = 2);

	scoped_guard(irq) {
		lbr_run_user(test, 0, 3);
		lbr_pmi(user);
		lbr_run_user(test, 4, 7);
		lbr_snapshot(&snapshot);
	}

	EXPECT_BRANCHES(test, &user->sample, "u3..u0");
	EXPECT_BRANCHES(test, &snapshot, "u7..u0");
}

static void pebs_sample_keeps_the_branches_of_its_record(struct kunit *test)
{
	struct lbr_user *user;

	lbr_require(test, lbr_cpu.pebs, "PEBS records with branches");
	user = lbr_open(test, ANY_KERNEL, .precise_ip = 2);
	user->program = lbr_snapshot_program;

	/* The LBR has moved on between the record and the interrupt. */
	scoped_guard(irq) {
		lbr_run(0, 3);
		lbr_overflow(user);
		lbr_model_record((unsigned long)lbr_code, 4);
		lbr_model_nmi();
	}

	KUNIT_EXPECT_EQ(test, user->reserved, 4);
	EXPECT_BRANCHES(test, &user->sample, "3..0");
	EXPECT_BRANCHES(test, &user->snapshot, "4..0");
}

/* A PMI that returns before the snapshot has stopped the LBR is on record. */
static void drop_leading_handler_branches(struct lbr_branches *branches)
{
	const u64 handler = (unsigned long)lbr_code + LBR_HANDLER_BRANCH * LBR_CODE_INSN_SIZE;

	while (branches->nr && branches->entries[0].from == handler)
		memmove(branches->entries, branches->entries + 1,
			--branches->nr * sizeof(*branches->entries));
}

/* Returns false if the snapshot was over before @step. */
static bool check_pmi_at_step(struct kunit *test, unsigned int step)
{
	struct lbr_user *user = lbr_open(test, ANY_KERNEL, .sample_max_stack = 2);
	bool nested;

	user->program = lbr_snapshot_program;
	scoped_guard(irq) {
		lbr_run(0, LBR_MANY - 1);
		nested = lbr_snapshot_with_pmi(&snapshot, user, step);
	}

	KUNIT_EXPECT_EQ(test, user->samples, 1);
	EXPECT_BRANCHES(test, &user->sample, lbr_newest(test, 2));
	EXPECT_BRANCHES(test, &user->snapshot, lbr_newest(test, lbr_cpu.depth));

	KUNIT_EXPECT_EQ(test, snapshot.nr, lbr_cpu.depth);
	drop_leading_handler_branches(&snapshot);
	EXPECT_BRANCHES(test, &snapshot, lbr_newest(test, snapshot.nr));

	KUNIT_EXPECT_EQ(test, lbr_script.exposed_reads, 0);
	KUNIT_EXPECT_TRUE(test, lbr_model_counting());
	KUNIT_EXPECT_TRUE(test, lbr_model_recording());
	lbr_close(test, user);

	return nested;
}

/*
 * A counter overflows just before a snapshot. Its PMI takes a sample and a
 * snapshot of its own, before or after each register access of the first.
 */
static void pmi_nests_at_every_step(struct kunit *test)
{
	unsigned int step = 1;

	lbr_require_freeze(test);

	while (check_pmi_at_step(test, step) && test->status != KUNIT_FAILURE)
		step++;

	kunit_info(test, "stopped at step %u\n", step);
	KUNIT_EXPECT_GT(test, step, 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sample_keeps_its_size),
	KUNIT_CASE(empty_snapshot_does_not_empty_the_sample),
	KUNIT_CASE(no_byte_of_the_sample_storage_changes),
	KUNIT_CASE(hardware_is_read_when_all_users_are_pebs),
	KUNIT_CASE(pebs_sample_keeps_the_branches_of_its_record),
	KUNIT_CASE(pmi_nests_at_every_step),
	{}
};

LBR_TEST_SUITE(lbr_snapshot_storage, cases);
