// SPDX-License-Identifier: GPL-2.0
/*
 * Threads ran so, a sample was taken then, and it must hold these branches.
 */
#include "tests/tests.h"
#include "util/branch.h"
#include "util/callchain.h"
#include "util/cs-etm-engine/history/branches.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "world.h"

#define DEPTH		4
#define KERNEL_START	800

static struct evsel evsel;
static char text[128];

static bool place(int cpu, u64 time, u64 ip)
{
	struct perf_sample sample = {
		.evsel = &evsel, .tid = THREAD, .cpu = cpu, .time = time, .ip = ip,
		.cpumode = ip && ip < KERNEL_START ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL,
	};
	struct cs_trigger trigger;

	load_world();
	return cs_trigger__init(&trigger, &sample) &&
	       !cs_placer__place(&world.placer, &sample, &trigger);
}

static struct cs_point placed_point(void)
{
	const struct cs_run *run = world.placer.candidates;

	return (struct cs_point){ run, run->etm.end_branch, run->etm.end };
}

static bool says(const char *expected)
{
	pr_debug("found '%s', expected '%s'\n", text, expected);
	return !strcmp(text, expected);
}

/* A sample of THREAD gets these branches, newest first; or is "unplaced" or "ambiguous". */
static bool gets(enum cs_scope scope, int cpu, u64 time, u64 ip, const char *expected)
{
	struct branch_stack *stack = must(cs_branch_stack__new(DEPTH));
	int length = 0;

	text[0] = '\0';
	if (!place(cpu, time, ip)) {
		strcpy(text, "unplaced");
	} else if (world.placer.nr > 1) {
		strcpy(text, "ambiguous");
	} else {
		struct cs_point point = placed_point();

		cs_branches__collect(&world.cache, &point, scope, time, stack, DEPTH);
	}
	for (u64 i = 0; i < stack->nr; i++)
		length += scnprintf(text + length, sizeof(text) - length, "%s%d>%d",
				    i ? " " : "", (int)stack->entries[i].from,
				    (int)stack->entries[i].to);
	free(stack);
	return says(expected);
}

static bool user_gets(int cpu, u64 time, u64 ip, const char *expected)
{
	return gets(CS_SCOPE_USER, cpu, time, ip, expected);
}

static bool gets_chain(int cpu, u64 time, u64 ip, const char *expected)
{
	struct ip_callchain *chain = must(cs_callchain__new(DEPTH));
	int length = 0;

	if (place(cpu, time, ip)) {
		struct cs_point point = placed_point();

		cs_callchains__collect(&world.chains, &point, CS_SCOPE_ALL, true, chain, DEPTH);
	}
	text[0] = '\0';
	for (u64 i = 1; i < chain->nr; i++)
		length += scnprintf(text + length, sizeof(text) - length, "%s%d",
				    i > 1 ? " " : "", (int)chain->ips[i]);
	free(chain);
	return says(expected);
}

static int test__kernel_visits(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); jump(24, 40); exception(ETM_EXCEPTION_CALL, 44, 20);
	resume(THREAD, 44, 30); jump(48, 60); irq(64, 40);
	resume(OTHER_THREAD, 64, 50); jump(900, 904); irq(64, 60);
	resume(THREAD, 64, 70); jump(68, 80); jump(84, 100); irq(104, 80);
	resume(THREAD, 500, 90); jump(504, 520); irq(524, 100);

	TEST_ASSERT_VAL("IP 0 in a system call", user_gets(0, 25, 0, "24>40 8>20"));
	TEST_ASSERT_VAL("which adds no entry", user_gets(0, 45, 64, "48>60 24>40 8>20"));
	TEST_ASSERT_VAL("nor does another thread",
			user_gets(0, 85, 104, "84>100 68>80 48>60 24>40"));
	TEST_ASSERT_VAL("a signal cuts", user_gets(0, 105, 524, "504>520"));
	TEST_ASSERT_VAL("a system call is no interrupt", user_gets(0, 25, 44, "unplaced"));
	TEST_ASSERT_VAL("the other thread's interrupt", user_gets(0, 65, 64, "unplaced"));

	world.rec.scope = CS_SCOPE_ALL;
	begin(THREAD, 1, false, 1000, 110); end(ETM_END_OFF, 1004);
	resume(THREAD, 524, 120); jump(528, 540); irq(544, 130);
	TEST_ASSERT_VAL("a traced kernel that stops is a gap", user_gets(0, 135, 544, "528>540"));
	end_world();
	return TEST_OK;
}

