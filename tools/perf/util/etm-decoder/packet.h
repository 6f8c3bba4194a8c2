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
#include <linux/types.h>

#include "unit.h"

#define ETM_SYNC_ZEROS	11
#define ETM_SYNC_LAST	0x80

/* Headers that code outside the parser looks for. */
enum {
	ETM_HEADER_EXCEPTION	= 0x06,
	ETM_HEADER_IGNORE	= 0x70,
	ETM_HEADER_FIRST_ATOM	= 0xc0,
};

enum etm_packet_type {
	ETM_PACKET_END,		/* no whole packet is left */
	ETM_PACKET_BAD,		/* this unit cannot have sent these bytes */
	ETM_PACKET_ATOMS,	/* several packets' worth */
	ETM_PACKET_ADDRESS,	/* may also change the context */
	ETM_PACKET_CONTEXT,
	ETM_PACKET_EXCEPTION,	/* with the address and context that follow it */
	ETM_PACKET_TIMESTAMP,
	ETM_PACKET_MARKER,
	ETM_PACKET_SYNC,
	ETM_PACKET_INFO,
	ETM_PACKET_TRACE_ON,
	ETM_PACKET_OVERFLOW,
	ETM_PACKET_DISCARD,
	ETM_PACKET_NEUTRAL,	/* says nothing about the flow: padding, cycle counts... */
	ETM_PACKET_FOREIGN,	/* legal, and left to OpenCSD: Q, cancel, transactions... */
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
 * @exception: an enum etm_exception.
 * @at_target: the exception's address is also the last branch's target.
 * @new_context: the address or exception came with a context.
 */
struct etm_packet {
	u64 atoms;
	unsigned int nr_atoms;
	u32 depth;
	u8 exception;
	bool at_target;
	bool new_context;
};

/**
 * struct etm_parser - a position in a byte stream.
 * @pos: the next packet. After END or BAD it stays at the bytes at fault.
 * @end: where the bytes end.
 * @unit: who sent them.
 * @address: the latest three, newest first.
 * @timestamp: the latest.
 * @context: the latest.
 */
struct etm_parser {
	const u8 *pos;
	const u8 *end;
	const struct etm_unit *unit;
	u64 address[3];
	u64 timestamp;
	struct etm_context context;
};

/* @bytes must start at a sync point. */
void etm_parser__init(struct etm_parser *parser, const struct etm_unit *unit, const u8 *bytes,
		      size_t size);

#define ETM_ATOMS_PER_PACKET	24
#define ETM_ATOM_COUNT_SHIFT	ETM_ATOMS_PER_PACKET

/* For each atom header, its atoms, and above them their count. */
extern const u32 etm_atom_table[256 - ETM_HEADER_FIRST_ATOM];

enum etm_packet_type __etm_parser__next(struct etm_parser *parser, struct etm_packet *packet);

/* Most bytes are atoms, and taking them in batches saves mispredicted branches. */
static inline enum etm_packet_type etm_parser__next(struct etm_parser *parser,
						    struct etm_packet *packet)
{
	const u8 *pos = parser->pos;
	unsigned int nr = 0;
	u64 atoms = 0;

	while (pos < parser->end && *pos >= ETM_HEADER_FIRST_ATOM &&
	       nr <= 64 - ETM_ATOMS_PER_PACKET) {
		u32 entry = etm_atom_table[*pos++ - ETM_HEADER_FIRST_ATOM];

		atoms |= (u64)(entry & (BIT(ETM_ATOM_COUNT_SHIFT) - 1)) << nr;
		nr += entry >> ETM_ATOM_COUNT_SHIFT;
	}
	if (!nr)
		return __etm_parser__next(parser, packet);

	parser->pos = pos;
	packet->atoms = atoms;
	packet->nr_atoms = nr;
	return ETM_PACKET_ATOMS;
}

static inline bool etm_context__equal(const struct etm_context *a, const struct etm_context *b)
{
	return a->cid == b->cid && a->vmid == b->vmid && a->el == b->el &&
	       a->aarch64 == b->aarch64;
}

#endif /* __PERF_ETM_PACKET_H */
