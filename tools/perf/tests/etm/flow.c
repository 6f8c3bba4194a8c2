// SPDX-License-Identifier: GPL-2.0
/*
 * This code ran, this trace came out, and both back ends must tell this story.
 * A run reads "start from>to from>to... how@end", in instructions. A star marks
 * a Trace On, and a bar the end of a chunk.
 */
#include "tests/tests.h"
#include "util/debug.h"
#include "fixture.h"

static const u32 code[] = {
	[0] = NOP,
	[1] = BL(5),
	[2] = NOP,
	[3] = B_NE(-3),
	[4] = SVC,
	[5] = B(-5),
	/* A function. */
	[6] = NOP,
	[7] = RET,
	/* An exception handler. */
	[8] = ISB,
	[9] = ERET,
	/* Odds and ends. */
	[10] = WFE,
	[11] = BLR_X1,
	[12] = B(100),
};

/* The same loop in A32, and then in T32: nop; nop.w; bne. */
static const u32 code32[] = { 0xe320f000, 0x1afffffd, 0xf3afbf00, 0xd1fb8000, 0 };

struct story {
	char text[256];
	int length;
};

static __printf(2, 3) void tell(struct story *story, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	story->length += vscnprintf(story->text + story->length,
				    sizeof(story->text) - story->length, format, args);
	va_end(args);
}

static int insn_number(u64 address)
{
	return (address - CODE_START) / A64_INSN_SIZE;
}

static void tell_path(void *data, const struct etm_path *path)
{
	static const char *const ends[] = {
		"on", "exception", "off", "unreadable", "stale", "filtered", "overflow",
		"mismatch", "damaged", "lost", "too-long",
	};
	struct story *story = data;

	if (story->length)
		tell(story, " |");
	etm_array__for_each(&path->runs, run) {
		if (run->end_insn == run->first_insn && run->how > ETM_END_EXCEPTION) {
			tell(story, " %s", ends[run->how]);
			continue;
		}
		tell(story, " %s%d", run->trace_on ? "*" : "", insn_number(run->start));
		for (u32 i = run->first_branch; i < run->end_branch; i++)
			tell(story, " %d>%d", insn_number(path->branches.at[i].from),
			     insn_number(path->branches.at[i].to));
		tell(story, " %s@%d", ends[run->how], insn_number(run->end));
	}
}

static bool tells_of(struct etm_test_trace trace, const char *expected)
{
	for (int opencsd = 0; opencsd <= 1; opencsd++) {
		struct story story = {};

		if (etm_test__decode(&trace, opencsd, tell_path, &story) ||
		    strcmp(story.text + 1, expected)) {
			pr_debug("%s: '%s'\nexpected: '%s'\n", opencsd ? "OpenCSD" : "native",
				 story.text + 1, expected);
			return false;
		}
	}
	return true;
}

static bool tells(const struct etm_unit *unit, const u8 *bytes, size_t size, const char *expected)
{
	return tells_of((struct etm_test_trace){ unit, code, sizeof(code), bytes, size }, expected);
}

#define START(n)	LIST(SYNC, TRACE_ON, USER(n))
#define CALL_AND_RETURN	LIST(ATOM_E, ATOM_E, ADDRESS(2))

static int test__branches(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("a loop, a call and a system call", tells(&etm_test_ete,
		BYTES(START(0), CALL_AND_RETURN, ATOM_E, CALL_AND_RETURN, ATOM_N, SYSCALL(5)),
		"*0 1>6 7>2 3>0 1>6 7>2 exception@5"));
	TEST_ASSERT_VAL("branch broadcast", tells(&etm_test_v4,
		BYTES(START(0), ATOM_E, ADDRESS(6), ATOM_E, ADDRESS(2), IRQ(3)),
		"*0 1>6 7>2 exception@3"));
	TEST_ASSERT_VAL("WFE takes an atom on ETE", tells(&etm_test_ete,
		BYTES(START(10), ATOM_E, ATOM_E, ADDRESS(6), IRQ(7)), "*10 11>6 exception@7"));
	TEST_ASSERT_VAL("and none on ETMv4.0", tells(&etm_test_v4,
		BYTES(START(10), ATOM_E, ADDRESS(6), IRQ(7)), "*10 11>6 exception@7"));
	TEST_ASSERT_VAL("a target that the trace ends without", tells(&etm_test_v4,
		BYTES(START(0), ATOM_E, ATOM_E), "*0 1>6 off@8"));
	return TEST_OK;
}

