// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bits.h>

#include "packet.h"

enum header {
	EXTENSION		= 0x00,
	TRACE_INFO		= 0x01,
	TIMESTAMP		= 0x02,
	TIMESTAMP_CYCLES	= 0x03,
	TRACE_ON		= 0x04,
	EXCEPTION_RETURN	= 0x07,
	INSTRUMENTATION		= 0x09,
	TRANSACTION_START	= 0x0a,
	TRANSACTION_COMMIT	= 0x0b,
	CYCLES_F2		= 0x0c,
	CYCLES_F1		= 0x0e,
	CYCLES_F1_UNKNOWN	= 0x0f,
	CYCLES_F3		= 0x10,
	COMMIT			= 0x2d,
	CANCEL_F1		= 0x2e,
	MISPREDICT		= 0x30,	/* and the short cancels */
	CONTEXT_SAME		= 0x80,
	CONTEXT			= 0x81,
	ADDRESS_CONTEXT_32	= 0x82,	/* each address form is followed by its Thumb twin */
	ADDRESS_CONTEXT_64	= 0x85,
	TIMESTAMP_MARKER	= 0x88,
	ADDRESS_MATCH		= 0x90,
	ADDRESS_SHORT		= 0x95,
	ADDRESS_32		= 0x9a,
	ADDRESS_64		= 0x9d,
	Q_MATCH			= 0xa0,
	Q_SHORT			= 0xa5,
	Q_32			= 0xaa,
	Q_COUNT			= 0xac,
	Q_BARE			= 0xaf,
	SOURCE_MATCH		= 0xb0,
	SOURCE_SHORT		= 0xb4,
	SOURCE_32		= 0xb6,
	SOURCE_64		= 0xb8,
};

/* The byte after EXTENSION. */
#define EXTENSION_SYNC		0x00
#define EXTENSION_DISCARD	0x03
#define EXTENSION_OVERFLOW	0x05

#define MORE			0x80	/* in a byte of a field: another follows */

#define INFO_SECTIONS		5
#define INFO_SECTION_DEPTH	2

#define CONTEXT_EL		GENMASK(1, 0)
#define CONTEXT_AARCH64		BIT(4)
#define CONTEXT_HAS_VMID	BIT(6)
#define CONTEXT_HAS_CID		BIT(7)

#define EXCEPTION_ADDRESS	BIT(0)
#define EXCEPTION_TYPE		GENMASK(5, 1)
#define EXCEPTION_AT_TARGET	BIT(6)

/* No core has this many branches in flight. */
#define MAX_SPECULATION		4096U

/* Sinks and perf pad with fewer zeros than this. More means wiped data. */
#define MAX_PADDING		16

/* No packet is longer, even with those that belong to an exception and a word read ahead. */
#define MAX_PACKET		48

#define ATOMS(nr, bits)	((bits) << 8 | (nr))
/* Format 6: a row of executed atoms, then a last one of either kind. */
#define ROW(nr, last)	ATOMS(nr, BIT((nr) - 1 + (last)) - 1)

const u32 etm_atom_table[256] = {
	[ETM_HEADER_FIRST_ATOM] =
	ROW(4, 1), ROW(5, 1), ROW(6, 1), ROW(7, 1), ROW(8, 1), ROW(9, 1), ROW(10, 1),
	ROW(11, 1), ROW(12, 1), ROW(13, 1), ROW(14, 1), ROW(15, 1), ROW(16, 1), ROW(17, 1),
	ROW(18, 1), ROW(19, 1), ROW(20, 1), ROW(21, 1), ROW(22, 1), ROW(23, 1), ROW(24, 1),
	[0xd5] = ATOMS(5, 0x00), ATOMS(5, 0x0a), ATOMS(5, 0x15),
	[0xd8] = ATOMS(2, 0), ATOMS(2, 1), ATOMS(2, 2), ATOMS(2, 3),
	[0xdc] = ATOMS(4, 0xe), ATOMS(4, 0x0), ATOMS(4, 0xa), ATOMS(4, 0x5),
	[0xe0] =
	ROW(4, 0), ROW(5, 0), ROW(6, 0), ROW(7, 0), ROW(8, 0), ROW(9, 0), ROW(10, 0),
	ROW(11, 0), ROW(12, 0), ROW(13, 0), ROW(14, 0), ROW(15, 0), ROW(16, 0), ROW(17, 0),
	ROW(18, 0), ROW(19, 0), ROW(20, 0), ROW(21, 0), ROW(22, 0), ROW(23, 0), ROW(24, 0),
	[0xf5] = ATOMS(5, 0x1e), ATOMS(1, 0), ATOMS(1, 1),
	[0xf8] = ATOMS(3, 0), ATOMS(3, 1), ATOMS(3, 2), ATOMS(3, 3),
	[0xfc] = ATOMS(3, 4), ATOMS(3, 5), ATOMS(3, 6), ATOMS(3, 7),
};

