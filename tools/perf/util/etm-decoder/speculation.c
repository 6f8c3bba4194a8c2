// SPDX-License-Identifier: GPL-2.0
/*
 * Each packet is written out at once, and overwritten with padding if it is taken
 * back. Atoms get a byte each, and addresses and contexts are written in full,
 * since the packets that they were compressed against may go.
 *
 * A cycle count comes when its atom or exception is committed, which can be long
 * after. So where there are counts, each of those is followed by room for one.
 */
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "decoder.h"
#include "speculation.h"
#include "sync.h"

/* A header, and three bytes of seven bits. */
#define COUNT_SIZE	4
#define MAX_COUNT	GENMASK(20, 0)

/* No packet grows to more than this. */
#define MAX_WRITTEN	((ETM_MAX_ATOMS + 1) * (1 + COUNT_SIZE))
#define MAX_BYTES	SZ_32M

/* Only a few addresses and contexts come between an atom and its reversal. */
#define MAX_REVERSAL	64

/**
 * struct rewrite - the state of one pass.
 * @out: where it goes.
 * @parser: the next packet.
 * @oldest: the first element that is not committed.
 * @count_at: the room for the count of the newest that is, or 0.
 * @in_flight: how many atoms and exceptions there are from there on.
 * @unseen: how many more there are before the chunk.
 * @thumb: bit N says whether the parser's address N is of T32 code.
 * @begun: the first Trace Info has come.
 */
struct rewrite {
	struct etm_resolver *out;
	struct etm_parser parser;
	size_t oldest;
	size_t count_at;
	u32 in_flight;
	u32 unseen;
	u8 thumb;
	bool begun;
};

static void put(struct rewrite *rewrite, u64 value, unsigned int size)
{
	struct etm_resolver *out = rewrite->out;

	for (; size; size--, value >>= 8)
		out->bytes.at[out->bytes.nr++] = value;
}

static void put_address(struct rewrite *rewrite, u8 header)
{
	u64 address = rewrite->parser.address[0];
	bool thumb = etm_address__is_thumb(header, rewrite->thumb);
	u64 low = thumb ? (address >> 1 & 0x7f) | (address & 0xff00) :
			  (address >> 2 & 0x7f) | (address >> 1 & 0x7f00);

	rewrite->thumb = rewrite->thumb << 1 | thumb;
	put(rewrite, ETM_HEADER_ADDRESS_64 + thumb, 1);
	put(rewrite, (address & ~0xffffULL) | low, sizeof(address));
}

static void put_context(struct rewrite *rewrite)
{
	const struct etm_context *context = &rewrite->parser.context;
	const struct etm_unit *unit = rewrite->parser.unit;

	put(rewrite, ETM_HEADER_CONTEXT, 1);
	put(rewrite, context->el | context->aarch64 * ETM_CONTEXT_AARCH64 |
		     context->has_vmid * ETM_CONTEXT_HAS_VMID |
		     context->has_cid * ETM_CONTEXT_HAS_CID, 1);
	put(rewrite, context->vmid, context->has_vmid ? etm_unit__vmid_size(unit) : 0);
	put(rewrite, context->cid, context->has_cid ? etm_unit__cid_size(unit) : 0);
}

/* Commits and cancels count only these. */
static bool is_counted(u8 type)
{
	return type == ETM_PACKET_ATOMS || type == ETM_PACKET_EXCEPTION;
}

static void add_element(struct rewrite *rewrite, enum etm_packet_type type,
			const struct etm_packet *packet, bool taken)
{
	struct etm_resolver *out = rewrite->out;
	size_t at = out->bytes.nr;
	bool has_room;

	switch (type) {
	case ETM_PACKET_ATOMS:
		put(rewrite, ETM_HEADER_ONE_ATOM + taken, 1);
		break;
	case ETM_PACKET_EXCEPTION:
		put(rewrite, ETM_HEADER_EXCEPTION, 1);
		put(rewrite, FIELD_PREP(ETM_EXCEPTION_TYPE, packet->exception) |
			     (packet->at_target ? ETM_EXCEPTION_AT_TARGET : ETM_EXCEPTION_ADDRESS), 1);
		if (packet->new_context)
			put_context(rewrite);
		fallthrough;
	case ETM_PACKET_ADDRESS:
		put_address(rewrite, packet->address_header);
		break;
	case ETM_PACKET_CONTEXT:
		put_context(rewrite);
		break;
	default:
		put(rewrite, ETM_HEADER_TRACE_ON, 1);
	}
	has_room = is_counted(type) && rewrite->parser.threshold;
	for (unsigned int i = 0; has_room && i < COUNT_SIZE; i++)
		put(rewrite, ETM_HEADER_IGNORE, 1);
	out->elements.at[out->elements.nr++] =
		(struct etm_element){ at, out->bytes.nr - at, type, has_room };
	rewrite->in_flight += is_counted(type);
}

