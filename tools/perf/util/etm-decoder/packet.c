// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bits.h>

#include "packet.h"

enum header {
	EXTENSION		= 0x00,
	TIMESTAMP		= ETM_HEADER_TIMESTAMP,
	TIMESTAMP_CYCLES	= 0x03,
	EXCEPTION_RETURN	= 0x07,
	INSTRUMENTATION		= 0x09,
	TRANSACTION_START	= 0x0a,
	TRANSACTION_COMMIT	= 0x0b,
	CYCLES_F2		= 0x0c,
	CYCLES_F1		= ETM_HEADER_CYCLES,
	CYCLES_F1_UNKNOWN	= ETM_HEADER_NO_CYCLES,
	CYCLES_F3		= 0x10,
	COMMIT			= 0x2d,
	CANCEL_F1		= 0x2e,
	MISPREDICT		= 0x30,
	CANCEL_F2		= 0x34,
	CANCEL_F3		= 0x38,
	CONTEXT_SAME		= 0x80,
	ADDRESS_CONTEXT_32	= 0x82,	/* each address form is followed by its Thumb twin */
	ADDRESS_CONTEXT_64	= 0x85,
	TIMESTAMP_MARKER	= 0x88,
	ADDRESS_MATCH		= 0x90,
	ADDRESS_SHORT		= 0x95,
	ADDRESS_32		= 0x9a,
	ADDRESS_64		= ETM_HEADER_ADDRESS_64,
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
#define INFO_SECTION_THRESHOLD	3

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

	for (unsigned int i = 0; i < size; i++)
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
	u8 info = *parser->pos++;

	context->el = FIELD_GET(ETM_CONTEXT_EL, info);
	context->aarch64 = info & ETM_CONTEXT_AARCH64;
	if (info & ETM_CONTEXT_HAS_VMID) {
		context->vmid = read_id(parser, etm_unit__vmid_size(parser->unit));
		context->has_vmid = true;
	}
	if (info & ETM_CONTEXT_HAS_CID) {
		context->cid = read_id(parser, etm_unit__cid_size(parser->unit));
		context->has_cid = true;
	}
}

/* Returns false if the next packet is not a target address. */
static bool read_address(struct etm_parser *parser, struct etm_packet *packet)
{
	u8 header = *parser->pos;

	packet->address_header = header;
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

bool etm_address__is_thumb(u8 header, u8 earlier)
{
	if (header >= ADDRESS_MATCH && header <= ADDRESS_MATCH + 2)
		return earlier >> (header - ADDRESS_MATCH) & 1;
	if (header < ETM_HEADER_FIRST_ADDRESS)
		return header == ADDRESS_CONTEXT_32 + 1 || header == ADDRESS_CONTEXT_64 + 1;
	return etm_address_forms[FORM(header)][0].align == 1;
}

static enum etm_packet_type read_exception(struct etm_parser *parser, struct etm_packet *packet)
{
	u8 info = *parser->pos++;
	bool context_apart;

	packet->exception = FIELD_GET(ETM_EXCEPTION_TYPE, info);
	packet->at_target = info & ETM_EXCEPTION_AT_TARGET;

	/* These two have one more byte in place of an address. */
	if (parser->unit->ete && (packet->exception == ETM_EXCEPTION_RESET ||
				  packet->exception == ETM_EXCEPTION_TRANSACTION_FAIL)) {
		parser->pos++;
		read_address_like(parser, ADDRESS_MATCH);
		parser->address[0] = 0;
		return ETM_PACKET_FOREIGN;
	}
	if (packet->at_target == !!(info & ETM_EXCEPTION_ADDRESS))
		return ETM_PACKET_BAD;
	if (info & MORE)
		parser->pos++;

	context_apart = *parser->pos == ETM_HEADER_CONTEXT;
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

static void read_trace_info(struct etm_parser *parser, struct etm_packet *packet)
{
	u32 sections = read_field(parser, 5);

	packet->depth = 0;
	for (unsigned int i = 0; i < INFO_SECTIONS; i++) {
		u32 value = sections & BIT(i) ? read_field(parser, 5) : 0;

		if (i == INFO_SECTION_DEPTH)
			packet->depth = value;
		else if (i == INFO_SECTION_THRESHOLD)
			parser->threshold = value;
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

/* Each format sends what the count has above the threshold, and may commit elements. */
static void read_cycles(struct etm_parser *parser, u8 header, struct etm_packet *packet)
{
	const u32 apart = ETM_IDR0_CYCLE_COUNTS | ETM_IDR0_COMMIT_APART;
	bool commits = (parser->unit->idr0 & apart) != apart;
	u32 nr, above = 0;

	if (header >= CYCLES_F3) {
		above = header & 3;
		nr = (header >> 2 & 3) + 1;
	} else if (header < CYCLES_F1) {
		above = *parser->pos & 15;
		nr = (*parser->pos++ >> 4) + (header & 1 ? parser->unit->idr8 - 15 : 1);
	} else {
		nr = commits ? read_field(parser, 5) : 0;
		if (header != CYCLES_F1_UNKNOWN)
			above = read_field(parser, 3);
	}
	packet->commit = commits ? nr : 0;
	packet->cycles = header == CYCLES_F1_UNKNOWN ? 0 : parser->threshold + above;
}

static void read_resolution(struct etm_parser *parser, u8 header, struct etm_packet *packet)
{
	/* The short forms can bring atoms first: none, E, EE or N. */
	static const u32 atoms[] = { 0, ATOMS(1, 1), ATOMS(2, 3), ATOMS(1, 0) };
	u32 first = header < MISPREDICT ? 0 : atoms[header & (header < CANCEL_F3 ? 3 : 1)];

	packet->resolves = true;
	packet->atoms = first >> 8;
	packet->nr_atoms = first & 0xff;
	packet->mispredict = header > CANCEL_F1;
	if (header == COMMIT)
		packet->commit = read_field(parser, 5);
	else if (header < MISPREDICT)
		packet->cancel = read_field(parser, 5);
	else
		packet->cancel = header < CANCEL_F3 ? header >= CANCEL_F2 : (header >> 1 & 3) + 2;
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
	case ETM_HEADER_TRACE_INFO:
		read_trace_info(parser, packet);
		return ETM_PACKET_INFO;
	case TIMESTAMP ... TIMESTAMP_CYCLES:
		etm_parser__read_ticks(parser);
		/* This count dates no instruction, and the next one includes it. */
		if (header == TIMESTAMP_CYCLES)
			read_field(parser, 3);
		return ETM_PACKET_TIMESTAMP;
	case TIMESTAMP_MARKER:
		return legal_if(etm_unit__is_v4(unit, 6), ETM_PACKET_MARKER);
	case ETM_HEADER_TRACE_ON:
		return ETM_PACKET_TRACE_ON;
	case ETM_HEADER_EXCEPTION:
		return read_exception(parser, packet);
	case EXCEPTION_RETURN:
		/* The ERET instruction has said as much. */
		return legal_if(!unit->ete, ETM_PACKET_NEUTRAL);
	case ETM_HEADER_CONTEXT:
		read_context(parser);
		return ETM_PACKET_CONTEXT;
	case CONTEXT_SAME:
		return ETM_PACKET_NEUTRAL;
	case CYCLES_F2 ... CYCLES_F3 + 15:
		read_cycles(parser, header, packet);
		return ETM_PACKET_CYCLES;
	case ETM_HEADER_IGNORE ... ETM_HEADER_IGNORE + 15:	/* and events */
		return ETM_PACKET_NEUTRAL;
	case COMMIT ... MISPREDICT + 15:
		read_resolution(parser, header, packet);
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
