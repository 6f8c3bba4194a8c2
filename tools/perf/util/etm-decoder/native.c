// SPDX-License-Identifier: GPL-2.0
/*
 * The native back end. Each atom costs one load from the image's table of blocks.
 */
#include <linux/kernel.h>

#include "backend.h"

/* No unit's return stack is deeper. A power of two. */
#define RETURN_STACK_SIZE	16

/* About how much trace is walked for each branch of a tail. */
#define TAIL_BYTES		8

/* The most branches that one batch of atoms writes. */
#define MAX_WRITTEN		(ETM_MAX_ATOMS + ETM_PHRASE_STEP)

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
	struct etm_region region;	/* the last one used... */
	struct etm_region other;	/* ...and the one before, to which calls return */
	bool has_return_stack;
	struct return_stack returns;
	struct etm_phrases *phrases;	/* NULL if they are not in use */
	const u8 *looked;		/* for a skip, up to here */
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
	native->other.image = &nothing;
}

static __always_inline bool find_region(struct native *native)
{
	struct etm_flow *flow = native->flow;
	const struct etm_region *found = &native->other;
	struct etm_region left = native->region;

	if (etm_region__holds(&left, flow->pc, flow->pos))
		return true;
	if (unlikely(!etm_region__holds(found, flow->pc, flow->pos)))
		found = etm_flow__region(flow, flow->pc);
	if (!found)
		return false;

	native->region = *found;
	native->other = left;
	return true;
}

/* The state of the fast loop, apart from the flow so that it can live in registers. */
struct cursor {
	const struct etm_block *blocks;
	const u8 *limit;		/* of the packets that it may take */
	u64 base, size;
	u64 at;				/* in instructions from @base */
	u32 insns;
	struct etm_branch *out;
	u64 atoms;
	unsigned int nr_atoms;
};

/* Write out the branch of the block with this @first exit. It is kept only if it was @taken. */
static __always_inline void pass_block(struct cursor *cursor, s32 first, u64 to, u64 taken)
{
	u64 end = first & ETM_EXIT_PLACE;

	cursor->insns += end - cursor->at;
	*cursor->out = (struct etm_branch){
		.from = cursor->base + (end - 1) * A64_INSN_SIZE,
		.to = to,
		.insns = cursor->insns,
		.insn = etm_exit__insn(first),
		.size = A64_INSN_SIZE,
	};
	cursor->out += taken;
}

/*
 * Follow atoms until @left are left. Which way a branch went cannot be predicted, so this
 * does not branch on it. Nor can the loop's end, but the packets tell it long before the
 * chain of blocks would.
 */
static __always_inline bool follow_direct(struct cursor *cursor, unsigned int left,
					  struct return_stack *returns)
{
	for (; cursor->nr_atoms > left; cursor->nr_atoms--) {
		u64 taken = cursor->atoms & 1;
		const s32 *exits = &cursor->blocks->exits[taken];
		s32 first, exit;

		/* Left to itself, the compiler adds @taken to the index that it must wait for. */
		OPTIMIZER_HIDE_VAR(exits);
		exit = __atomic_load_n(&exits[2 * cursor->at], __ATOMIC_RELAXED);
		first = etm_block__peek(&cursor->blocks[cursor->at]);
		if (unlikely(exit <= 0 || !first))
			return false;
		pass_block(cursor, first, cursor->base + (u64)(u32)exit * A64_INSN_SIZE, taken);
		if (returns && etm_exit__insn(first) == ETM_INSN_CALL)
			push_return(returns, cursor->out[-1].from + A64_INSN_SIZE);
		cursor->at = (u32)exit;
		cursor->atoms >>= 1;
	}
	return true;
}

/* One atom is left, and an address is next. Take both, if they are an ordinary indirect branch. */
static __always_inline bool follow_indirect(struct cursor *cursor, struct etm_parser *parser,
					    struct return_stack *returns)
{
	s32 first = etm_block__peek(&cursor->blocks[cursor->at]);
	enum etm_insn insn = etm_exit__insn(first);

