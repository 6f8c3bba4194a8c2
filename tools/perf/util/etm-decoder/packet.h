/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ETMv4 and ETE packets. The parser undoes the protocol's compression, so each
 * packet comes out with its whole address, timestamp or context. It borrows the
 * bytes and the unit, and holds nothing else: a copy of it is a saved position.
 */
#ifndef __PERF_ETM_PACKET_H
#define __PERF_ETM_PACKET_H

#include <stddef.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "unit.h"

#define ETM_SYNC_ZEROS	11
#define ETM_SYNC_LAST	0x80

/* Headers that code outside the parser looks for. */
enum {
	ETM_HEADER_TRACE_INFO	= 0x01,
	ETM_HEADER_TIMESTAMP	= 0x02,
	ETM_HEADER_TRACE_ON	= 0x04,
	ETM_HEADER_EXCEPTION	= 0x06,
	ETM_HEADER_CYCLES	= 0x0e,
	ETM_HEADER_NO_CYCLES	= 0x0f,
	ETM_HEADER_IGNORE	= 0x70,
	ETM_HEADER_CONTEXT	= 0x81,
	ETM_HEADER_ADDRESS_64	= 0x9d,
	ETM_HEADER_FIRST_ATOM	= 0xc0,
	ETM_HEADER_ONE_ATOM	= 0xf6,
};

/* The byte after the header of a context, and after that of an exception. */
#define ETM_CONTEXT_EL		GENMASK(1, 0)
#define ETM_CONTEXT_AARCH64	BIT(4)
#define ETM_CONTEXT_HAS_VMID	BIT(6)
#define ETM_CONTEXT_HAS_CID	BIT(7)

#define ETM_EXCEPTION_ADDRESS	BIT(0)
#define ETM_EXCEPTION_TYPE	GENMASK(5, 1)
#define ETM_EXCEPTION_AT_TARGET	BIT(6)

enum etm_packet_type {
	ETM_PACKET_END,		/* no whole packet is left */
	ETM_PACKET_BAD,		/* this unit cannot have sent these bytes */
	ETM_PACKET_ATOMS,	/* several packets' worth */
	ETM_PACKET_ADDRESS,	/* may also change the context */
	ETM_PACKET_CONTEXT,
	ETM_PACKET_EXCEPTION,	/* with the address and context that follow it */
	ETM_PACKET_TIMESTAMP,
	ETM_PACKET_MARKER,
	ETM_PACKET_CYCLES,
	ETM_PACKET_SYNC,
	ETM_PACKET_INFO,
	ETM_PACKET_TRACE_ON,
	ETM_PACKET_OVERFLOW,
	ETM_PACKET_DISCARD,
	ETM_PACKET_NEUTRAL,	/* says nothing about the flow: padding, events... */
	ETM_PACKET_FOREIGN,	/* legal, and not for the native back end: Q, cancel... */
};

enum etm_exception {
	ETM_EXCEPTION_RESET		= 0,
	ETM_EXCEPTION_DEBUG_HALT	= 1,
	ETM_EXCEPTION_CALL		= 2,
	ETM_EXCEPTION_TRAP		= 3,
	ETM_EXCEPTION_SYSTEM_ERROR	= 4,
	ETM_EXCEPTION_INST_DEBUG	= 6,
	ETM_EXCEPTION_DATA_DEBUG	= 7,
	ETM_EXCEPTION_ALIGNMENT		= 10,
	ETM_EXCEPTION_INST_FAULT	= 11,
	ETM_EXCEPTION_DATA_FAULT	= 12,
	ETM_EXCEPTION_IRQ		= 14,
	ETM_EXCEPTION_FIQ		= 15,
	ETM_EXCEPTION_TRANSACTION_FAIL	= 24,
};

struct etm_context {
	u32 cid;
	u32 vmid;
	u8 el;
	bool aarch64;
	bool has_cid;
	bool has_vmid;
};