/* An address sends only the low bits that differ from the one before. */
#define MATCH(n)	{ .size = 1, .entry = n }
#define SHORT(bytes, shift)							\
	{ .size = 1 + (bytes), .align = shift, .second = 0xff00,		\
	  .mask = BIT_ULL((shift) + 8 * (bytes) - 1) - 1 }
#define LONG(bytes, shift)							\
	{ .size = 1 + (bytes), .align = shift, .second = 0xffff >> ((shift) - 1) & 0xff00, \
	  .mask = ~0ULL >> (64 - 8 * (bytes)), .high = ~0xffffULL }
#define FORM(header)	((header) - ETM_HEADER_FIRST_ADDRESS)

const struct etm_address_form etm_address_forms[16][2] = {
	[FORM(ADDRESS_MATCH)]		= { MATCH(0), MATCH(0) },
	[FORM(ADDRESS_MATCH + 1)]	= { MATCH(1), MATCH(1) },
	[FORM(ADDRESS_MATCH + 2)]	= { MATCH(2), MATCH(2) },
	[FORM(ADDRESS_SHORT)]		= { SHORT(1, 2), SHORT(2, 2) },
	[FORM(ADDRESS_SHORT + 1)]	= { SHORT(1, 1), SHORT(2, 1) },
	[FORM(ADDRESS_32)]		= { LONG(4, 2), LONG(4, 2) },
	[FORM(ADDRESS_32 + 1)]		= { LONG(4, 1), LONG(4, 1) },
	[FORM(ADDRESS_64)]		= { LONG(8, 2), LONG(8, 2) },
	[FORM(ADDRESS_64 + 1)]		= { LONG(8, 1), LONG(8, 1) },
};

/*
 * The functions below read through parser->pos without a check: there are always
 * MAX_PACKET bytes to read. See etm_parser__next().
 */

/* A field of up to @max_bytes, seven bits to a byte. */
static u32 read_field(struct etm_parser *parser, unsigned int max_bytes)
{
	u64 value = 0;

	for (unsigned int i = 0; i < max_bytes; i++) {
		u8 byte = *parser->pos++;

		value |= (u64)(byte & ~MORE) << (7 * i);
		if (!(byte & MORE))
			return value;
	}
	parser->overlong = true;
	return 0;
}

static u32 read_id(struct etm_parser *parser, unsigned int size)
{
	u32 id = 0;

	for (unsigned int i = 0; i < size && i < sizeof(id); i++)
		id |= (u32)*parser->pos++ << (8 * i);
	return id;
}

/* Other packets hold an address in the same way as the one with the header @like. */
static void read_address_like(struct etm_parser *parser, u8 like)
{
	const struct etm_address_form *form =
		&etm_address_forms[FORM(like)][*parser->pos >> 7];

	etm_parser__push_address(parser, form, parser->pos);
	parser->pos += form->size - 1;
}

static void read_context(struct etm_parser *parser)
{
	struct etm_context *context = &parser->context;
	u32 idr2 = parser->unit->idr2;
	u8 info = *parser->pos++;

	context->el = FIELD_GET(CONTEXT_EL, info);
	context->aarch64 = info & CONTEXT_AARCH64;
	if (info & CONTEXT_HAS_VMID) {
		context->vmid = read_id(parser, FIELD_GET(ETM_IDR2_VMID_SIZE, idr2));
		context->has_vmid = true;
	}
	if (info & CONTEXT_HAS_CID) {
		context->cid = read_id(parser, FIELD_GET(ETM_IDR2_CID_SIZE, idr2));
		context->has_cid = true;
	}
}

/* Returns false if the next packet is not a target address. */
static bool read_address(struct etm_parser *parser, struct etm_packet *packet)
{
	u8 header = *parser->pos;

	packet->new_context = !etm_parser__plain_address(parser);
	if (!packet->new_context)
		return true;

	switch (header) {
	case ADDRESS_CONTEXT_32 ... ADDRESS_CONTEXT_32 + 1:
		header += ADDRESS_32 - ADDRESS_CONTEXT_32;
		break;
	case ADDRESS_CONTEXT_64 ... ADDRESS_CONTEXT_64 + 1:
		header += ADDRESS_64 - ADDRESS_CONTEXT_64;
		break;
	default:
		return false;
	}
	parser->pos++;
	read_address_like(parser, header);
	read_context(parser);
	return true;
}

static enum etm_packet_type read_exception(struct etm_parser *parser, struct etm_packet *packet)
{
	u8 info = *parser->pos++;
	bool context_apart;

	packet->exception = FIELD_GET(EXCEPTION_TYPE, info);
	packet->at_target = info & EXCEPTION_AT_TARGET;

