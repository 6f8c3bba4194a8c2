// SPDX-License-Identifier: GPL-2.0
#include "packets.h"

enum header {
	EXTENSION		= 0x00,
	TRACE_INFO		= 0x01,
	TIMESTAMP		= 0x02,
	TRACE_ON		= 0x04,
	EXCEPTION		= 0x06,
	EXCEPTION_RETURN	= 0x07,
	CYCLE_COUNT_2		= 0x0c,
	CYCLE_COUNT_1		= 0x0e,
	CYCLE_COUNT_UNKNOWN	= 0x0f,
	CYCLE_COUNT_3		= 0x10,
	CONTEXT			= 0x81,
	ADDRESS_CONTEXT_64	= 0x85,
	TIMESTAMP_MARKER	= 0x88,
	ADDRESS_MATCH		= 0x90,
	ADDRESS_SHORT		= 0x95,
	ADDRESS_32		= 0x9a,
	ADDRESS_64		= 0x9d,
	ATOM_6			= 0xc0,
	ATOM_2			= 0xd8,
	ATOM_1			= 0xf6,
	ATOM_3			= 0xf8,
};

#define MORE			0x80	/* another byte of the field follows */
#define ASYNC_ZEROS		11
#define ASYNC_END		0x80
#define EXTENSION_OVERFLOW	0x05
#define INFO_PRESENT		0x01
#define INFO_HAS_THRESHOLD	0x08
#define CONTEXT_AARCH64		0x10
#define CONTEXT_NON_SECURE	0x20
#define CONTEXT_HAS_VMID	0x40
#define CONTEXT_HAS_CID		0x80
#define EXCEPTION_PLAIN		0x01
#define EXCEPTION_AT_TARGET	0x40
#define ATOM_6_ENDS_IN_N	0x20
#define ATOM_6_MIN_RUN		3
#define ATOM_6_MAX_RUN		23

/* Formats 5 and 4 hold only these patterns. */
static const struct { u8 count, atoms, header; } patterns[] = {
	{ 5, 0x1e, 0xf5 }, { 5, 0x00, 0xd5 }, { 5, 0x0a, 0xd6 }, { 5, 0x15, 0xd7 },
	{ 4, 0x0e, 0xdc }, { 4, 0x00, 0xdd }, { 4, 0x0a, 0xde }, { 4, 0x05, 0xdf },
	{}
};

/* The packet for the oldest atoms, and in @count how many it holds. */
static u8 pack_atoms(u64 atoms, int *count)
{
	int run = MIN(MIN(__builtin_ctzll(~atoms), *count - 1), ATOM_6_MAX_RUN);

	if (run >= ATOM_6_MIN_RUN) {
		*count = run + 1;
		return ATOM_6 | (atoms & BIT(run) ? 0 : ATOM_6_ENDS_IN_N) | (run - ATOM_6_MIN_RUN);
	}
	for (int i = 0; *count > 3 && patterns[i].count; i++) {
		if (patterns[i].count <= *count &&
		    patterns[i].atoms == atoms % BIT(patterns[i].count)) {
			*count = patterns[i].count;
			return patterns[i].header;
		}
	}
	*count = MIN(*count, 3);
	return (*count == 3 ? ATOM_3 : *count == 2 ? ATOM_2 : ATOM_1) | atoms % BIT(*count);
}

static void send_oldest_atoms(struct encoder *e)
{
	int count = e->nr_atoms;

	put_u8(&e->out, pack_atoms(e->atoms, &count));
	e->atoms >>= count;
	e->nr_atoms -= count;
}

void packet__atom(struct encoder *e, bool executed)
{
	e->atoms |= (u64)executed << e->nr_atoms++;
	if (e->nr_atoms > ATOM_6_MAX_RUN)
		send_oldest_atoms(e);
}

void packet__flush_atoms(struct encoder *e)
{
	while (e->nr_atoms)
		send_oldest_atoms(e);
}

static void start(struct encoder *e, u8 header)
{
	packet__flush_atoms(e);
	put_u8(&e->out, header);
}

static void put_leb128(struct encoder *e, u64 value)
{
	for (; value >= MORE; value >>= 7)
		put_u8(&e->out, value | MORE);
	put_u8(&e->out, value);
}

