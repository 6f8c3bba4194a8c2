// SPDX-License-Identifier: GPL-2.0
#include "a64.h"
#include "arm64/hooks.h"

static const struct encoding {
	u32 mask, value;
	enum flow flow;
	int offset_shift, offset_bits;
} encodings[] = {
	{ 0xfc000000, 0x14000000, FLOW_JUMP, 0, 26 },	/* B */
	{ 0xfc000000, 0x94000000, FLOW_CALL, 0, 26 },	/* BL */
	{ 0xff000000, 0x54000000, FLOW_COND, 5, 19 },	/* B.cond, BC.cond */
	{ 0x7e000000, 0x34000000, FLOW_COND, 5, 19 },	/* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, FLOW_COND, 5, 14 },	/* TBZ, TBNZ */
	{ 0xfefff000, 0xd61f0000, FLOW_IJUMP },		/* BR, BRA* */
	{ 0xfefff000, 0xd63f0000, FLOW_ICALL },		/* BLR, BLRA* */
	{ 0xfffff000, 0xd65f0000, FLOW_RET },		/* RET, RETA* */
	{ 0xfffff000, 0xd69f0000, FLOW_ERET },		/* ERET, ERETA* */
	{ 0xffe0001f, 0xd4000001, FLOW_SVC },
	{ 0xfffff0ff, 0xd50330df, FLOW_ISB },
	{ 0xffffffdf, 0xd503205f, FLOW_WAIT },		/* WFE, WFI */
	{}
};

int a64__hook(u32 insn)
{
	int hint = insn >> 5 & 0x7f;

	return (insn & 0xfffff01f) == 0xd503201f && hint >= FIRST_HOOK ? hint : -1;
}

struct block a64__block(u64 start, const u32 *code, size_t count)
{
	struct block block = { .start = start };

	for (; block.insns < count; block.insns++) {
		const struct encoding *e = encodings;
		u32 insn = code[block.insns];

		if (block.insns && is_kernel_address(start) && a64__hook(insn) >= 0)
			return block;
		while ((insn & e->mask) != e->value)
			e++;
		if (e->flow == FLOW_PLAIN)
			continue;

		if (e->offset_bits) {
			int spare = 64 - e->offset_bits;
			int64_t offset = (int64_t)((u64)(insn >> e->offset_shift) << spare) >> spare;

			block.target = block__end(&block) + offset * INSN_SIZE;
		}
		block.flow = e->flow;
		block.insns++;
		return block;
	}
	die("the code at %#" PRIx64 " runs off the end of its file", start);
}
