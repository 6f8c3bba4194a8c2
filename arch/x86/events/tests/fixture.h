/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests share: events that keep what they saw, a way to run branches,
 * and a notation for branch stacks. KUnit frees everything after each test.
 *
 * A context switch wipes the LBR. So a test acts with interrupts off, and
 * checks the results afterwards.
 */
#ifndef _X86_EVENTS_TESTS_FIXTURE_H
#define _X86_EVENTS_TESTS_FIXTURE_H

#include <kunit/test.h>

#include <asm/nmi.h>

#include "model.h"

#define ANY_KERNEL	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL)
#define ANY_USER	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER)
#define COND_KERNEL	(PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_KERNEL)

/* More branches than any LBR holds */
#define LBR_MANY	40

struct lbr_branches {
	unsigned int			nr;
	struct perf_branch_entry	entries[MAX_LBR_ENTRIES];
};

/* A sampling event on the CPU, with the results of its last overflow. */
struct lbr_user {
	struct perf_event	*event;
	/* Optional. Runs where a BPF program would: the sample's size is fixed. */
	void			(*program)(struct lbr_user *user);

	unsigned int		samples;
	unsigned int		reserved;	/* entries that the size allows for */
	struct lbr_branches	sample;		/* as it would be written out */
	u64			counts[MAX_LBR_ENTRIES];	/* the sample's branch counters */
	struct lbr_branches	snapshot;
	bool			counting;	/* after the program */
	bool			recording;
};

int lbr_test_init(struct kunit *test);

#define LBR_TEST_SUITE(suite, cases)			\
	static struct kunit_suite suite = {		\
		.name = #suite,				\
		.init = lbr_test_init,			\
		.test_cases = cases,			\
	};						\
	kunit_test_suite(suite)

/* Skips the test on a modelled CPU that it does not apply to. */
void lbr_require(struct kunit *test, bool applies, const char *what);

/* For tests of kernel branches in a PMI, which are the handler's without it */
static inline void lbr_require_freeze(struct kunit *test)
{
	lbr_require(test, !lbr_cpu.no_freeze, "freeze on PMI");
}

/* The arguments after @filter are further members of perf_event_attr. */
#define lbr_open(test, filter, ...) \
	__lbr_open(test, &(struct perf_event_attr){ .branch_sample_type = (filter), __VA_ARGS__ })

struct lbr_user *__lbr_open(struct kunit *test, struct perf_event_attr *attr);
void lbr_close(struct kunit *test, struct lbr_user *user);
/* The same as lbr_open(), for an event that the LBR may have no room for */
struct lbr_user *lbr_open_rival(struct kunit *test, u64 filter);
/* An event that Intel serves with the Branch Trace Store */
struct perf_event *lbr_open_bts(struct kunit *test);
/* Give the LBR to a guest, with the event that KVM uses. */
void lbr_open_guest(struct kunit *test);

/* Run @handler in each NMI, ahead of the driver. One to a test. */
void lbr_add_nmi_handler(struct kunit *test, nmi_handler_t handler);

/* The address of a copy of lbr_code in user space */
unsigned long lbr_user_code(struct kunit *test);

/* Take the branches from @first to @last, in the kernel or in user space. */
void lbr_run(unsigned int first, unsigned int last);
void lbr_run_user(struct kunit *test, unsigned int first, unsigned int last);
/* Take branch @n from user space into the kernel, or back. */
void lbr_enter_kernel(struct kunit *test, unsigned int n);
void lbr_exit_kernel(struct kunit *test, unsigned int n);

void lbr_overflow(struct lbr_user *user);
/* An overflow, and its NMI with no delay */
void lbr_pmi(struct lbr_user *user);

/* Take a snapshot the way the BPF helper does. */
void lbr_snapshot(struct lbr_branches *snapshot);
/* A program that takes one into @user->snapshot */
void lbr_snapshot_program(struct lbr_user *user);
/*
 * @user's counter overflows just before a snapshot, and the PMI arrives at step
 * @step of it. Returns false if the snapshot was over by then.
 */
bool lbr_snapshot_with_pmi(struct lbr_branches *snapshot, struct lbr_user *user,
			   unsigned int step);

/*
 * Spells out a stack, newest first. "handler*2 7..4 u1 empty*9" is two of the
 * NMI handler's branches, kernel branches 7 to 4, user branch 1 and nine empty
 * slots. "enter3" and "exit3" are branch 3 into and out of the kernel. Any other
 * entry is "unknown".
 */
const char *lbr_describe(struct kunit *test, const struct lbr_branches *branches);
/* The description of the newest @nr of LBR_MANY kernel branches */
const char *lbr_newest(struct kunit *test, unsigned int nr);

#define EXPECT_BRANCHES(test, branches, text) \
	KUNIT_EXPECT_STREQ(test, lbr_describe(test, branches), text)

#endif
