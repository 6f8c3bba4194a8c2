// SPDX-License-Identifier: GPL-2.0
/* Byte tables for the packet parser. */
#include "tests/tests.h"
#include "util/debug.h"
#include "fixture.h"

static struct etm_parser parser;
static struct etm_packet packet;

/* Parse all the bytes, and return the type of the last packet. */
static enum etm_packet_type parse(const struct etm_unit *unit, const u8 *bytes, size_t size)
{
	enum etm_packet_type type;

	etm_parser__init(&parser, unit, bytes, size);
	do {
		type = etm_parser__next(&parser, &packet);
	} while (type > ETM_PACKET_BAD && parser.pos < parser.end);
	return type;
}

static int test__atoms(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct {
		const u8 *bytes;
		size_t size;
		const char *atoms;
	} cases[] = {
		{ BYTES(0xf6), "N" },
		{ BYTES(0xf7), "E" },
		{ BYTES(0xd9), "EN" },
		{ BYTES(0xfe), "NEE" },
		{ BYTES(0xdc), "NEEE" },
		{ BYTES(0xdd), "NNNN" },
		{ BYTES(0xde), "NENE" },
		{ BYTES(0xdf), "ENEN" },
		{ BYTES(0xf5), "NEEEE" },
		{ BYTES(0xd5), "NNNNN" },
		{ BYTES(0xd6), "NENEN" },
		{ BYTES(0xd7), "ENENE" },
		{ BYTES(0xc0), "EEEE" },
		{ BYTES(0xe0), "EEEN" },
		{ BYTES(0xd4), "EEEEEEEEEEEEEEEEEEEEEEEE" },
		{ BYTES(0xf4), "EEEEEEEEEEEEEEEEEEEEEEEN" },
		{ BYTES(0xf6, 0xd9, 0xe0, 0xf7), "NENEEENE" },
		/* Too many for one batch. */
		{ BYTES(0xd4, 0xd4, 0xf4, 0xf7),
		  "EEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEENE" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char found[ETM_MAX_ATOMS + 1] = {};

		TEST_ASSERT_VAL(cases[i].atoms, parse(&etm_test_v4, cases[i].bytes,
						      cases[i].size) == ETM_PACKET_ATOMS);
		for (unsigned int n = 0; n < packet.nr_atoms; n++)
			found[n] = packet.atoms >> n & 1 ? 'E' : 'N';
		TEST_ASSERT_VAL(cases[i].atoms, !strcmp(found, cases[i].atoms));
	}
	return TEST_OK;
}

#define FULL_ADDRESS	LIST(0x9d, 0x7f, 0x7f, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88)

static int test__addresses(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct {
		const char *name;
		const u8 *bytes;
		size_t size;
		u64 address;
	} cases[] = {
		{ "64 bits", BYTES(FULL_ADDRESS), 0x887766554433fffc },
		{ "32 bits", BYTES(FULL_ADDRESS, 0x9a, 1, 1, 2, 3), 0x8877665503020204 },
		{ "9 bits", BYTES(FULL_ADDRESS, 0x95, 0x01), 0x887766554433fe04 },
		{ "17 bits", BYTES(FULL_ADDRESS, 0x95, 0x81, 0x01), 0x8877665544320204 },
		{ "Thumb, 8 bits", BYTES(FULL_ADDRESS, 0x96, 0x01), 0x887766554433ff02 },
		{ "Thumb, 32 bits", BYTES(0x9b, 1, 0x81, 2, 3), 0x03028102 },
		{ "match", BYTES(FULL_ADDRESS, 0x95, 1, 0x95, 2, 0x92), 0x887766554433fffc },
		{ "a match is pushed too", BYTES(0x95, 1, 0x95, 2, 0x91, 0x91), 8 },
		{ "Trace Info clears", BYTES(FULL_ADDRESS, SYNC, 0x95, 1), 4 },
		{ "source addresses count", BYTES(0xb4, 5, 0x90), 20 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		TEST_ASSERT_VAL(cases[i].name, parse(&etm_test_ete, cases[i].bytes,
						     cases[i].size) == ETM_PACKET_ADDRESS);
		TEST_ASSERT_VAL(cases[i].name, parser.address[0] == cases[i].address);
	}
	return TEST_OK;
}

static int test__timestamps(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	parse(&etm_test_ete, BYTES(2, 0x81, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0xff));
	TEST_ASSERT_VAL("all 64 bits", parser.timestamp == 0xff00000000000001);
	parse(&etm_test_ete, BYTES(2, 0xff, 0xff, 0x03, 2, 0x05));
	TEST_ASSERT_VAL("low bits replace", parser.timestamp == 0xff85);
	TEST_ASSERT_VAL("with a cycle count",
			parse(&etm_test_ete, BYTES(3, 0x09, 0x81, 0x01)) == ETM_PACKET_TIMESTAMP &&
			parser.timestamp == 9);
	parse(&etm_test_ete, BYTES(2, 0xff, 0x7f, SYNC, 2, 0x05));
	TEST_ASSERT_VAL("Trace Info clears", parser.timestamp == 5);
	return TEST_OK;
}

static int test__contexts(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct etm_context *context = &parser.context;

	parse(&etm_test_ete, BYTES(0x81, 0xf2, 1, 2, 3, 4, 5, 6, 7, 8));
	TEST_ASSERT_VAL("both IDs", context->vmid == 0x04030201 && context->cid == 0x08070605 &&
			context->el == 2 && context->aarch64);
	parse(&etm_test_v4, BYTES(0x81, 0xe0, 9, 5, 6, 7, 8));
	TEST_ASSERT_VAL("a one-byte VMID, in AArch32",
			context->vmid == 9 && context->cid == 0x08070605 && !context->aarch64);
	parse(&etm_test_v4, BYTES(USER(0), 0x81, 0x31));
	TEST_ASSERT_VAL("IDs stay", context->cid == 7 && context->has_cid && context->el == 1);
	return TEST_OK;
}

static int test__exceptions(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("IRQ", parse(&etm_test_v4, BYTES(IRQ(3))) == ETM_PACKET_EXCEPTION &&
			packet.exception == ETM_EXCEPTION_IRQ && !packet.at_target &&
			!packet.new_context && parser.address[0] == 12);
	TEST_ASSERT_VAL("at a target", parse(&etm_test_v4, BYTES(IRQ_AT_TARGET(3))) ==
			ETM_PACKET_EXCEPTION && packet.at_target);
	TEST_ASSERT_VAL("with a context",
			parse(&etm_test_v4, BYTES(6, 5, 0x81, 0x31, ADDRESS(1))) ==
					ETM_PACKET_EXCEPTION &&
				packet.exception == ETM_EXCEPTION_CALL && packet.new_context &&
				parser.context.el == 1);
	return TEST_OK;
}

static int test__kinds(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct etm_unit *ete = &etm_test_ete, *v4 = &etm_test_v4;
	const struct {
		const char *name;
		const struct etm_unit *unit;
		const u8 *bytes;
		size_t size;
		enum etm_packet_type type;
	} cases[] = {
		{ "overflow", ete, BYTES(OVERFLOW), ETM_PACKET_OVERFLOW },
		{ "discard", ete, BYTES(0, 3), ETM_PACKET_DISCARD },
		{ "padding", ete, BYTES(0x70), ETM_PACKET_NEUTRAL },
		{ "cycles, format 1", v4, BYTES(0x0e, 0x85, 0x02), ETM_PACKET_CYCLES },
		{ "cycles, format 2", v4, BYTES(0x0c, 0xff), ETM_PACKET_CYCLES },
		{ "instrumentation", ete, BYTES(0x09, [9] = 0xff), ETM_PACKET_NEUTRAL },
		{ "info with a threshold", v4, BYTES(1, 0x09, 0x01, 0x80, 0x02), ETM_PACKET_INFO },
		{ "marker", ete, BYTES(MARKER), ETM_PACKET_MARKER },
		{ "marker on ETMv4.0", v4, BYTES(MARKER), ETM_PACKET_BAD },
		{ "exception return", v4, BYTES(0x07), ETM_PACKET_NEUTRAL },
		{ "exception return on ETE", ete, BYTES(0x07), ETM_PACKET_BAD },
		{ "Q", ete, BYTES(0xac, 0x05), ETM_PACKET_FOREIGN },
		{ "Q on a unit that has none", v4, BYTES(0xac, 0x05), ETM_PACKET_BAD },
		{ "transaction", ete, BYTES(0x0a), ETM_PACKET_FOREIGN },
		{ "commit without speculation", ete, BYTES(0x2d, 0x01), ETM_PACKET_BAD },
		{ "reserved", ete, BYTES(0x93), ETM_PACKET_BAD },
		{ "exception without an address", v4, BYTES(6, 0x1d, ATOM_E), ETM_PACKET_BAD },
		{ "short sync", v4, BYTES(0, 0, 0, 0x80), ETM_PACKET_BAD },
		{ "wiped", v4, BYTES([63] = 0), ETM_PACKET_BAD },
		{ "perf's padding", v4, BYTES([6] = 0), ETM_PACKET_END },
		{ "cut off", v4, BYTES(0x9d, 1, 2, 3), ETM_PACKET_END },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		enum etm_packet_type type;
		size_t used;

		etm_parser__init(&parser, cases[i].unit, cases[i].bytes, cases[i].size);
		type = etm_parser__next(&parser, &packet);
		TEST_ASSERT_VAL(cases[i].name, type == cases[i].type);
		used = parser.pos - cases[i].bytes;
		TEST_ASSERT_VAL(cases[i].name, used == (type > ETM_PACKET_BAD) * cases[i].size);
	}
	return TEST_OK;
}

static struct test_case tests__etm_packets[] = {
	TEST_CASE("Atoms", atoms),
	TEST_CASE("Addresses", addresses),
	TEST_CASE("Timestamps", timestamps),
	TEST_CASE("Contexts", contexts),
	TEST_CASE("Exceptions", exceptions),
	TEST_CASE("Other packets, and bad ones", kinds),
	{ .name = NULL, }
};

struct test_suite suite__etm_packets = {
	.desc = "CoreSight packets",
	.test_cases = tests__etm_packets,
};