static void erase(struct rewrite *rewrite, const struct etm_element *element)
{
	memset(rewrite->out->bytes.at + element->at, ETM_HEADER_IGNORE, element->size);
}

static u64 depth(const struct rewrite *rewrite)
{
	return (u64)rewrite->unseen + rewrite->in_flight;
}

static bool commit(struct rewrite *rewrite, u32 nr)
{
	struct etm_resolver *out = rewrite->out;
	u32 unseen = min(nr, rewrite->unseen);

	if (nr > depth(rewrite))
		return false;

	rewrite->unseen -= unseen;
	rewrite->in_flight -= nr - unseen;
	for (nr -= unseen; nr; rewrite->oldest++) {
		const struct etm_element *element = &out->elements.at[rewrite->oldest];

		nr -= is_counted(element->type);
		rewrite->count_at = element->has_room ? element->at + element->size - COUNT_SIZE : 0;
	}
	if (!depth(rewrite))
		out->elements.nr = rewrite->oldest = 0;
	return true;
}

/* What followed from the newest @nr goes with them. Timestamps stay. */
static bool cancel(struct rewrite *rewrite, u32 nr)
{
	struct etm_resolver *out = rewrite->out;

	if (nr > depth(rewrite))
		return false;

	while (nr && out->elements.nr > rewrite->oldest) {
		const struct etm_element *element = &out->elements.at[--out->elements.nr];

		erase(rewrite, element);
		nr -= is_counted(element->type);
		rewrite->in_flight -= is_counted(element->type);
	}
	rewrite->unseen -= nr;
	return true;
}

/* The newest atom went the other way, so the addresses since were not reached. */
static bool reverse(struct rewrite *rewrite)
{
	struct etm_resolver *out = rewrite->out;

	for (size_t i = out->elements.nr; i-- > rewrite->oldest;) {
		const struct etm_element *element = &out->elements.at[i];

		if (element->type == ETM_PACKET_ATOMS) {
			out->bytes.at[element->at] ^= 1;
			return true;
		}
		if (element->type == ETM_PACKET_ADDRESS)
			erase(rewrite, element);
		if (out->elements.nr - i > MAX_REVERSAL)
			return false;
	}
	return rewrite->unseen;
}

/* Like the functions below, this returns 0, or the gap at which rewriting must end. */
static enum etm_end resolve(struct rewrite *rewrite, const struct etm_packet *packet)
{
	u32 max_depth = rewrite->parser.unit->idr8;

	for (unsigned int i = 0; i < packet->nr_atoms; i++)
		add_element(rewrite, ETM_PACKET_ATOMS, packet, packet->atoms >> i & 1);

	/* A unit need not commit what it has no room to keep. */
	if (depth(rewrite) > max_depth)
		commit(rewrite, depth(rewrite) - max_depth);

	if (commit(rewrite, packet->commit) && cancel(rewrite, packet->cancel) &&
	    (!packet->mispredict || reverse(rewrite)))
		return 0;
	return ETM_END_DAMAGED;
}

/* The count of an element from before the chunk is written by the chunk that has it. */
static enum etm_end take_cycles(struct rewrite *rewrite, const struct etm_packet *packet)
{
	enum etm_end end = resolve(rewrite, packet);
	u8 *count = rewrite->out->bytes.at + rewrite->count_at;

	if (end || !rewrite->count_at)
		return end;

	if (!packet->cycles || packet->cycles > MAX_COUNT) {
		count[0] = ETM_HEADER_NO_CYCLES;
	} else {
		count[0] = ETM_HEADER_CYCLES;
		count[1] = packet->cycles | 0x80;
		count[2] = packet->cycles >> 7 | 0x80;
		count[3] = packet->cycles >> 14;
	}
	rewrite->count_at = 0;
	return 0;
}

static enum etm_end take_trace_info(struct rewrite *rewrite, const struct etm_packet *packet)
{
	if (!rewrite->begun)
		rewrite->unseen = packet->depth;
	rewrite->begun = true;
	rewrite->thumb = 0;

	/* With no sections, it says that nothing is in flight, and that counts are whole. */
	put(rewrite, ETM_HEADER_TRACE_INFO, 2);
	return packet->depth == depth(rewrite) ? 0 : ETM_END_LOST;
}

static enum etm_end take_packet(struct rewrite *rewrite)
{
	struct etm_resolver *out = rewrite->out;
	const u8 *from = rewrite->parser.pos;
	struct etm_packet packet = {};
	enum etm_packet_type type = etm_parser__next(&rewrite->parser, &packet);

