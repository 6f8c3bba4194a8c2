// SPDX-License-Identifier: GPL-2.0
/*
 * The native back end. Each atom costs one load from the image's table of blocks.
 */
#include <linux/kernel.h>

#include "backend.h"

/* No unit's return stack is deeper. A power of two. */
#define RETURN_STACK_SIZE	16

/*
 * With a return stack, the unit notes each call's return address, and sends no
 * target for an indirect branch that goes to the newest. This mirrors it.
 */
struct return_stack {
	u64 addresses[RETURN_STACK_SIZE];
	unsigned int top;
	unsigned int depth;
};

struct native {
	struct etm_flow *flow;
	struct etm_region region;	/* the last one used */
	bool has_return_stack;
	struct return_stack returns;
};

static void push_return(struct return_stack *stack, u64 address)
{
	stack->addresses[++stack->top % RETURN_STACK_SIZE] = address;
	stack->depth += stack->depth < RETURN_STACK_SIZE;
}

/* An indirect call is noted only after its own target has been compared. */
static void note_pending_call(struct native *native)
{
	struct etm_flow *flow = native->flow;

	if (flow->pending.insn == ETM_INSN_IND_CALL)
		push_return(&native->returns, flow->pending.from + A64_INSN_SIZE);
}

/* Something ran after an indirect branch, and no address came between. */
static void pop_return(struct native *native)
{
	struct return_stack *stack = &native->returns;

	if (!stack->depth) {
		etm_flow__cut(native->flow, ETM_END_UNREADABLE);
		return;
	}
	stack->depth--;
	etm_flow__land(native->flow, stack->addresses[stack->top-- % RETURN_STACK_SIZE]);
	note_pending_call(native);
}

static void settle_return(struct native *native)
{
	if (native->has_return_stack && native->flow->state == ETM_FLOW_PENDING)
		pop_return(native);
}

static void forget_region(struct native *native)
{
	static struct etm_image nothing;

	native->region.image = &nothing;
}

static bool find_region(struct native *native)
{
	struct etm_flow *flow = native->flow;
	const struct etm_region *region;

	if (likely(etm_region__holds(&native->region, flow->pc, flow->pos)))
		return true;

	region = etm_flow__region(flow, flow->pc);
	if (region)
		native->region = *region;
	return region;
}

/*
 * Follow atoms for as long as they lead from block to block in this image, and
 * return how many are left. Which way a branch went cannot be predicted, so the
 * loop does not branch on it: each is written out, and kept if it was taken.
 */
static __always_inline unsigned int follow_simple(struct native *native, u64 *atoms_left,
						  unsigned int nr, bool has_return_stack)
{
	struct etm_flow *flow = native->flow;
	struct etm_path *path = flow->path;
	const struct etm_block *blocks = native->region.image->blocks;
	struct etm_branch *out = path->branches.at + path->branches.nr;
	u64 base = native->region.start, atoms = *atoms_left;
	u64 at = (flow->pc - base) / A64_INSN_SIZE;
	u32 insns = flow->insns;

	do {
		const struct etm_block *block = &blocks[at];
		u64 taken = atoms & 1, next = at + block->length, target = (u32)block->target;

		if (!(block->simple >> taken & 1))
			break;

		insns += block->length;
		out->from = base + (next - 1) * A64_INSN_SIZE;
		out->to = base + target * A64_INSN_SIZE;
		out->insns = insns;
		out->insn = block->insn;
		out->size = A64_INSN_SIZE;
		if (has_return_stack && block->insn == ETM_INSN_CALL)
			push_return(&native->returns, base + next * A64_INSN_SIZE);

		out += taken;
		at = next ^ ((next ^ target) & -taken);
		atoms >>= 1;
	} while (--nr);

	path->branches.nr = out - path->branches.at;
	flow->pc = base + at * A64_INSN_SIZE;
	flow->insns = insns;
	*atoms_left = atoms;
	return nr;
}