	if (unlikely(!(cursor->atoms & 1) || !etm_insn__is_indirect(insn) || insn == ETM_INSN_ERET ||
		     !etm_parser__plain_address(parser)))
		return false;

	pass_block(cursor, first, parser->address[0], 1);
	if (returns && insn == ETM_INSN_IND_CALL)
		push_return(returns, cursor->out[-1].from + A64_INSN_SIZE);
	cursor->nr_atoms = 0;
	return true;
}

static __always_inline void enter_region(const struct etm_flow *flow,
					 const struct etm_region *region, struct cursor *cursor,
					 u64 pc)
{
	const u8 *bytes = flow->chunk->bytes;
	size_t end = min((size_t)(flow->parser.end - bytes), region->expires);

	cursor->limit = bytes + (end > ETM_PARSER_MARGIN ? end - ETM_PARSER_MARGIN : 0);
	cursor->blocks = region->image->blocks;
	cursor->size = region->image->size;
	cursor->base = region->start;
	cursor->at = (pc - region->start) / A64_INSN_SIZE;
}

/*
 * The fast loop. Follow @packet's atoms, and then the atoms and addresses after it,
 * for as long as they lead to known blocks. What is left of the last atoms is put
 * back in @packet. Returns false if there is no code for them. With phrases, it stops after @packet.
 */
static __always_inline bool run_ahead(struct native *native, struct etm_packet *packet,
				      struct return_stack *returns)
{
	struct etm_flow *flow = native->flow;
	struct etm_parser *parser = &flow->parser;
	const u8 *bytes = flow->chunk->bytes;
	struct etm_branch *branches = flow->path->branches.at;
	const struct etm_branch *full = branches + flow->path->branches.room - ETM_MAX_ATOMS;
	struct cursor cursor = {
		.insns = flow->insns,
		.out = branches + flow->path->branches.nr,
		.atoms = packet->atoms,
		.nr_atoms = packet->nr_atoms,
	};
	bool outside = true;	/* of the region, at flow->pc */

	do {
		bool more;

		if (outside) {
			if (!find_region(native))
				break;
			enter_region(flow, &native->region, &cursor, flow->pc);
			outside = false;
		}

		more = !native->phrases && parser->pos < cursor.limit;
		if (!follow_direct(&cursor, more && etm_header__is_address(*parser->pos), returns) ||
		    !more)
			break;

		if (cursor.nr_atoms) {
			u64 pc;

			if (!follow_indirect(&cursor, parser, returns))
				break;
			flow->pc = pc = parser->address[0];
			flow->verified = (struct etm_flow_mark){ pc, cursor.insns, cursor.out - branches };
			cursor.at = (pc - cursor.base) / A64_INSN_SIZE;
			/* The cursor cannot hold an address that bad trace has misaligned. */
			outside = pc - cursor.base >= cursor.size || pc % A64_INSN_SIZE;
		}
		if (etm_parser__plain_timestamp(parser)) {
			flow->insns = cursor.insns;
			etm_flow__timestamp(flow, parser->timestamp);
		}
		if (cursor.out >= full || parser->pos >= cursor.limit)
			break;
		flow->pos = parser->pos - bytes;
		cursor.nr_atoms = etm_parser__atoms(parser, &cursor.atoms);
	} while (cursor.nr_atoms);

	if (!outside)
		flow->pc = cursor.base + cursor.at * A64_INSN_SIZE;
	flow->path->branches.nr = cursor.out - branches;
	flow->insns = cursor.insns;
	packet->atoms = cursor.atoms;
	packet->nr_atoms = cursor.nr_atoms;
	return !outside || !cursor.nr_atoms;
}

/* In a phrase's packets: an address follows them. */
#define BEFORE_ADDRESS	1

