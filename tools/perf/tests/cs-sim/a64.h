/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Splits A64 code into blocks. This shares nothing with perf's decoder on
 * purpose: the two must not be able to make the same mistake.
 */
#ifndef SIM_A64_H
#define SIM_A64_H

#include "util.h"

#define INSN_SIZE 4

/* What the last instruction of a block does. */
enum flow {
	FLOW_PLAIN,	/* nothing: the block stops short of a hook */
	FLOW_ISB,
	FLOW_WAIT,
	FLOW_SVC,
	FLOW_COND,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_IJUMP,
	FLOW_ICALL,
	FLOW_RET,
	FLOW_ERET,
};

struct block {
	u64 start;
	u64 target;	/* of a direct branch */
	u32 insns;
	u8 flow;
	bool unreadable;
};

static inline u64 block__end(const struct block *block)
{
	return block->start + (u64)block->insns * INSN_SIZE;
}

static inline bool flow__is_call(enum flow flow)
{
	return flow == FLOW_CALL || flow == FLOW_ICALL;
}

static inline bool flow__is_indirect(enum flow flow)
{
	return flow >= FLOW_IJUMP;
}

static inline bool block__taken(const struct block *block, u64 next)
{
	return block->flow > FLOW_COND || (block->flow == FLOW_COND && next != block__end(block));
}

static inline bool is_kernel_address(u64 address)
{
	return address >> 63;
}

/* The hook (see arm64/hooks.h) that @insn stands for, or -1. */
int a64__hook(u32 insn);
/* The block at @start, whose instructions are the first of @count at @code. */
struct block a64__block(u64 start, const u32 *code, size_t count);

#endif /* SIM_A64_H */