/* Run any one block. Returns whether that used the atom. */
static bool follow_block(struct native *native, bool taken)
{
	struct etm_flow *flow = native->flow;
	struct etm_image *image = native->region.image;
	size_t index = (flow->pc - native->region.start) / A64_INSN_SIZE;
	const struct etm_block *block = &image->blocks[index];

	if (unlikely(!block->length) && !etm_image__block(image, index)) {
		etm_flow__cut(flow, ETM_END_UNREADABLE);
		return true;
	}

	flow->insns += block->length;
	flow->pc += block->length * A64_INSN_SIZE;
	if (!etm_flow__takes_atom(flow, block))
		return false;

	if (taken && block->insn == ETM_INSN_CALL)
		push_return(&native->returns, flow->pc);
	etm_flow__atom(flow, &native->region, block, taken);
	return true;
}

static void follow_atoms(struct native *native, u64 atoms, unsigned int nr)
{
	struct etm_flow *flow = native->flow;

	if (!etm_flow__reserve(flow, nr + 1))
		return;

	while (nr) {
		settle_return(native);
		if (!etm_flow__enter(flow))
			break;
		if (!find_region(native)) {
			etm_flow__cut(flow, ETM_END_UNREADABLE);
			break;
		}

		nr = native->has_return_stack ? follow_simple(native, &atoms, nr, true) :
						follow_simple(native, &atoms, nr, false);
		if (nr && follow_block(native, atoms & 1)) {
			atoms >>= 1;
			nr--;
		}
	}

	/* Calls and returns go unseen from here. */
	if (unlikely(flow->state == ETM_FLOW_UNKNOWN))
		native->returns.depth = 0;
}

static void take_address(struct native *native, u64 address)
{
	struct etm_flow *flow = native->flow;

	if (flow->state != ETM_FLOW_PENDING) {
		/* Either the unit confirms a direct branch, or the code is not what ran. */
		if (flow->open && address != flow->pc)
			native->returns.depth = 0;
	} else if (native->has_return_stack) {
		note_pending_call(native);
	}
	etm_flow__address(flow, address);
}

/* Returns false if the context is one for OpenCSD. */
static bool take_context(struct native *native)
{
	struct etm_flow *flow = native->flow;

	etm_flow__context(flow, &flow->parser.context);
	forget_region(native);
	return flow->context.aarch64;
}

enum etm_packet_type etm_native__walk(struct etm_flow *flow)
{
	struct etm_parser *parser = &flow->parser;
	struct native native = {
		.flow = flow,
		.has_return_stack = etm_unit__has_return_stack(parser->unit),
	};

	if (etm_unit__speculates(parser->unit))
		return ETM_PACKET_FOREIGN;

	forget_region(&native);
	while (!flow->done) {
		struct etm_packet packet;
		enum etm_packet_type type;

		flow->pos = parser->pos - flow->period->bytes;
		type = etm_parser__next(parser, &packet);
		if (type == ETM_PACKET_ATOMS) {
			follow_atoms(&native, packet.atoms, packet.nr_atoms);
			continue;
		}
		if (likely(type == ETM_PACKET_ADDRESS)) {
			take_address(&native, parser->address[0]);
			if (unlikely(packet.new_context) && !take_context(&native))
				return ETM_PACKET_FOREIGN;
			continue;
		}

		switch (type) {
		case ETM_PACKET_END:
		case ETM_PACKET_BAD:
		case ETM_PACKET_FOREIGN:
			return type;
		case ETM_PACKET_CONTEXT:
			if (!take_context(&native))
				return ETM_PACKET_FOREIGN;
			break;
		case ETM_PACKET_EXCEPTION:
			if (packet.at_target)
				take_address(&native, parser->address[0]);
			settle_return(&native);
			if (packet.new_context && !take_context(&native))
				return ETM_PACKET_FOREIGN;
			etm_flow__exception(flow, packet.exception, parser->address[0]);
			break;
		case ETM_PACKET_INFO:
		case ETM_PACKET_TRACE_ON:
			native.returns.depth = 0;
			fallthrough;
		default:
			etm_flow__packet(flow, parser, type, &packet);
		}
	}
	return ETM_PACKET_END;
}
