// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "roles.h"

/* How many instructions are read. glibc's setcontext() and setjmp() need under half. */
#define MAX_BEFORE	128
#define MAX_AFTER	64

#define FP		29
#define SP		31
#define NR_ARGUMENTS	8

/* The registers that can hold an address on the stack from before the code that is read. */
#define KEPT_REGISTERS	((u32)(GENMASK(FP, 19) | BIT(SP)))

#define NOP		0xd503201f
#define MOV_FP_0	0xd280001d
#define MOV_FP_XZR	0xaa1f03fd
#define MOV_X8_SIGRETURN 0xd2801168	/* mov x8, #__NR_rt_sigreturn */
#define RSEQ_SIGNATURE	0xd428bc00	/* the C libraries' RSEQ_SIG, before an abort handler */

#define RD(opcode)	((opcode) & 31)
#define RN(opcode)	((opcode) >> 5 & 31)
#define RT2(opcode)	((opcode) >> 10 & 31)
#define RM(opcode)	((opcode) >> 16 & 31)

#define IS_ADD_SUB_IMMEDIATE(opcode)	(((opcode) & 0xbf800000) == 0x91000000)
#define IS_ADD_SUB_EXTENDED(opcode)	(((opcode) & 0xbfe00000) == 0x8b200000)
#define IS_AND_IMMEDIATE(opcode)	(((opcode) & 0xff800000) == 0x92000000)
#define IS_ADD_REGISTER(opcode)		(((opcode) & 0xff000000) == 0x8b000000)
#define IS_SUB_REGISTER(opcode)		(((opcode) & 0xff000000) == 0xcb000000)
#define IS_MOV_REGISTER(opcode)		(((opcode) & 0xffe0ffe0) == 0xaa0003e0)
#define IS_MOV_FROM_SP(opcode)		(((opcode) & 0xffffffe0) == 0x910003e0)
#define IS_ADD_TO_SP(opcode)		(((opcode) & 0xffe0ffff) == 0x8b2063ff)
#define IS_ADD_TO_FP(opcode)		(((opcode) & 0xffe0ffff) == 0x8b0003bd)
#define IS_UDF(opcode)			(((opcode) & 0xffff0000) == 0)
#define IS_BRK(opcode)			(((opcode) & 0xffe0001f) == 0xd4200000)
#define IS_LOAD(opcode)			(((opcode) & 0x0e400000) == 0x08400000)
#define IS_PAIR(opcode)			(((opcode) & 0x3a000000) == 0x28000000)
#define IS_LOAD_STORE(opcode)		(((opcode) & 0x0a000000) == 0x08000000)

/* 0, which is no instruction, if it cannot be read. */
static u32 opcode_at(const struct etm_region *region, u64 address)
{
	u8 bytes[A64_INSN_SIZE];

	if (!etm_region__holds(region, address, 0) ||
	    etm_region__read(region, address, bytes, sizeof(bytes)) != sizeof(bytes))
		return 0;
	return get_unaligned_le32(bytes);
}

static enum etm_insn insn_of(u32 opcode)
{
	s32 offset;

	return a64__classify(opcode, &offset);
}

/* Only these can have the stack pointer as their result. */
static bool is_address_arithmetic(u32 opcode)
{
	return IS_ADD_SUB_IMMEDIATE(opcode) || IS_ADD_SUB_EXTENDED(opcode) ||
	       IS_AND_IMMEDIATE(opcode);
}

static void set_register(u32 *registers, unsigned int nr, bool value)
{
	if (nr != SP)
		*registers = (*registers & ~BIT(nr)) | (u32)value << nr;
}

/*
 * Whether the code leaves the stack pointer on another stack. alloca() and epilogues set it
 * too, but to a value that came from it. @own has the registers that hold such a value.
 */
static bool switches(const u32 *code, const u32 *end, u32 own)
{
	bool switched = false;

	for (u32 last = 0; code < end; last = *code++) {
		u32 opcode = *code;
		bool from_own = own & BIT(RN(opcode));

		if (is_address_arithmetic(opcode) && RD(opcode) == SP) {
			if (RN(opcode) != SP)
				switched = !from_own;
		} else if (is_address_arithmetic(opcode) || IS_SUB_REGISTER(opcode)) {
			set_register(&own, RD(opcode), from_own);
		} else if (IS_MOV_REGISTER(opcode)) {
			set_register(&own, RD(opcode), own & BIT(RM(opcode)));
		} else if (IS_LOAD(opcode)) {
			/* A function can keep its stack pointer in its own frame. */
			from_own &= RN(opcode) == FP;
			set_register(&own, RD(opcode), from_own);
			if (IS_PAIR(opcode))
				set_register(&own, RT2(opcode), from_own);
		} else if (IS_ADD_TO_FP(opcode) && IS_ADD_TO_SP(last)) {
			/* Coroutines that copy their stacks in and out move both by one distance. */
			switched = true;
		} else if (insn_of(opcode) == ETM_INSN_JUMP) {
			own |= KEPT_REGISTERS;
		} else if (etm_insn__is_call(insn_of(opcode))) {
			own = KEPT_REGISTERS;
		}
	}
	return switched;
}