/* That of a branch which these @atoms follow. Each that is taken is another branch. */
static u16 sequel_of(u64 atoms)
{
	unsigned int nr = 0, kept = 0;

	atoms &= BIT(ETM_SEQUEL_MAX_ATOMS) - 1;
	for (; atoms && nr < ETM_SEQUEL_MAX_BRANCHES; atoms &= atoms - 1, nr++)
		kept |= atoms & -atoms;
	return kept << ETM_SEQUEL_COUNT_BITS | nr;
}

/* Walk the @packets that are next, and keep them if they lead only to known blocks. */
static noinline bool learn_phrase(struct native *native, const struct etm_block *blocks, u64 at,
				  u64 packets, size_t size)
{
	struct etm_branch branches[ETM_MAX_ATOMS];
	struct cursor cursor = { .blocks = blocks, .at = at, .out = branches };
	struct etm_parser parser = native->flow->parser;
	u64 atoms;

	cursor.nr_atoms = etm_parser__atoms(&parser, &atoms);
	cursor.atoms = atoms;
	if (parser.pos != native->flow->parser.pos + size ||
	    !follow_direct(&cursor, packets & BEFORE_ADDRESS, NULL) ||
	    (cursor.nr_atoms && !follow_indirect(&cursor, &parser, NULL)))
		return false;

	for (struct etm_branch *branch = branches; branch < cursor.out; branch++) {
		atoms >>= __builtin_ctzll(atoms) + 1;
		branch->sequel = sequel_of(atoms);
	}
	return etm_phrases__add(native->phrases, &(struct etm_phrase){
		.block = &blocks[at],
		.packets = packets,
		.branches = branches,
		.end = cursor.at * A64_INSN_SIZE,
		.insns = cursor.insns,
		.size = (cursor.out - branches) * sizeof(*branches),
	});
}

/*
 * As run_ahead(), but a phrase at a time, and in the two latest regions. It leaves the parser
 * at what it cannot take. Which region is next cannot be predicted, so it does not branch on it.
 */
static noinline void follow_phrases(struct native *native)
{
	struct etm_flow *flow = native->flow;
	struct etm_parser *parser = &flow->parser;
	struct etm_phrase *table = native->phrases->table;
	struct etm_branch *branches = flow->path->branches.at, *verified = NULL;
	struct etm_branch *out = branches + flow->path->branches.nr;
	const struct etm_branch *full = branches + flow->path->branches.room - MAX_WRITTEN;
	const u8 *pos = parser->pos, *limit;
	struct cursor regions[2];
	u32 insns = flow->insns;
	u64 pc = flow->pc;

	enter_region(flow, &native->region, &regions[0], pc);
	enter_region(flow, &native->other, &regions[1], pc);
	if (regions[1].limit <= pos)
		regions[1] = regions[0];
	limit = min(regions[0].limit, regions[1].limit);

	while (likely(pos < limit && out < full)) {
		const struct cursor *region = &regions[pc - regions[0].base >= regions[0].size];
		u64 base = region->base, at = (pc - base) / A64_INSN_SIZE, packets;
		struct etm_phrase phrase, *slot;
		size_t size;

		packets = etm_bytes__atom_batch(pos, &size);
		if (unlikely(!packets)) {
			parser->pos = pos;
			if (!etm_parser__plain_timestamp(parser))
				break;
			pos = parser->pos;
			flow->insns = insns;
			etm_flow__timestamp(flow, parser->timestamp);
			continue;
		}
		if (unlikely(pc - base >= region->size))
			break;

		packets = 2 * packets + (etm_header__is_address(pos[size]) ? BEFORE_ADDRESS : 0);
		if (unlikely(!etm_phrases__find(table, &region->blocks[at], packets, &slot))) {
			parser->pos = pos;
			if (!learn_phrase(native, region->blocks, at, packets, size))
				break;
		}

		phrase = *slot;
		etm_phrase__play(&phrase, out, base, insns);
		if (likely(packets & BEFORE_ADDRESS)) {
			const struct etm_address_form *form = etm_bytes__address_form(pos + size);

			if (unlikely(!form->size))
				break;
			pos += size;
			pc = etm_parser__push_address(parser, form, pos + 1);
			pos += form->size;
			verified = out = (void *)out + phrase.size;
			out[-1].to = pc;
		} else {
			pos += size;
			pc = base + phrase.end;
			out = (void *)out + phrase.size;
		}
		insns += phrase.insns;
	}

	if (verified)
		flow->verified = (struct etm_flow_mark){
			verified[-1].to, verified[-1].insns, verified - branches,
		};
	parser->pos = pos;
	flow->pc = pc;
	flow->path->branches.nr = out - branches;
	flow->insns = insns;
}