static int test__return_stack(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct etm_unit unit = etm_test_ete;

	unit.configr |= ETM_CONFIGR_RETURN_STACK;
	TEST_ASSERT_VAL("an implied return", tells(&unit,
		BYTES(START(0), ATOM_E, ATOM_E, ATOM_N, SYSCALL(5)), "*0 1>6 7>2 exception@5"));
	TEST_ASSERT_VAL("and then an interrupt", tells(&unit,
		BYTES(START(0), ATOM_E, ATOM_E, IRQ(3)), "*0 1>6 7>2 exception@3"));
	TEST_ASSERT_VAL("a return elsewhere", tells(&unit,
		BYTES(START(0), ATOM_E, ATOM_E, ADDRESS(4), SYSCALL(5)), "*0 1>6 7>4 exception@5"));
	TEST_ASSERT_VAL("a restart after an implied return gives it no target", tells(&unit,
		BYTES(START(0), ATOM_E, ATOM_E, START(4), SYSCALL(5)),
		"*0 1>6 off@8 | *4 exception@5"));
	return TEST_OK;
}

static int test__exceptions(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("at a direct branch's target", tells(&etm_test_ete,
		BYTES(START(0), ATOM_E, IRQ(6)), "*0 1>6 exception@6"));
	TEST_ASSERT_VAL("match previous", tells(&etm_test_v4,
		BYTES(START(6), ATOM_E, IRQ_AT_TARGET(2)), "*6 7>2 exception@2"));
	TEST_ASSERT_VAL("a vector with no kernel code is no run", tells(&etm_test_v4,
		BYTES(START(2), IRQ(3), KERNEL(8), TRACE_ON, USER(3), ATOM_E),
		"*2 exception@3 *3 3>0 off@0"));
	TEST_ASSERT_VAL("a traced handler", tells(&etm_test_ete,
		BYTES(START(2), IRQ(3), KERNEL(8), ATOM_E, ATOM_E, USER(3), ATOM_E),
		"*2 exception@3 8 9>3 on@3 3 3>0 off@0"));
	TEST_ASSERT_VAL("only the kernel is traced", tells(&etm_test_ete,
		BYTES(SYNC, TRACE_ON, KERNEL(9), ATOM_E, TRACE_ON, KERNEL(8), ATOM_E),
		"*9 off@10 *8 off@9"));
	TEST_ASSERT_VAL("and a sync point falls in user space", tells(&etm_test_ete,
		BYTES(SYNC, TRACE_ON, KERNEL(9), ATOM_E, SYNC, TRACE_ON, KERNEL(8), ATOM_E),
		"*9 off@10 | *8 off@9"));
	return TEST_OK;
}

static int test__sync_points(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("between an indirect branch and its target", tells(&etm_test_v4,
		BYTES(START(6), ATOM_E, SYNC, USER(2), IRQ(3)), "*6 7>2 on@2 | 2 exception@3"));
	TEST_ASSERT_VAL("an atom before the anchor", tells(&etm_test_v4,
		BYTES(START(0), SYNC, ATOM_E, USER(6), IRQ(7)), "*0 1>6 on@6 | 6 exception@7"));
	TEST_ASSERT_VAL("Trace On with nothing lost", tells(&etm_test_v4,
		BYTES(START(0), ATOM_E, START(6), IRQ(7)), "*0 1>6 on@6 | *6 exception@7"));
	TEST_ASSERT_VAL("Trace On somewhere else", tells(&etm_test_v4,
		BYTES(START(0), ATOM_E, START(2), IRQ(3)), "*0 1>6 off@6 | *2 exception@3"));
	return TEST_OK;
}

#define PADDING_8	LIST(0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80)
#define PADDING_48	LIST(PADDING_8, PADDING_8, PADDING_8, PADDING_8, PADDING_8, PADDING_8)