/**
 * struct etm_packet - what is not left in the parser.
 * @atoms: oldest first from bit 0; 1 is executed, 0 is not.
 * @nr_atoms: how many.
 * @depth: in Trace Info, how many earlier elements are still speculative.
 * @cycles: a cycle count, with the threshold added; 0 if it is unknown.
 * @exception: an enum etm_exception.
 * @at_target: the exception's address is also the last branch's target.
 * @new_context: the address or exception came with a context.
 * @address_header: the header of its address.
 * @resolves: a FOREIGN packet holds no more than atoms and the three below.
 * @commit: how many of the oldest atoms and exceptions in flight did run.
 * @cancel: how many of the newest did not.
 * @mispredict: the newest atom that is left went the other way.
 *
 * Only the fields that a packet has are written.
 */
struct etm_packet {
	u64 atoms;
	unsigned int nr_atoms;
	u32 depth;
	u32 cycles;
	u8 exception;
	bool at_target;
	bool new_context;
	u8 address_header;
	bool resolves;
	u32 commit;
	u32 cancel;
	bool mispredict;
};

/**
 * struct etm_parser - a position in a byte stream.
 * @pos: the next packet. After END or BAD it stays at the bytes at fault.
 * @end: where the bytes end.
 * @unit: who sent them.
 * @address: the latest three, newest first.
 * @timestamp: the latest.
 * @context: the latest.
 * @overlong: a field of the packet being read does not end where it must.
 * @threshold: the least cycle count that the unit sends, or 0 if it sends none.
 */
struct etm_parser {
	const u8 *pos;
	const u8 *end;
	const struct etm_unit *unit;
	u64 address[3];
	u64 timestamp;
	struct etm_context context;
	bool overlong;
	u16 threshold;
};

/* @bytes must start at a sync point. */
void etm_parser__init(struct etm_parser *parser, const struct etm_unit *unit, const u8 *bytes,
		      size_t size);

/*
 * Nearly all packets are atoms, plain addresses and timestamps, in an order that
 * cannot be predicted. So they are taken with no branch on their format or size.
 * The functions for that need ETM_PARSER_MARGIN bytes to be left.
 */
#define ETM_PARSER_MARGIN	16
#define ETM_ATOM_BATCH		4	/* packets */
#define ETM_MAX_ATOMS		64

/* For each header, its atoms and, in the low byte, their count. 0 for other packets. */
extern const u32 etm_atom_table[256];

#define ETM_TOP_BITS		0x8080808080808080ULL

/* The top bit of each of @bytes that is not an atom's header. Those have both top bits set. */
static __always_inline u64 etm_bytes__not_atoms(u64 bytes)
{
	return ~(bytes & bytes << 1) & ETM_TOP_BITS;
}

/* Pass up to eight packets of atoms, unread. Returns how many. */
static __always_inline unsigned int etm_parser__pass_atoms(struct etm_parser *parser)
{
	u64 others = etm_bytes__not_atoms(get_unaligned_le64(parser->pos));
	unsigned int nr = others ? __builtin_ctzll(others) / 8 : 8;

	parser->pos += nr;
	return nr;
}

/* The batch of packets of atoms at @pos, or 0. *@size is how many they are. */
static __always_inline u32 etm_bytes__atom_batch(const u8 *pos, size_t *size)
{
	u32 bytes = get_unaligned_le32(pos);
	u64 others = etm_bytes__not_atoms(bytes);

	*size = (unsigned int)__builtin_ctzll(others) / 8;
	return bytes & ((others & -others) / 0x80 - 1);
}

/* Returns how many atoms are next. They are taken only if that is not 0. */
static __always_inline unsigned int etm_parser__atoms(struct etm_parser *parser, u64 *atoms)
{
	size_t size;
	u32 bytes = etm_bytes__atom_batch(parser->pos, &size);
	unsigned int nr = 0;
	u64 bits = 0;

#pragma GCC unroll 4
	for (unsigned int i = 0; i < ETM_ATOM_BATCH; i++, bytes >>= 8) {
		u32 entry = etm_atom_table[bytes & 0xff];

		bits |= (u64)(entry >> 8) << nr % ETM_MAX_ATOMS;
		nr += entry & 0xff;
	}
	if (unlikely(nr >= ETM_MAX_ATOMS)) {
		bits = etm_atom_table[*parser->pos] >> 8;
		nr = etm_atom_table[*parser->pos] & 0xff;
		size = 1;
	}
	parser->pos += size;
	*atoms = bits;
	return nr;
}

