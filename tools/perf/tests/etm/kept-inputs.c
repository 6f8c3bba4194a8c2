// SPDX-License-Identifier: GPL-2.0
/* The fuzz targets, on seeded noise and on inputs with which they once failed. */
#include "tests/tests.h"
#include "util/debug.h"
#include "fixture.h"
#include "targets.h"

static int test__seeded_noise(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* Plain noise is caught at once. These go further. */
	static const u8 likely[] = {
		ATOM_E, ATOM_E, ATOM_N, 0xc3, ADDRESS(3), 0x06, 0x1d, TRACE_ON, 0,
	};
	u64 seed = 1;
	u8 bytes[200];

	for (int round = 0; round < 2000; round++) {
		for (size_t i = 0; i < sizeof(bytes); i++) {
			u32 odds = i < 40 ? 100 : 1;
			u32 choice = etm_test__random(&seed, ARRAY_SIZE(likely) + odds);

			if (choice < ARRAY_SIZE(likely))
				bytes[i] = likely[choice];
			else
				bytes[i] = etm_test__random(&seed, 256);
		}
		TEST_ASSERT_VAL("frames", etm_fuzz__frames(bytes, sizeof(bytes)));
		TEST_ASSERT_VAL("packets", etm_fuzz__packets(bytes, sizeof(bytes)));
		TEST_ASSERT_VAL("flow", etm_fuzz__flow(bytes, sizeof(bytes)));
	}
	return TEST_OK;
}

/* For the flow target: the unit's byte, and code that is all one instruction. */
#define FLOW_INPUT(unit, insn, ...) BYTES(unit, [1 ... 32] = insn, __VA_ARGS__)

static int test__kept(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct etm_parser parser;
	struct etm_packet packet;

	TEST_ASSERT_VAL("cancelling billions of elements hung OpenCSD",
			etm_fuzz__flow(FLOW_INPUT(0xff, 0, 0x2f, 0xa1, 0xa1, 0xa1, 0x97, 0x2c,
						  0xc4)));
	TEST_ASSERT_VAL("a mispredict after an address crashed OpenCSD",
			etm_fuzz__flow(FLOW_INPUT(0xdf, 0, 0x39, 0x91, 0x30)));
	TEST_ASSERT_VAL("so did an atom at the last address",
			etm_fuzz__flow(FLOW_INPUT(0xa1, 0, 0x9d, [34 ... 41] = 0xff, ATOM_E)));
	TEST_ASSERT_VAL("and a source address there",
			etm_fuzz__flow(FLOW_INPUT(0xa5, 0, 0xb8, [34 ... 41] = 0xff)));
	TEST_ASSERT_VAL("and an exception after a return that its stack did not hold",
			etm_fuzz__flow(FLOW_INPUT(0x02, 0x06, ATOM_E, 0x06, 0x1d, 0x95, 0x01)));

	/* OpenCSD read on, fell out of step with the parser, and so got past its checks. */
	etm_parser__init(&parser, &etm_test_ete, BYTES(0x01, 0x02, [2 ... 7] = 0xff, 0x03));
	TEST_ASSERT_EQUAL("an overlong field", etm_parser__next(&parser, &packet), ETM_PACKET_BAD);
	return TEST_OK;
}

static struct test_case tests__etm_kept_inputs[] = {
	TEST_CASE("Seeded noise", seeded_noise),
	TEST_CASE("Inputs that once failed", kept),
	{ .name = NULL, }
};

struct test_suite suite__etm_kept_inputs = {
	.desc = "CoreSight fuzz inputs",
	.test_cases = tests__etm_kept_inputs,
};