static int test__gaps(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("Trace On at the same address",
			tells(&etm_test_v4, BYTES(START(0), ATOM_E, TRACE_ON, USER(6), IRQ(7)),
			      "*0 1>6 filtered@6 *6 exception@7"));
	TEST_ASSERT_VAL("overflow", tells(&etm_test_v4,
		BYTES(START(0), CALL_AND_RETURN, OVERFLOW, START(6), IRQ(7)),
		"*0 1>6 7>2 overflow@2 | *6 exception@7"));
	TEST_ASSERT_VAL("missing code", tells(&etm_test_v4,
		BYTES(START(12), ATOM_E, ATOM_E, ATOM_E, ADDRESS(6), IRQ(7)),
		"*12 12>112 unreadable@112 6 exception@7"));
	TEST_ASSERT_VAL("an exception beyond a branch takes back what was not proved",
			tells(&etm_test_v4, BYTES(START(0), CALL_AND_RETURN, ATOM_E, IRQ(3)),
			      "*0 1>6 7>2 mismatch@2"));
	TEST_ASSERT_VAL("a call that is not taken", tells(&etm_test_v4,
		BYTES(START(0), ATOM_N, ATOM_E), "mismatch"));
	TEST_ASSERT_VAL("what comes just before a bad packet is not believed",
			tells(&etm_test_v4,
			      BYTES(START(0), ATOM_E, PADDING_48, 0x80, ATOM_E, ADDRESS(2), 0x93,
				    START(6), IRQ(7)),
			      "*0 1>6 damaged@6 | *6 exception@7"));
	return TEST_OK;
}

static int test__left_to_opencsd(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("A32",
			tells_of((struct etm_test_trace){ &etm_test_v4, code32, sizeof(code32),
							  BYTES(SYNC, TRACE_ON, ANCHOR(0, 0xa0),
								ATOM_E, ATOM_N, IRQ(2)) },
				 "*0 1>0 exception@2"));
	TEST_ASSERT_VAL("T32",
			tells_of((struct etm_test_trace){ &etm_test_v4, code32, sizeof(code32),
							  BYTES(SYNC, TRACE_ON, ANCHOR(0, 0xa0),
								0x96, 4, ATOM_E, ATOM_N) },
				 "*2 3>2 off@4"));
	return TEST_OK;
}

static int test__speculation(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct etm_unit unit = etm_test_ete;

	unit.idr8 = 4;
	TEST_ASSERT_VAL("a cancelled atom", tells(&unit,
		BYTES(START(2), ATOM_E, CANCEL(1), ATOM_N, SYSCALL(5), COMMIT(2)), "*2 exception@5"));
	TEST_ASSERT_VAL("a cancelled exception, and the context that it led to", tells(&unit,
		BYTES(START(2), IRQ(3), KERNEL(8), ATOM_E, CANCEL(2), ATOM_E, COMMIT(1)),
		"*2 3>0 off@0"));
	TEST_ASSERT_VAL("a reversed atom takes its address with it", tells(&unit,
		BYTES(START(2), ATOM_E, ADDRESS(0), MISPREDICT, SYSCALL(5), COMMIT(2)),
		"*2 exception@5"));
	TEST_ASSERT_VAL("an atom, two cancels and a reversal in one packet", tells(&unit,
		BYTES(START(2), ATOM_E, ATOM_E, 0x39, SYSCALL(5), COMMIT(2)), "*2 exception@5"));
	TEST_ASSERT_VAL("a cancel across a sync point", tells(&unit,
		BYTES(START(2), ATOM_E, SYNC_IN_FLIGHT(1), USER(0), CANCEL(1), USER(2), ATOM_E,
		      COMMIT(1)), "*2 on@2 | 2 3>0 off@0"));
	TEST_ASSERT_VAL("what is never committed is a gap", tells(&unit,
		BYTES(START(0), CALL_AND_RETURN, ATOM_E, COMMIT(2)), "*0 1>6 7>2 lost@2"));
	TEST_ASSERT_VAL("even if the unit starts again in the same place", tells(&unit,
		BYTES(START(0), CALL_AND_RETURN, ATOM_E, START(0), IRQ(1), COMMIT(1)),
		"lost | *0 exception@1"));
	TEST_ASSERT_VAL("overflow", tells(&unit,
		BYTES(START(0), ATOM_E, ATOM_E, COMMIT(1), OVERFLOW), "*0 1>6 overflow@6"));
	TEST_ASSERT_VAL("a commit of too much", tells(&unit,
		BYTES(START(0), PADDING_48, ATOM_E, COMMIT(2)), "damaged"));
	TEST_ASSERT_VAL("T32",
			tells_of((struct etm_test_trace){ &unit, code32, sizeof(code32),
							  BYTES(SYNC, TRACE_ON, ANCHOR(0, 0xa0),
								0x96, 4, ATOM_N, MISPREDICT,
								ATOM_N, COMMIT(2)) },
				 "*2 3>2 off@4"));

	unit.idr0 &= ~ETM_IDR0_COMMIT_APART;
	TEST_ASSERT_VAL("cycle counts that commit", tells(&unit,
		BYTES(START(0), CALL_AND_RETURN, 0x14, ATOM_N, 0x0c, 0x00, SYSCALL(5), 0x0f, 1),
		"*0 1>6 7>2 exception@5"));
	return TEST_OK;
}

