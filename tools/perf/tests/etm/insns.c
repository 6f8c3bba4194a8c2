// SPDX-License-Identifier: GPL-2.0
/* A64 instruction classes. */
#include <string.h>
#include <linux/kernel.h>

#include "tests/tests.h"
#include "util/debug.h"
#include "util/etm-decoder/a64.h"

static const struct {
	const char *name;
	u32 opcode;
	enum etm_insn insn;
	s32 offset;
} cases[] = {
	{ "b.eq", 0x54000040, ETM_INSN_COND, 2 },
	{ "b.ne, furthest back", 0x54800001, ETM_INSN_COND, -262144 },
	{ "bc.eq", 0x54000050, ETM_INSN_COND, 2 },
	{ "cbz", 0xb4ffffe0, ETM_INSN_COND, -1 },
	{ "cbnz, furthest on", 0x357fffe3, ETM_INSN_COND, 262143 },
	{ "tbz, furthest on", 0x360bffe0, ETM_INSN_COND, 8191 },
	{ "tbnz, furthest back", 0xb7fc0005, ETM_INSN_COND, -8192 },
	{ "cbgt", 0xf4013fe0, ETM_INSN_COND, -1 },
	{ "cbeq, immediate", 0x75c00060, ETM_INSN_COND, 3 },
	{ "b, furthest on", 0x15ffffff, ETM_INSN_JUMP, 33554431 },
	{ "b, furthest back", 0x16000000, ETM_INSN_JUMP, -33554432 },
	{ "bl", 0x97fffffe, ETM_INSN_CALL, -2 },
	{ "br x16", 0xd61f0200, ETM_INSN_IND_JUMP, 0 },
	{ "br x30", 0xd61f03c0, ETM_INSN_LINK_JUMP, 0 },
	{ "braa", 0xd71f0822, ETM_INSN_IND_JUMP, 0 },
	{ "brabz", 0xd61f0c7f, ETM_INSN_IND_JUMP, 0 },
	{ "blr", 0xd63f0100, ETM_INSN_IND_CALL, 0 },
	{ "blraa", 0xd73f0822, ETM_INSN_IND_CALL, 0 },
	{ "blrabz", 0xd63f0c9f, ETM_INSN_IND_CALL, 0 },
	{ "ret", 0xd65f03c0, ETM_INSN_RETURN, 0 },
	{ "ret x5", 0xd65f00a0, ETM_INSN_RETURN, 0 },
	{ "retaa", 0xd65f0bff, ETM_INSN_RETURN, 0 },
	{ "retab", 0xd65f0fff, ETM_INSN_RETURN, 0 },
	{ "retaasppc", 0x5500005f, ETM_INSN_RETURN, 0 },
	{ "retaasppcr", 0xd65f0be3, ETM_INSN_RETURN, 0 },
	{ "eret", 0xd69f03e0, ETM_INSN_ERET, 0 },
	{ "eretaa", 0xd69f0bff, ETM_INSN_ERET, 0 },
	{ "isb", 0xd5033fdf, ETM_INSN_ISB, 0 },
	{ "wfe", 0xd503205f, ETM_INSN_WAIT, 0 },
	{ "wfi", 0xd503207f, ETM_INSN_WAIT, 0 },
	{ "wfet", 0xd5031001, ETM_INSN_WAIT, 0 },
	{ "tstart", 0xd5233060, ETM_INSN_TSTART, 0 },
	{ "nop", 0xd503201f, ETM_INSN_PLAIN, 0 },
	{ "dsb", 0xd5033f9f, ETM_INSN_PLAIN, 0 },
	{ "dmb", 0xd5033bbf, ETM_INSN_PLAIN, 0 },
	{ "paciasp", 0xd503233f, ETM_INSN_PLAIN, 0 },
	{ "bti", 0xd503245f, ETM_INSN_PLAIN, 0 },
	{ "svc", 0xd4000001, ETM_INSN_PLAIN, 0 },
	{ "brk", 0xd4200000, ETM_INSN_PLAIN, 0 },
	{ "mrs", 0xd53bd040, ETM_INSN_PLAIN, 0 },
	{ "ldr, literal", 0x58000040, ETM_INSN_PLAIN, 0 },
	{ "udf", 0x00000000, ETM_INSN_PLAIN, 0 },
};

static int test__etm_insns(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		s32 offset = 0;

		TEST_ASSERT_VAL(cases[i].name,
				a64__classify(cases[i].opcode, &offset) == cases[i].insn);
		TEST_ASSERT_VAL(cases[i].name, offset == cases[i].offset);
		TEST_ASSERT_VAL(cases[i].name,
				a64__is_svc(cases[i].opcode) == !strcmp(cases[i].name, "svc"));
	}
	return TEST_OK;
}

DEFINE_SUITE("CoreSight instruction classes", etm_insns);
