/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flow of execution through one chunk. A back end says what the trace holds,
 * and this builds the path. All the rules about runs and gaps are here, so the
 * back ends cannot differ in them. Private to the decoder.
 */
#ifndef __PERF_ETM_FLOW_H
#define __PERF_ETM_FLOW_H

#include "code.h"
#include "decoder.h"
#include "sync.h"

/* Limits on one chunk. Ordinary ones have a few thousand branches. */
#define ETM_FLOW_MAX_BRANCHES	(4U << 20)
#define ETM_FLOW_MAX_INSNS	(1U << 28)

enum etm_flow_state {
	ETM_FLOW_UNKNOWN,	/* waiting for an address */
	ETM_FLOW_AT,		/* @pc is the next instruction */
	ETM_FLOW_PENDING,	/* @pending was taken, and waits for its target */
};

/* A point in the run being built. */
struct etm_flow_mark {
	u64 pc;
	u32 insns;
	u32 branches;
};

/**
 * struct etm_flow - the state of the walk.
 * @chunk: the input.
 * @path: the output.
 * @code: the code in use.
 * @parser: the next packet.
 * @pos: the offset of the packet being handled.
 * @futile: as in struct etm_decoder.
 * @err: the first fatal error.
 * @done: nothing more in this chunk can be trusted.
 * @state: what is known of the program counter.
 * @pc: the program counter; when pending, the address after the branch.
 * @pending: the branch that waits for its target.
 * @insns: how many have run.
 * @last_size: of the last instruction.
 * @context: the latest. It applies from the next instruction.
 * @has_context: there has been one.
 * @thumb: the next instruction is T32.
 * @open: @run has begun.
 * @run: the run being built.
 * @verified: where the trace last proved that the walk was right.
 * @after_exception: nothing has happened since an exception.
 * @marked: the last timestamp has a place and no value yet.
 * @tail: as in struct etm_chunk.
 * @skipped: part of @run has been skipped...
 * @landed: ...and this many branches came before the last such part.
 * @overshot: too much was, so the chunk must be walked again with no @tail.
 */
struct etm_flow {
	const struct etm_chunk *chunk;
	struct etm_path *path;
	struct etm_code code;
	struct etm_parser parser;
	size_t pos;
	const bool *futile;
	int err;
	bool done;

	enum etm_flow_state state;
	u64 pc;
	struct etm_branch pending;
	u32 insns;
	u8 last_size;
	struct etm_context context;
	bool has_context;
	bool thumb;

	bool open;
	struct etm_run run;
	struct etm_flow_mark verified;
	bool after_exception;
	bool marked;

	size_t tail;
	bool skipped;
	u32 landed;
	bool overshot;
};

/* Start on the first @size bytes of @chunk. The parser is left at the anchor. */
void etm_flow__begin(struct etm_flow *flow, const struct etm_chunk *chunk, size_t size,
		     struct etm_path *path);

/* Give up with -ENOMEM. */
static inline void etm_flow__no_memory(struct etm_flow *flow)
{
	flow->err = -ENOMEM;
	flow->done = true;
}

/* The bytes are used up. @next is the head of the chunk that follows, or NULL. */
void etm_flow__end(struct etm_flow *flow, const struct etm_head *next);

/* Act on a packet that needs no code. Others are ignored. */
void etm_flow__packet(struct etm_flow *flow, const struct etm_parser *parser,
		      enum etm_packet_type type, const struct etm_packet *packet);

void etm_flow__context(struct etm_flow *flow, const struct etm_context *context);
void etm_flow__thumb(struct etm_flow *flow, bool thumb);
void etm_flow__trace_on(struct etm_flow *flow);
void etm_flow__marker(struct etm_flow *flow);
void etm_flow__timestamp(struct etm_flow *flow, u64 ticks);
void etm_flow__cycles(struct etm_flow *flow, u32 cycles);
void __etm_flow__address(struct etm_flow *flow, u64 address);

/* Call before instructions run. Returns false if it is not known which they are. */
bool __etm_flow__enter(struct etm_flow *flow);

/* Run A64 code up to @address. An instruction on the way that takes an atom is a mismatch. */
void etm_flow__run_without_atoms(struct etm_flow *flow, u64 address);

