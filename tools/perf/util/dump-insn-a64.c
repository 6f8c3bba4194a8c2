// SPDX-License-Identifier: GPL-2.0
#include "dump-insn-a64.h"

#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "dump-insn.h"
#include "etm-decoder/a64.h"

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
	enum etm_insn insn;
	s32 offset;

	if (inlen < A64_INSN_SIZE)
		return false;

	/* Instructions are little-endian even where data is not. */
	insn = a64__classify(get_unaligned_le32(inbuf), &offset);
	return insn == ETM_INSN_JUMP || insn == ETM_INSN_CALL || etm_insn__is_indirect(insn);
}