/* The ABI has the outermost frame of a thread clear the frame pointer. */
static bool is_root(const u32 *code, const u32 *end)
{
	while (end-- > code && insn_of(*end) == ETM_INSN_PLAIN) {
		if (*end == MOV_FP_0 || *end == MOV_FP_XZR)
			return true;
	}
	return false;
}

/* GCC adds a register to the stack pointer to free a large frame too, but no argument. */
static bool unwinds(const u32 *code, const u32 *end)
{
	/* The return address may be authenticated in between. */
	for (int back = 1; back <= 3 && back <= end - code; back++) {
		if (IS_ADD_TO_SP(end[-back]) && RM(end[-back]) < NR_ARGUMENTS)
			return true;
	}
	return false;
}

static enum etm_role role_before(const struct etm_region *region, u64 address)
{
	u32 buffer[MAX_BEFORE], *end = buffer + MAX_BEFORE, *code = end;
	u32 branch = opcode_at(region, address);

	if (!branch)
		return ETM_ROLE_UNKNOWN;
	if (a64__is_svc(branch))
		return opcode_at(region, address - A64_INSN_SIZE) == MOV_X8_SIGRETURN ?
		       ETM_ROLE_SIGRETURN : ETM_ROLE_NONE;

	/* Back to the end of the function before, or of another path through this one. */
	while (code > buffer) {
		u32 opcode = opcode_at(region, address -= A64_INSN_SIZE);

		if (!opcode || insn_of(opcode) >= ETM_INSN_IND_JUMP)
			break;
		*--code = opcode;
	}

	if (etm_insn__is_call(insn_of(branch)))
		return is_root(code, end) ? ETM_ROLE_ROOT : ETM_ROLE_NONE;
	if (unwinds(code, end))
		return ETM_ROLE_UNWIND;
	/* A jump table. */
	if (code < end && IS_ADD_REGISTER(end[-1]) && insn_of(branch) == ETM_INSN_IND_JUMP &&
	    RD(end[-1]) == RN(branch))
		return ETM_ROLE_NONE;
	return switches(code, end, code == buffer ? ~0U : KEPT_REGISTERS) ? ETM_ROLE_SWITCH :
									    ETM_ROLE_NONE;
}

/* setjmp() copies the stack pointer, and has made no frame. */
static bool saves(const struct etm_region *region, u64 address)
{
	for (int i = 0; i < MAX_AFTER; i++) {
		u32 opcode = opcode_at(region, address);
		s32 offset = 1;
		enum etm_insn insn = a64__classify(opcode, &offset);

		if (IS_MOV_FROM_SP(opcode))
			return true;
		if (!opcode || insn >= ETM_INSN_CALL ||
		    ((is_address_arithmetic(opcode) || IS_LOAD_STORE(opcode)) && RN(opcode) == SP))
			return false;
		address += (insn == ETM_INSN_JUMP ? offset : 1) * (s64)A64_INSN_SIZE;
	}
	return false;
}

/* Padding counts, and so does a call, which may not return. */
static bool can_end_function(u32 opcode)
{
	return insn_of(opcode) >= ETM_INSN_JUMP || IS_UDF(opcode) || IS_BRK(opcode) ||
	       opcode == NOP || a64__is_svc(opcode);
}

static enum etm_role role_after(const struct etm_region *region, u64 address)
{
	u32 opcode = opcode_at(region, address), before = opcode_at(region, address - A64_INSN_SIZE);
	/* A NOP or BTI can come first. */
	u32 first[] = { opcode, opcode_at(region, address + A64_INSN_SIZE) };

	if (!opcode)
		return ETM_ROLE_UNKNOWN;
	if (first[0] == MOV_X8_SIGRETURN || first[1] == MOV_X8_SIGRETURN)
		return ETM_ROLE_RESTORER;
	if (is_root(first, first + ARRAY_SIZE(first)))
		return ETM_ROLE_START;
	if (before == RSEQ_SIGNATURE)
		return ETM_ROLE_ABORT;
	if (saves(region, address))
		return ETM_ROLE_SAVE;
	return can_end_function(before) ? ETM_ROLE_NONE : ETM_ROLE_INSIDE;
}

enum etm_role cs_role__read(const struct etm_region *region, u64 address, enum etm_side side)
{
	return side == ETM_SOURCE ? role_before(region, address) : role_after(region, address);
}