	/* These two have one more byte in place of an address. */
	if (parser->unit->ete && (packet->exception == ETM_EXCEPTION_RESET ||
				  packet->exception == ETM_EXCEPTION_TRANSACTION_FAIL)) {
		parser->pos++;
		read_address_like(parser, ADDRESS_MATCH);
		parser->address[0] = 0;
		return ETM_PACKET_FOREIGN;
	}
	if (packet->at_target == !!(info & EXCEPTION_ADDRESS))
		return ETM_PACKET_BAD;
	if (info & MORE)
		parser->pos++;

	context_apart = *parser->pos == CONTEXT;
	if (context_apart) {
		parser->pos++;
		read_context(parser);
	}
	if (!read_address(parser, packet)) {
		parser->pos++;
		return ETM_PACKET_BAD;
	}
	packet->new_context |= context_apart;
	return ETM_PACKET_EXCEPTION;
}

static void read_timestamp(struct etm_parser *parser)
{
	unsigned int bits = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = *parser->pos++;
		value |= (u64)(byte & ~MORE) << bits;
		bits += 7;
	} while ((byte & MORE) && bits < 56);

	/* A ninth byte has eight bits. */
	if (byte & MORE)
		parser->timestamp = value | (u64)*parser->pos++ << bits;
	else
		parser->timestamp = value | (parser->timestamp >> bits << bits);
}

static void read_trace_info(struct etm_parser *parser, struct etm_packet *packet)
{
	u32 sections = read_field(parser, 5);

	packet->depth = 0;
	for (unsigned int i = 0; i < INFO_SECTIONS; i++) {
		u32 value = sections & BIT(i) ? read_field(parser, 5) : 0;

		if (i == INFO_SECTION_DEPTH)
			packet->depth = value;
	}
	memset(parser->address, 0, sizeof(parser->address));
	parser->timestamp = 0;
}

static enum etm_packet_type read_extension(struct etm_parser *parser)
{
	unsigned int zeros = 1;

	switch (*parser->pos) {
	case EXTENSION_DISCARD:
		parser->pos++;
		return ETM_PACKET_DISCARD;
	case EXTENSION_OVERFLOW:
		parser->pos++;
		return ETM_PACKET_OVERFLOW;
	default:
		break;
	}

	for (; *parser->pos == EXTENSION_SYNC; parser->pos++) {
		if (++zeros == ETM_SYNC_ZEROS + MAX_PADDING)
			return ETM_PACKET_BAD;
	}
	if (*parser->pos++ != ETM_SYNC_LAST || zeros < ETM_SYNC_ZEROS)
		return ETM_PACKET_BAD;
	return ETM_PACKET_SYNC;
}

static void read_cycles_f1(struct etm_parser *parser, u8 header)
{
	const u32 apart = ETM_IDR0_CYCLE_COUNTS | ETM_IDR0_COMMIT_APART;

	if ((parser->unit->idr0 & apart) != apart)
		read_field(parser, 5);
	if (header != CYCLES_F1_UNKNOWN)
		read_field(parser, 3);
}

static enum etm_packet_type read_q(struct etm_parser *parser, u8 header)
{
	if (!(parser->unit->idr0 & ETM_IDR0_Q_ELEMENTS))
		return ETM_PACKET_BAD;

	switch (header) {
	case Q_MATCH ... Q_MATCH + 2:
		read_address_like(parser, header - Q_MATCH + ADDRESS_MATCH);
		break;
	case Q_SHORT ... Q_SHORT + 1:
		read_address_like(parser, header - Q_SHORT + ADDRESS_SHORT);
		break;
	case Q_32 ... Q_32 + 1:
		read_address_like(parser, header - Q_32 + ADDRESS_32);
		break;
	case Q_COUNT:
		break;
	case Q_BARE:
		return ETM_PACKET_FOREIGN;
	default:
		return ETM_PACKET_BAD;
	}
	read_field(parser, 5);
	return ETM_PACKET_FOREIGN;
}

static enum etm_packet_type read_ete_packet(struct etm_parser *parser, u8 header)
{
	switch (header) {
	case INSTRUMENTATION:
		parser->pos += 1 + sizeof(u64);
		return ETM_PACKET_NEUTRAL;
	case TRANSACTION_START:
	case TRANSACTION_COMMIT:
		break;
	case SOURCE_MATCH ... SOURCE_MATCH + 2:
		read_address_like(parser, header - SOURCE_MATCH + ADDRESS_MATCH);
		break;
	case SOURCE_SHORT ... SOURCE_SHORT + 1:
		read_address_like(parser, header - SOURCE_SHORT + ADDRESS_SHORT);
		break;
	case SOURCE_32 ... SOURCE_32 + 1:
		read_address_like(parser, header - SOURCE_32 + ADDRESS_32);
		break;
	case SOURCE_64 ... SOURCE_64 + 1:
		read_address_like(parser, header - SOURCE_64 + ADDRESS_64);
		break;
	default:
		return ETM_PACKET_BAD;
	}
	return ETM_PACKET_FOREIGN;
}