static void keep_stamps(void *data, const struct etm_path *path)
{
	struct story *story = data;

	etm_array__for_each(&path->stamps, stamp)
		tell(story, "%d@%u ", (int)stamp->ticks, stamp->insns);
	etm_array__for_each(&path->runs, run)
		tell(story, "[%u,%u%s]", run->first_stamp, run->end_stamp,
		     run->exit_stamped ? "+" : "");
}

static bool keeps(void (*keep)(void *data, const struct etm_path *path),
		  const struct etm_unit *unit, const u8 *bytes, size_t size, const char *expected)
{
	struct etm_test_trace trace = { unit, code, sizeof(code), bytes, size };
	struct story native = {}, opencsd = {};

	etm_test__decode(&trace, false, keep, &native);
	etm_test__decode(&trace, true, keep, &opencsd);
	pr_debug("native: '%s'\nOpenCSD: '%s'\n", native.text, opencsd.text);
	return !strcmp(native.text, expected) && !strcmp(opencsd.text, expected);
}

#define dates(...)	keeps(keep_stamps, __VA_ARGS__)
#define counts(...)	keeps(keep_counts, __VA_ARGS__)

static int test__timestamps(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct etm_unit marking = etm_test_ete;

	TEST_ASSERT_VAL("on the exception and on the resume", dates(&etm_test_ete,
		BYTES(START(2), STAMP(1), IRQ(3), STAMP(2), TRACE_ON, USER(3), STAMP(3), ATOM_E),
		"1@0 2@1 3@1 [0,1+][2,3]"));
	TEST_ASSERT_VAL("only after the resume's first atom", dates(&etm_test_v4,
		BYTES(START(2), IRQ(3), TRACE_ON, USER(3), ATOM_E, STAMP(3)), "3@2 [0,0][0,1]"));

	marking.idr0 |= ETM_IDR0_TIMESTAMP_MARKERS;
	marking.devarch = 0x47715a13;
	TEST_ASSERT_VAL("at the marker", dates(&marking,
		BYTES(START(0), STAMP(1), MARKER, ATOM_E, STAMP(2), IRQ(7)), "2@0 [0,1]"));
	return TEST_OK;
}

/* A count reads "cycles@run:instructions", and then "x" at an exception or "<" if earlier. */
static void keep_counts(void *data, const struct etm_path *path)
{
	static const char *const places[] = { "", "x", "<" };

	etm_array__for_each(&path->counts, count)
		tell(data, "%u@%u:%u%s ", count->cycles, count->run, count->insns,
		     places[count->place]);
	tell(data, "|");
}

/* A sync point whose Trace Info has a threshold of 16. */
#define SYNC_COUNTING(depth)	LIST(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 1, 0x0d, 1, depth, 16)
#define START_COUNTING(n)	LIST(SYNC_COUNTING(0), TRACE_ON, USER(n))
#define CYCLES(n)		LIST(0x0e, (n) - 16)
#define UNKNOWN_CYCLES		0x0f