static int test__sparse_timestamps(struct test_suite *test __maybe_unused,
				   int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); irq(24, 0);
	resume(THREAD, 24, 0); jump(28, 40); irq(44, 0);

	TEST_ASSERT_VAL("the IP decides", user_gets(0, 50, 24, "8>20"));
	TEST_ASSERT_VAL("IP 0 cannot", user_gets(0, 50, 0, "ambiguous"));

	resume(THREAD, 44, 0); end(ETM_END_OVERFLOW, 44);
	TEST_ASSERT_VAL("a gap may hide the same IP", user_gets(0, 50, 24, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__migration(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int lost = 0; lost <= 1; lost++) {
		new_world();
		on_cpu(THREAD, 0, 9, 19);
		on_cpu(THREAD, 1, 29, 39);
		on_cpu(THREAD, 0, 49, 59);
		loop_once(0, 10, 100);
		if (!lost)
			loop_once(1, 30, 200);
		loop_once(0, 50, 300);

		TEST_ASSERT_VAL("the other CPU's part comes between, or else cuts",
				user_gets(0, 56, 4, lost ? "300>4" : "300>4 200>4 100>4"));
	}
	end_world();
	return TEST_OK;
}

static int test__other_events(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	on_cpu(THREAD, 0, 9, 59);
	on_cpu(THREAD, 1, 69, 99);
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); irq(24, 0);
	resume(THREAD, 24, 0); jump(28, 24); exception(ETM_EXCEPTION_DATA_FAULT, 24, 0);
	resume(THREAD, 24, 0); jump(32, 24); exception(ETM_EXCEPTION_DATA_DEBUG, 24, 0);
	resume(THREAD, 24, 0); jump(36, 20); exception(ETM_EXCEPTION_CALL, 24, 50);

	TEST_ASSERT_VAL("an interrupt", user_gets(0, 30, 24, "8>20"));
	evsel.core.attr.type = PERF_TYPE_SOFTWARE;
	evsel.core.attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	TEST_ASSERT_VAL("a fault", user_gets(0, 30, 24, "28>24 8>20"));
	evsel.core.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	TEST_ASSERT_VAL("a switch is no exception", user_gets(0, 30, 24, "unplaced"));
	evsel.core.attr.type = PERF_TYPE_BREAKPOINT;
	TEST_ASSERT_VAL("a watchpoint", user_gets(0, 30, 24, "32>24 28>24 8>20"));
	evsel.core.attr.type = PERF_TYPE_TRACEPOINT;
	TEST_ASSERT_VAL("a system call", user_gets(0, 55, 24, "36>20 32>24 28>24 8>20"));
	evsel.core.attr = (struct perf_event_attr){};
	TEST_ASSERT_VAL("IP 0 just after a switch", user_gets(1, 70, 0, "36>20 32>24 28>24 8>20"));
	evsel.core.attr.type = PERF_TYPE_TRACEPOINT;
	TEST_ASSERT_VAL("the call's end, elsewhere", user_gets(1, 75, 24, "36>20 32>24 28>24 8>20"));
	TEST_ASSERT_VAL("a second is another call's", user_gets(1, 80, 24, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__strobes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	world.rec.strobed = true;
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); irq(24, 20);
	resume(THREAD, 24, 30); jump(28, 40); irq(44, 40);
	resume(THREAD, 100, 0); jump(104, 120); irq(124, 0);
	resume(THREAD, 124, 90); end(ETM_END_FILTERED, 128);

	TEST_ASSERT_VAL("a sample with an IP", user_gets(0, 25, 24, "8>20"));
	TEST_ASSERT_VAL("IP 0 may be from a dark time", user_gets(0, 25, 0, "unplaced"));
	TEST_ASSERT_VAL("the window closed in the kernel", user_gets(0, 45, 44, "unplaced"));
	TEST_ASSERT_VAL("the next may not have opened yet", user_gets(0, 50, 124, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__pauses(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	world.rec.pausing = true;
	loop_once(0, 10, 100);
	loop_once(0, 50, 200);
	TEST_ASSERT_VAL("a sync point alone is no gap", user_gets(0, 56, 4, "200>4 100>4"));

	toggle(CS_TIMES_PAUSES, 0, 17);
	toggle(CS_TIMES_RESUMES, 0, 48);
	TEST_ASSERT_VAL("the sample that paused", user_gets(0, 17, 0, "100>4"));
	TEST_ASSERT_VAL("one in the gap, at the same IP", user_gets(0, 30, 4, "unplaced"));
	TEST_ASSERT_VAL("a resume at the paused address", user_gets(0, 56, 4, "200>4"));

	during(CS_TIMES_LOST_RECORDS, 0, 56, 60);
	TEST_ASSERT_VAL("a lost sample may have paused", user_gets(0, 70, 0, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__kernel_trace(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	world.rec.scope = CS_SCOPE_ALL;
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); exception(ETM_EXCEPTION_CALL, 24, 20);
	begin(THREAD, 1, false, 800, 0); jump(804, 820); irq(824, 30);
	begin(THREAD, 1, false, 900, 0); stamp(35); branch(ETM_INSN_ERET, 904, 824);
	end(ETM_END_FLOWS_ON, 824);
	begin(THREAD, 1, false, 824, 40); branch(ETM_INSN_ERET, 828, 24); end(ETM_END_FLOWS_ON, 24);
	begin(THREAD, 0, false, 24, 50); jump(28, 40); irq(44, 60);

	TEST_ASSERT_VAL("not its own handler",
			gets(CS_SCOPE_ALL, 0, 37, 824, "804>820 24>800 8>20"));
	TEST_ASSERT_VAL("kernel only", gets(CS_SCOPE_KERNEL, 0, 37, 824, "804>820"));
	TEST_ASSERT_VAL("IP 0", user_gets(0, 37, 0, "8>20"));
	TEST_ASSERT_VAL("both", gets(CS_SCOPE_ALL, 0, 65, 44, "28>40 828>24 904>824 824>900"));
	TEST_ASSERT_VAL("user only", user_gets(0, 65, 44, "28>40 8>20"));
	TEST_ASSERT_VAL("after the handler returned", gets(CS_SCOPE_ALL, 0, 45, 824, "unplaced"));

	begin(THREAD, 1, false, 800, 0); jump(804, 820); irq(824, 70);
	begin(THREAD, 1, false, 900, 0); end(ETM_END_OFF, 904);
	during(CS_TIMES_STOPPED, 0, 75, 99);
	TEST_ASSERT_VAL("after the unit stopped in a handler",
			gets(CS_SCOPE_ALL, 0, 90, 824, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__call_chains(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); branch(ETM_INSN_CALL, 8, 100); branch(ETM_INSN_IND_CALL, 104, 200);
	irq(204, 20);
	resume(THREAD, 204, 30); branch(ETM_INSN_RETURN, 208, 108); branch(ETM_INSN_CALL, 112, 300);
	irq(304, 40);
	resume(THREAD, 304, 50);
	branch(ETM_INSN_LINK_JUMP, 308, 16);
	branch(ETM_INSN_CALL, 20, 400);
	irq(404, 60);

	TEST_ASSERT_VAL("two calls", gets_chain(0, 25, 204, "204 108 12"));
	TEST_ASSERT_VAL("across an interrupt", gets_chain(0, 45, 0, "304 116 12"));
	TEST_ASSERT_VAL("longjmp() leaves no stale frames", gets_chain(0, 65, 404, "404 24"));
	TEST_ASSERT_VAL("an earlier sample, later", gets_chain(0, 25, 204, "204 108 12"));
	end_world();
	return TEST_OK;
}

static struct test_case tests__etm_history[] = {
	TEST_CASE("Visits to the kernel", kernel_visits),
	TEST_CASE("Sparse timestamps", sparse_timestamps),
	TEST_CASE("Migration", migration),
	TEST_CASE("Other events", other_events),
	TEST_CASE("Strobes", strobes),
	TEST_CASE("Pauses", pauses),
	TEST_CASE("Each kind of gap in each mode", etm_cuts),
	TEST_CASE("Kernel trace", kernel_trace),
	TEST_CASE("Call chains", call_chains),
	TEST_CASE("Sorting", etm_sort),
	TEST_CASE("Sets of times", etm_timeset),
	{ .name = NULL, }
};

struct test_suite suite__etm_history = {
	.desc = "CoreSight history",
	.test_cases = tests__etm_history,
};