static enum etm_packet_type legal_if(bool condition, enum etm_packet_type type)
{
	return condition ? type : ETM_PACKET_BAD;
}

static enum etm_packet_type read_rare_packet(struct etm_parser *parser, u8 header,
					     struct etm_packet *packet)
{
	const struct etm_unit *unit = parser->unit;

	switch (header) {
	case EXTENSION:
		return read_extension(parser);
	case TRACE_INFO:
		read_trace_info(parser, packet);
		return ETM_PACKET_INFO;
	case TIMESTAMP ... TIMESTAMP_CYCLES:
		read_timestamp(parser);
		if (header == TIMESTAMP_CYCLES)
			read_field(parser, 3);
		return ETM_PACKET_TIMESTAMP;
	case TIMESTAMP_MARKER:
		return legal_if(etm_unit__is_v4(unit, 6), ETM_PACKET_MARKER);
	case TRACE_ON:
		return ETM_PACKET_TRACE_ON;
	case ETM_HEADER_EXCEPTION:
		return read_exception(parser, packet);
	case EXCEPTION_RETURN:
		/* The ERET instruction has said as much. */
		return legal_if(!unit->ete, ETM_PACKET_NEUTRAL);
	case CONTEXT:
		read_context(parser);
		return ETM_PACKET_CONTEXT;
	case CONTEXT_SAME:
		return ETM_PACKET_NEUTRAL;
	case CYCLES_F1 ... CYCLES_F1_UNKNOWN:
		read_cycles_f1(parser, header);
		return ETM_PACKET_NEUTRAL;
	case CYCLES_F2 ... CYCLES_F2 + 1:
		parser->pos++;
		return ETM_PACKET_NEUTRAL;
	case CYCLES_F3 ... CYCLES_F3 + 15:
	case ETM_HEADER_IGNORE ... ETM_HEADER_IGNORE + 15:	/* and events */
		return ETM_PACKET_NEUTRAL;
	case COMMIT ... CANCEL_F1 + 1:
		/* OpenCSD counts a wild number down one by one. */
		if (read_field(parser, 5) > min(unit->idr8, MAX_SPECULATION))
			return ETM_PACKET_BAD;
		fallthrough;
	case MISPREDICT ... MISPREDICT + 15:
		return legal_if(etm_unit__speculates(unit), ETM_PACKET_FOREIGN);
	case Q_MATCH ... Q_BARE:
		return read_q(parser, header);
	default:
		return unit->ete ? read_ete_packet(parser, header) : ETM_PACKET_BAD;
	}
}

static enum etm_packet_type read_packet(struct etm_parser *parser, struct etm_packet *packet)
{
	enum etm_packet_type type;

	if (*parser->pos >= ETM_HEADER_FIRST_ATOM) {
		packet->nr_atoms = etm_parser__atoms(parser, &packet->atoms);
		return ETM_PACKET_ATOMS;
	}
	if (read_address(parser, packet))
		return ETM_PACKET_ADDRESS;

	parser->overlong = false;
	type = read_rare_packet(parser, *parser->pos++, packet);
	return legal_if(!parser->overlong, type);
}

/* Near the end, parse a padded copy, and keep the result only if it needed no padding. */
static noinline enum etm_packet_type read_last_packet(struct etm_parser *parser,
						      struct etm_packet *packet)
{
	size_t left = parser->end - parser->pos, used;
	struct etm_parser trial = *parser;
	enum etm_packet_type type;
	u8 copy[MAX_PACKET];

	if (!left)
		return ETM_PACKET_END;

	memset(copy, ETM_HEADER_IGNORE, sizeof(copy));
	trial.pos = memcpy(copy, parser->pos, left);
	type = read_packet(&trial, packet);
	used = trial.pos - copy;
	if (used > left)
		return ETM_PACKET_END;

	if (type != ETM_PACKET_BAD) {
		trial.pos = parser->pos + used;
		*parser = trial;
	}
	return type;
}

enum etm_packet_type etm_parser__next(struct etm_parser *parser, struct etm_packet *packet)
{
	const u8 *start = parser->pos;
	enum etm_packet_type type;

	if (unlikely(parser->end - start < MAX_PACKET))
		return read_last_packet(parser, packet);

	type = read_packet(parser, packet);
	if (unlikely(type == ETM_PACKET_BAD))
		parser->pos = start;
	return type;
}

void etm_parser__init(struct etm_parser *parser, const struct etm_unit *unit, const u8 *bytes,
		      size_t size)
{
	*parser = (struct etm_parser){ .pos = bytes, .end = bytes + size, .unit = unit };
}