static int test__cycle_counts(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct etm_unit unit = etm_test_ete;

	TEST_ASSERT_VAL("each format", counts(&unit,
		BYTES(START_COUNTING(0), ATOM_E, UNKNOWN_CYCLES, ATOM_E, 0x13, ADDRESS(2), ATOM_E,
		      0x0d, 0xf9, CALL_AND_RETURN, 0x0e, 0x81, 0x02, ATOM_N, 0x0c, 0x05,
		      SYSCALL(5), CYCLES(30)),
		"0@0:2 19@0:4 25@0:6 273@0:10 21@0:12 30@0:13x |"));
	TEST_ASSERT_VAL("a branch, and an exception at its target", counts(&unit,
		BYTES(START_COUNTING(0), ATOM_E, CYCLES(17), IRQ(6), TRACE_ON, USER(6), CYCLES(18),
		      IRQ(6), CYCLES(19)), "17@0:2 18@0:2x 19@1:2x |"));
	TEST_ASSERT_VAL("after the target of ERET", counts(&unit,
		BYTES(START_COUNTING(9), ATOM_E, ADDRESS(0), CYCLES(17), ATOM_E, CYCLES(18)),
		"17@0:1 18@1:3 |"));
	TEST_ASSERT_VAL("that of a timestamp is not one", counts(&unit,
		BYTES(START_COUNTING(0), ATOM_E, 0x03, 1, 9, ATOM_E, CYCLES(17)), "17@0:4 |"));
	TEST_ASSERT_VAL("in a sync point, and after it", counts(&unit,
		BYTES(START_COUNTING(0), ATOM_E, SYNC_COUNTING(0), CYCLES(17), USER(6), ATOM_E,
		      SYNC_COUNTING(0), USER(2), CYCLES(18), ATOM_E, CYCLES(19)),
		"17@0:2 ||18@0:0< 19@0:2 |"));
	TEST_ASSERT_VAL("none in code that cannot be read", counts(&unit,
		BYTES(START_COUNTING(12), ATOM_E, CYCLES(17), ATOM_E, ADDRESS(0), CYCLES(18),
		      ATOM_E, CYCLES(19)), "17@0:1 19@1:3 |"));
	TEST_ASSERT_VAL("nor in what a mismatch takes back", counts(&unit,
		BYTES(START_COUNTING(0), CALL_AND_RETURN, CYCLES(17), ATOM_E, CYCLES(18), ATOM_N),
		"17@0:4 |"));

	unit.idr8 = 4;
	TEST_ASSERT_VAL("at the newest that is committed", counts(&unit,
		BYTES(START_COUNTING(0), CALL_AND_RETURN, ATOM_N, COMMIT(1), UNKNOWN_CYCLES,
		      SYSCALL(5), COMMIT(2), 0x0e, 0x81, 0x82, 0x01, COMMIT(1), CYCLES(17)),
		"0@0:2 16657@0:6 17@0:7x |"));
	TEST_ASSERT_VAL("which may be before a sync point", counts(&unit,
		BYTES(START_COUNTING(0), ATOM_E, SYNC_COUNTING(1), USER(6), ATOM_E, ADDRESS(2),
		      COMMIT(1), CYCLES(17), COMMIT(1), CYCLES(18)), "17@0:2 |18@0:2 |"));

	unit.idr0 &= ~ETM_IDR0_COMMIT_APART;
	TEST_ASSERT_VAL("or that the count commits", counts(&unit,
		BYTES(START_COUNTING(0), CALL_AND_RETURN, ATOM_E, 0x15, CANCEL(1), ATOM_N,
		      SYSCALL(5), 0x0c, 0x02, 0x0e, 1, 3), "17@0:4 18@0:6 19@0:7x |"));
	return TEST_OK;
}

static struct test_case tests__etm_flow[] = {
	TEST_CASE("Branches", branches),
	TEST_CASE("The return stack", return_stack),
	TEST_CASE("Exceptions", exceptions),
	TEST_CASE("Sync points", sync_points),
	TEST_CASE("Gaps", gaps),
	TEST_CASE("AArch32", left_to_opencsd),
	TEST_CASE("Speculation", speculation),
	TEST_CASE("Timestamps", timestamps),
	TEST_CASE("Cycle counts", cycle_counts),
	{ .name = NULL, }
};

struct test_suite suite__etm_flow = {
	.desc = "CoreSight flow",
	.test_cases = tests__etm_flow,
};