/*
 * The run is open, in user code. Move on to an address that leaves about its tail to walk,
 * if it is long enough. Returns how far the packets have been looked at.
 */
const u8 *etm_flow__skip(struct etm_flow *flow);

/* Run on to the exception's return address, and take it. */
void etm_flow__exception(struct etm_flow *flow, enum etm_exception exception, u64 address);

/* End the run, or add an empty one, and wait for an address. */
void etm_flow__cut(struct etm_flow *flow, enum etm_end how);

/* Likewise, and give up the rest of the chunk. */
void etm_flow__abandon(struct etm_flow *flow, enum etm_end how);

/* The trace contradicts the code. What has not been verified is taken back. */
void etm_flow__mismatch(struct etm_flow *flow);

/* Make room for @nr branches. On failure the flow is done. */
bool __etm_flow__reserve(struct etm_flow *flow, size_t nr);

static inline bool etm_flow__reserve(struct etm_flow *flow, size_t nr)
{
	return flow->path->branches.nr + nr <= flow->path->branches.room ||
	       __etm_flow__reserve(flow, nr);
}

static inline bool etm_flow__enter(struct etm_flow *flow)
{
	return (flow->open && flow->state == ETM_FLOW_AT && flow->insns < ETM_FLOW_MAX_INSNS) ||
	       __etm_flow__enter(flow);
}

/* The instruction before the program counter branched. There must be room for it. */
static inline void etm_flow__branch(struct etm_flow *flow, enum etm_insn insn)
{
	flow->pending = (struct etm_branch){
		.from = flow->pc - flow->last_size,
		.insns = flow->insns,
		.insn = insn,
		.size = flow->last_size,
	};
	flow->state = ETM_FLOW_PENDING;
}

/* Give the pending branch a target that was worked out, not read from the trace. */
static inline void etm_flow__land(struct etm_flow *flow, u64 target)
{
	struct etm_branch *branch = &flow->path->branches.at[flow->path->branches.nr++];

	*branch = flow->pending;
	branch->to = target;
	flow->pc = target;
	flow->state = ETM_FLOW_AT;
}

static inline void etm_flow__verify(struct etm_flow *flow)
{
	flow->verified = (struct etm_flow_mark){ flow->pc, flow->insns, flow->path->branches.nr };
}

/* The trace says that execution is at @address. */
static inline void etm_flow__address(struct etm_flow *flow, u64 address)
{
	if (likely(flow->state == ETM_FLOW_PENDING && flow->pending.insn != ETM_INSN_ERET)) {
		etm_flow__land(flow, address);
		etm_flow__verify(flow);
	} else {
		__etm_flow__address(flow, address);
	}
}

static inline const struct etm_region *etm_flow__region(struct etm_flow *flow, u64 address)
{
	return etm_code__region(&flow->code, &flow->context, address, flow->pos);
}

/* Run straight on to @address. */
static inline void etm_flow__run_to(struct etm_flow *flow, u64 address)
{
	flow->insns += (address - flow->pc) / A64_INSN_SIZE;
	flow->pc = address;
	flow->last_size = A64_INSN_SIZE;
}

static inline bool etm_flow__takes_atom(const struct etm_flow *flow, const struct etm_block *block)
{
	if (etm_block__insn(block) == ETM_INSN_WAIT)
		return etm_unit__traces_waits(flow->chunk->unit);
	return etm_block__insn(block) != ETM_INSN_PLAIN;
}

/* Apply an atom to @block, which has just been run. There must be room for a branch. */
static inline void etm_flow__atom(struct etm_flow *flow, const struct etm_region *region,
				  const struct etm_block *block, bool taken)
{
	u64 target = etm_region__address(region, etm_block__target(block));
	enum etm_insn insn = etm_block__insn(block);

	if (taken && insn >= ETM_INSN_COND) {
		etm_flow__branch(flow, insn);
		if (etm_insn__is_direct(insn))
			etm_flow__land(flow, target);
	} else if (insn > ETM_INSN_COND && target != flow->pc) {
		/* Some units call a jump to the next instruction not taken. No other is. */
		etm_flow__mismatch(flow);
	}
}

#endif /* __PERF_ETM_FLOW_H */