void packet__sync(struct encoder *e, u32 cycle_threshold)
{
	packet__flush_atoms(e);
	put_fill(&e->out, 0, ASYNC_ZEROS);
	put_u8(&e->out, ASYNC_END);

	start(e, TRACE_INFO);
	put_u8(&e->out, INFO_PRESENT | (cycle_threshold ? INFO_HAS_THRESHOLD : 0));
	put_u8(&e->out, !!cycle_threshold);
	if (cycle_threshold)
		put_leb128(e, cycle_threshold);
	e->nr_addresses = 0;
	e->timestamp = 0;
}

void packet__trace_on(struct encoder *e)
{
	start(e, TRACE_ON);
}

void packet__overflow(struct encoder *e)
{
	start(e, EXTENSION);
	put_u8(&e->out, EXTENSION_OVERFLOW);
}

static void put_long_address(struct encoder *e, u64 address, int size)
{
	put_u8(&e->out, address >> 2 & 0x7f);
	put_u8(&e->out, address >> 9 & 0x7f);
	put_le(&e->out, address >> 16, size - 2);
}

static void remember(struct encoder *e, u64 address)
{
	e->addresses[2] = e->addresses[1];
	e->addresses[1] = e->addresses[0];
	e->addresses[0] = address;
	e->nr_addresses = MIN(e->nr_addresses + 1, 3);
}

void packet__address(struct encoder *e, u64 address)
{
	u64 changed = e->nr_addresses ? address ^ e->addresses[0] : ~0ULL;
	int match = 0;

	while (match < e->nr_addresses && e->addresses[match] != address)
		match++;

	if (match < e->nr_addresses) {
		start(e, ADDRESS_MATCH | match);
	} else if (changed < BIT(9)) {
		start(e, ADDRESS_SHORT);
		put_u8(&e->out, address >> 2 & 0x7f);
	} else if (changed < BIT(17)) {
		start(e, ADDRESS_SHORT);
		put_u8(&e->out, address >> 2 | MORE);
		put_u8(&e->out, address >> 9);
	} else {
		start(e, changed < BIT(32) ? ADDRESS_32 : ADDRESS_64);
		put_long_address(e, address, changed < BIT(32) ? 4 : 8);
	}
	remember(e, address);
}

static void put_context(struct encoder *e, struct context context)
{
	put_u8(&e->out, context.level | CONTEXT_AARCH64 | CONTEXT_NON_SECURE |
	       (context.has_vmid ? CONTEXT_HAS_VMID : 0) | (context.has_cid ? CONTEXT_HAS_CID : 0));
	if (context.has_vmid || context.has_cid)
		put_le(&e->out, context.id, 4);
}

void packet__context(struct encoder *e, struct context context)
{
	start(e, CONTEXT);
	put_context(e, context);
}

void packet__address_context(struct encoder *e, u64 address, struct context context)
{
	start(e, ADDRESS_CONTEXT_64);
	put_long_address(e, address, 8);
	put_context(e, context);
	remember(e, address);
}

void packet__exception(struct encoder *e, enum exception type, u64 address, bool is_target)
{
	start(e, EXCEPTION);
	put_u8(&e->out, type << 1 | (is_target ? EXCEPTION_AT_TARGET : EXCEPTION_PLAIN));
	packet__address(e, address);
}

void packet__exception_return(struct encoder *e)
{
	start(e, EXCEPTION_RETURN);
}

void packet__timestamp(struct encoder *e, u64 value, int cycles)
{
	u64 changed = value ^ e->timestamp;
	int shift = 0;

	start(e, TIMESTAMP | (cycles >= 0));
	/* Only the low bits that changed, 7 to a byte; a ninth byte holds 8. */
	for (; shift < 56 && changed >> (shift + 7); shift += 7)
		put_u8(&e->out, value >> shift | MORE);
	put_u8(&e->out, value >> shift & (shift < 56 ? 0x7f : 0xff));
	if (cycles >= 0)
		put_leb128(e, cycles);
	e->timestamp = value;
}

void packet__timestamp_marker(struct encoder *e)
{
	start(e, TIMESTAMP_MARKER);
}

void packet__unknown_cycle_count(struct encoder *e)
{
	start(e, CYCLE_COUNT_UNKNOWN);
}

/* These units set TRCIDR0.COMMOPT, so a count commits nothing. */
void packet__cycle_count(struct encoder *e, u32 above_threshold)
{
	if (above_threshold < 4) {
		start(e, CYCLE_COUNT_3 | above_threshold);
	} else if (above_threshold < 16) {
		start(e, CYCLE_COUNT_2);
		put_u8(&e->out, above_threshold);
	} else {
		start(e, CYCLE_COUNT_1);
		put_leb128(e, above_threshold);
	}
}