/* Run any one block. Returns whether that used the atom. */
static bool follow_block(struct native *native, bool taken)
{
	struct etm_flow *flow = native->flow;
	const struct etm_block *block = etm_region__block(&native->region, flow->pc);

	if (!block) {
		etm_flow__cut(flow, ETM_END_UNREADABLE);
		return true;
	}

	etm_flow__run_to(flow, etm_region__address(&native->region, etm_block__end(block)));
	if (!etm_flow__takes_atom(flow, block))
		return false;

	if (taken && etm_block__insn(block) == ETM_INSN_CALL)
		push_return(&native->returns, flow->pc);
	etm_flow__atom(flow, &native->region, block, taken);
	return true;
}

static void follow_atoms(struct native *native, struct etm_packet *packet)
{
	struct etm_flow *flow = native->flow;

	while (packet->nr_atoms && etm_flow__reserve(flow, ETM_MAX_ATOMS + 1)) {
		settle_return(native);
		if (!etm_flow__enter(flow))
			break;
		if (!(native->has_return_stack ? run_ahead(native, packet, &native->returns) :
						 run_ahead(native, packet, NULL))) {
			etm_flow__cut(flow, ETM_END_UNREADABLE);
			break;
		}

		if (packet->nr_atoms && follow_block(native, packet->atoms & 1)) {
			packet->atoms >>= 1;
			packet->nr_atoms--;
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

static bool atoms_are_next(const struct etm_flow *flow)
{
	const struct etm_parser *parser = &flow->parser;

	return flow->state == ETM_FLOW_AT && parser->pos < parser->end &&
	       *parser->pos >= ETM_HEADER_FIRST_ATOM;
}

/* A return stack and cycle counts depend on every branch, and a marker moves a timestamp. */
static void try_skip(struct native *native)
{
	struct etm_flow *flow = native->flow;
	const struct etm_parser *parser = &flow->parser;

	if (atoms_are_next(flow) && !flow->context.el && !native->has_return_stack &&
	    !parser->threshold && !etm_unit__marks_timestamps(parser->unit) && !flow->marked &&
	    etm_flow__enter(flow))
		native->looked = etm_flow__skip(flow);
}

enum etm_packet_type etm_native__walk(struct etm_flow *flow, struct etm_phrases *phrases)
{
	struct etm_parser *parser = &flow->parser;
	struct native native = {
		.flow = flow,
		.looked = flow->tail ? parser->pos : parser->end,
		.has_return_stack = etm_unit__has_return_stack(parser->unit),
	};

	if (!native.has_return_stack &&
	    etm_phrases__begin(phrases, min(flow->chunk->size, flow->tail * TAIL_BYTES ?: SIZE_MAX)))
		native.phrases = phrases;

	forget_region(&native);
	while (!flow->done) {
		struct etm_packet packet;
		enum etm_packet_type type;

		if (parser->pos >= native.looked)
			try_skip(&native);
		if (native.phrases && atoms_are_next(flow) && flow->open &&
		    flow->path->branches.room > MAX_WRITTEN)
			follow_phrases(&native);
		flow->pos = parser->pos - flow->chunk->bytes;
		type = etm_parser__next(parser, &packet);
		if (type == ETM_PACKET_ATOMS) {
			follow_atoms(&native, &packet);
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
