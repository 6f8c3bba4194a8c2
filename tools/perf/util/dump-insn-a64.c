// SPDX-License-Identifier: GPL-2.0
#include "dump-insn-a64.h"

#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "dump-insn.h"

#define A64_INSN_SIZE		4

/* B and BL */
#define A64_BRANCH_IMM_MASK	0x7c000000
#define A64_BRANCH_IMM		0x14000000
/* BR, BLR, RET and ERET, with or without pointer authentication */
#define A64_BRANCH_REG_MASK	0xfe000000
#define A64_BRANCH_REG		0xd6000000

const char *dump_insn_a64(struct perf_insn *x, const u8 *inbuf, int inlen, int *lenp)
{
	if (inlen < A64_INSN_SIZE)
		return "<bad>";

	*lenp = A64_INSN_SIZE;
	scnprintf(x->out, sizeof(x->out), "insn: %02x %02x %02x %02x ",
		  inbuf[0], inbuf[1], inbuf[2], inbuf[3]);
	return x->out;
}

bool a64_is_uncond_branch(const u8 *inbuf, int inlen)
{
	u32 insn;

	if (inlen < A64_INSN_SIZE)
		return false;

	/* Instructions are little-endian even where data is not. */
	insn = get_unaligned_le32(inbuf);
	return (insn & A64_BRANCH_IMM_MASK) == A64_BRANCH_IMM ||
	       (insn & A64_BRANCH_REG_MASK) == A64_BRANCH_REG;
}
