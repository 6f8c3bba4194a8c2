// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "a64.h"

/* Bits 28 to 26 of every branch and system instruction. */
#define BRANCH_GROUP_MASK	0x1c000000
#define BRANCH_GROUP		0x14000000

#define SVC_MASK		0xffe0001f
#define SVC			0xd4000001

/* The first match counts. The offset field has @bits bits from bit @shift. */
static const struct encoding {
	u32 mask, value;
	u8 insn, shift, bits;
} encodings[] = {
	{ 0xff000000, 0x54000000, ETM_INSN_COND, 5, 19 },	/* B.cond, BC.cond */
	{ 0x7e000000, 0x34000000, ETM_INSN_COND, 5, 19 },	/* CBZ, CBNZ */
	{ 0xfc000000, 0x94000000, ETM_INSN_CALL, 0, 26 },	/* BL */
	{ 0xfc000000, 0x14000000, ETM_INSN_JUMP, 0, 26 },	/* B */
	{ 0x7e000000, 0x36000000, ETM_INSN_COND, 5, 14 },	/* TBZ, TBNZ */
	{ 0x7e000000, 0x74000000, ETM_INSN_COND, 5, 9 },	/* CB<cc>, CBB<cc>, CBH<cc> */
	{ 0xfffffc1f, 0xd65f0000, ETM_INSN_RETURN, 0, 0 },	/* RET */
	{ 0xfffffbe0, 0xd65f0be0, ETM_INSN_RETURN, 0, 0 },	/* RETAA, RETAASPPCR, B keys */
	{ 0xffc0001f, 0x5500001f, ETM_INSN_RETURN, 0, 0 },	/* RETAASPPC, RETABSPPC */
	{ 0xfffffc1f, 0xd63f0000, ETM_INSN_IND_CALL, 0, 0 },	/* BLR */
	{ 0xfffff81f, 0xd63f081f, ETM_INSN_IND_CALL, 0, 0 },	/* BLRAAZ, BLRABZ */
	{ 0xfffff800, 0xd73f0800, ETM_INSN_IND_CALL, 0, 0 },	/* BLRAA, BLRAB */
	{ 0xffffffff, 0xd61f03c0, ETM_INSN_LINK_JUMP, 0, 0 },	/* BR X30 */
	{ 0xfffffc1f, 0xd61f0000, ETM_INSN_IND_JUMP, 0, 0 },	/* BR */
	{ 0xfffff81f, 0xd61f081f, ETM_INSN_IND_JUMP, 0, 0 },	/* BRAAZ, BRABZ */
	{ 0xfffff800, 0xd71f0800, ETM_INSN_IND_JUMP, 0, 0 },	/* BRAA, BRAB */
	{ 0xffffffff, 0xd69f03e0, ETM_INSN_ERET, 0, 0 },	/* ERET */
	{ 0xfffffbff, 0xd69f0bff, ETM_INSN_ERET, 0, 0 },	/* ERETAA, ERETAB */
	{ 0xfffff0ff, 0xd50330df, ETM_INSN_ISB, 0, 0 },		/* ISB */
	{ 0xffffffdf, 0xd503205f, ETM_INSN_WAIT, 0, 0 },	/* WFE, WFI */
	{ 0xffffffc0, 0xd5031000, ETM_INSN_WAIT, 0, 0 },	/* WFET, WFIT */
	{ 0xffffffe0, 0xd5233060, ETM_INSN_TSTART, 0, 0 },	/* TSTART */
};

enum etm_insn a64__classify(u32 opcode, s32 *offset)
{
	if ((opcode & BRANCH_GROUP_MASK) != BRANCH_GROUP)
		return ETM_INSN_PLAIN;

	for (const struct encoding *e = encodings; e < encodings + ARRAY_SIZE(encodings); e++) {
		if ((opcode & e->mask) != e->value)
			continue;
		if (e->bits)
			*offset = (s32)(opcode << (32 - e->shift - e->bits)) >> (32 - e->bits);
		return e->insn;
	}
	return ETM_INSN_PLAIN;
}

bool a64__is_svc(u32 opcode)
{
	return (opcode & SVC_MASK) == SVC;
}