/**
 * struct etm_address_form - how to read an address packet that has no context.
 * @mask: the bits that it sends.
 * @high: those of them that stand as they are.
 * @second: the bits of its second byte.
 * @size: with the header; 0 if this is no such packet.
 * @entry: the earlier address that gives the other bits.
 * @align: how many low bits are not sent.
 */
struct etm_address_form {
	u64 mask;
	u64 high;
	u16 second;
	u8 size;
	u8 entry;
	u8 align;
} __aligned(32);

#define ETM_HEADER_FIRST_ADDRESS	0x90

static inline bool etm_header__is_address(u8 header)
{
	return header / 16 == ETM_HEADER_FIRST_ADDRESS / 16;
}

/* By header, and by the top bit of the next byte. */
extern const struct etm_address_form etm_address_forms[16][2];

/* Returns the address. */
static __always_inline u64 etm_parser__push_address(struct etm_parser *parser,
						    const struct etm_address_form *form,
						    const u8 *payload)
{
	u64 raw = get_unaligned_le64(payload);
	u64 bits = ((raw & 0x7f) | (raw & form->second) >> 1) << form->align | (raw & form->high);
	u64 address = (parser->address[form->entry] & ~form->mask) | (bits & form->mask);

	/* If any two of these are made one vector access, loads wait long for the stores. */
	parser->address[2] = parser->address[1];
	WRITE_ONCE(parser->address[1], parser->address[0]);
	WRITE_ONCE(parser->address[0], address);
	return address;
}

/* @pos is at a header for which etm_header__is_address() holds. */
static __always_inline const struct etm_address_form *etm_bytes__address_form(const u8 *pos)
{
	return &etm_address_forms[pos[0] % 16][pos[1] >> 7];
}

/* Take an address with no context, if one is next. */
static __always_inline bool etm_parser__plain_address(struct etm_parser *parser)
{
	const u8 *pos = parser->pos;
	const struct etm_address_form *form = etm_bytes__address_form(pos);

	if (!etm_header__is_address(pos[0]) || !form->size)
		return false;
	parser->pos += form->size;
	etm_parser__push_address(parser, form, pos + 1);
	return true;
}

/* What follows a timestamp's header: the low bits that have changed, seven to a byte. */
static __always_inline void etm_parser__read_ticks(struct etm_parser *parser)
{
	u64 raw = get_unaligned_le64(parser->pos), last = ~raw & ETM_TOP_BITS;
	u64 bits = raw & (last ^ (last - 1)) & ~ETM_TOP_BITS;
	unsigned int size;

	bits = (bits & 0x007f007f007f007fULL) | (bits & 0x7f007f007f007f00ULL) >> 1;
	bits = (bits & 0x00003fff00003fffULL) | (bits & 0x3fff00003fff0000ULL) >> 2;
	bits = (bits & 0x000000000fffffffULL) | (bits & 0x0fffffff00000000ULL) >> 4;
	if (likely(last)) {
		size = __builtin_ctzll(last) / 8 + 1;
		parser->timestamp = bits | parser->timestamp >> 7 * size << 7 * size;
	} else {
		/* A ninth byte has eight bits. */
		size = 9;
		parser->timestamp = bits | (u64)parser->pos[8] << 56;
	}
	parser->pos += size;
}

/* Take a timestamp with no cycle count, if one is next. */
static __always_inline bool etm_parser__plain_timestamp(struct etm_parser *parser)
{
	if (*parser->pos != ETM_HEADER_TIMESTAMP)
		return false;
	parser->pos++;
	etm_parser__read_ticks(parser);
	return true;
}

enum etm_packet_type etm_parser__next(struct etm_parser *parser, struct etm_packet *packet);

/* Whether an address with @header is of T32 code. Bit N of @earlier says that of address N. */
bool etm_address__is_thumb(u8 header, u8 earlier);

static inline bool etm_context__equal(const struct etm_context *a, const struct etm_context *b)
{
	return a->cid == b->cid && a->vmid == b->vmid && a->el == b->el &&
	       a->aarch64 == b->aarch64;
}

#endif /* __PERF_ETM_PACKET_H */