	switch (type) {
	case ETM_PACKET_END:
		return ETM_END_OFF;
	case ETM_PACKET_BAD:
		return ETM_END_DAMAGED;
	case ETM_PACKET_INFO:
		return take_trace_info(rewrite, &packet);
	case ETM_PACKET_CYCLES:
		return take_cycles(rewrite, &packet);
	case ETM_PACKET_FOREIGN:
		/* Q elements, source addresses and transactions are not followed. */
		if (!packet.resolves)
			return ETM_END_FILTERED;
		break;
	case ETM_PACKET_OVERFLOW:
	case ETM_PACKET_DISCARD:
		if (rewrite->in_flight)
			return type == ETM_PACKET_OVERFLOW ? ETM_END_OVERFLOW : ETM_END_LOST;
		cancel(rewrite, rewrite->unseen);
		fallthrough;
	case ETM_PACKET_SYNC:
	case ETM_PACKET_TIMESTAMP:
	case ETM_PACKET_MARKER:
		memcpy(out->bytes.at + out->bytes.nr, from, rewrite->parser.pos - from);
		out->bytes.nr += rewrite->parser.pos - from;
		break;
	case ETM_PACKET_ADDRESS:
		add_element(rewrite, type, &packet, false);
		if (packet.new_context)
			add_element(rewrite, ETM_PACKET_CONTEXT, &packet, false);
		break;
	case ETM_PACKET_CONTEXT:
	case ETM_PACKET_EXCEPTION:
	case ETM_PACKET_TRACE_ON:
		add_element(rewrite, type, &packet, false);
		break;
	default:
		break;
	}
	return resolve(rewrite, &packet);
}

/*
 * Rewrite the first @size bytes of @chunk. *@next becomes the offset of the next
 * chunk in the result, if that is reached. Returns -ENOMEM or an enum etm_end.
 */
static int rewrite_bytes(struct rewrite *rewrite, struct etm_resolver *out,
			 const struct etm_chunk *chunk, size_t size, size_t *next)
{
	enum etm_end end = 0;

	*rewrite = (struct rewrite){ .out = out };
	*next = 0;
	out->bytes.nr = 0;
	out->elements.nr = 0;
	etm_parser__init(&rewrite->parser, chunk->unit, chunk->bytes, size);

	while (!end) {
		size_t at = out->bytes.nr;

		if (at > MAX_BYTES)
			return ETM_END_TOO_LONG;
		if (etm_array__reserve(&out->bytes, MAX_WRITTEN) ||
		    etm_array__reserve(&out->elements, MAX_WRITTEN))
			return -ENOMEM;

		end = take_packet(rewrite);
		if (!*next && rewrite->parser.pos > chunk->bytes + chunk->size)
			*next = at;
	}
	return end;
}

int etm_resolver__run(struct etm_resolver *resolver, struct etm_chunk *chunk)
{
	size_t size = chunk->size + chunk->next_size, next;
	struct rewrite rewrite;
	struct etm_head head;
	int end;

	if (chunk->gap_after == ETM_END_DAMAGED)
		size = etm_trusted_size(size);
	end = rewrite_bytes(&rewrite, resolver, chunk, size, &next);
	if (end == ETM_END_DAMAGED) {
		size = etm_trusted_size(rewrite.parser.pos - chunk->bytes);
		end = rewrite_bytes(&rewrite, resolver, chunk, size, &next) < 0 ? -ENOMEM : end;
	}
	if (end < 0)
		return end;

	/* What is still in flight may or may not have run. */
	if (end == ETM_END_OFF && depth(&rewrite))
		end = ETM_END_LOST;
	cancel(&rewrite, depth(&rewrite));

	resolver->unit = *chunk->unit;
	resolver->unit.idr0 |= ETM_IDR0_CYCLE_COUNTS | ETM_IDR0_COMMIT_APART;
	resolver->unit.idr8 = 0;
	chunk->unit = &resolver->unit;
	chunk->bytes = resolver->bytes.at;
	chunk->size = next ?: resolver->bytes.nr;
	chunk->next_size = min_t(size_t, resolver->bytes.nr - chunk->size, ETM_HEAD_LOOKAHEAD);

	/* An anchor outlives only what was committed, so any gap is then the next chunk's. */
	if (end == ETM_END_OFF ||
	    (etm_head__parse(&head, chunk->unit, chunk->bytes + chunk->size, chunk->next_size) &&
	     head.anchored))
		return 0;

	chunk->next_size = 0;
	chunk->gap_after = chunk->gap_after ?: end;
	return 0;
}

void etm_resolver__exit(struct etm_resolver *resolver)
{
	etm_array__free(&resolver->bytes);
	etm_array__free(&resolver->elements);
}
