// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

/* Every exception vector is at a multiple of this. */
#define VECTOR_SIZE	0x80

void etm_scan__init(struct etm_scan *scan, const struct etm_unit *unit, const u8 *bytes,
		    size_t size)
{
	scan->bytes = bytes;
	scan->marked = false;
	scan->damaged = false;
	etm_parser__init(&scan->parser, unit, bytes, size);
}

/* Most of the trace is atoms and plain addresses, and only the addresses leave a mark. */
static bool skip_flow(struct etm_parser *parser)
{
	bool ran = false;

	while (parser->end - parser->pos >= 2 * ETM_PARSER_MARGIN) {
		unsigned int nr = etm_parser__pass_atoms(parser);

		ran |= nr;
		if (!etm_parser__plain_address(parser) && *parser->pos < ETM_HEADER_FIRST_ATOM)
			break;
	}
	return ran;
}

/* A marker says where the next timestamp belongs. Returns 0 if none follows. */
static u64 marked_ticks(struct etm_parser ahead)
{
	enum etm_packet_type type;
	struct etm_packet packet;

	while ((type = etm_parser__next(&ahead, &packet)) > ETM_PACKET_BAD) {
		if (type == ETM_PACKET_TIMESTAMP)
			return ahead.timestamp;
	}
	return 0;
}

bool etm_scan__next(struct etm_scan *scan, struct etm_sign *sign)
{
	struct etm_parser *parser = &scan->parser;

	sign->ran = false;
	for (;;) {
		struct etm_packet packet;

		sign->ran |= skip_flow(parser);
		sign->pos = parser->pos - scan->bytes;
		switch (etm_parser__next(parser, &packet)) {
		case ETM_PACKET_BAD:
			scan->damaged = true;
			return false;
		case ETM_PACKET_END:
			return false;
		case ETM_PACKET_ADDRESS:
			if (!packet.new_context)
				continue;
			fallthrough;
		case ETM_PACKET_CONTEXT:
			sign->type = ETM_SIGN_CONTEXT;
			break;
		case ETM_PACKET_ATOMS:
			sign->ran = true;
			continue;
		case ETM_PACKET_MARKER:
			if (scan->marked)
				continue;
			scan->marked = true;
			sign->type = ETM_SIGN_TIMESTAMP;
			break;
		case ETM_PACKET_TIMESTAMP:
			if (scan->marked) {
				scan->marked = false;
				continue;
			}
			sign->type = ETM_SIGN_TIMESTAMP;
			break;
		case ETM_PACKET_EXCEPTION:
			sign->type = ETM_SIGN_EXCEPTION;
			sign->exception = packet.exception;
			break;
		case ETM_PACKET_TRACE_ON:
			sign->type = ETM_SIGN_TRACE_ON;
			break;
		case ETM_PACKET_OVERFLOW:
			sign->type = ETM_SIGN_OVERFLOW;
			break;
		default:
			continue;
		}

		sign->context = parser->context;
		sign->ticks = scan->marked && sign->type == ETM_SIGN_TIMESTAMP ?
			      marked_ticks(*parser) : parser->timestamp;
		sign->address = parser->address[0];
		return true;
	}
}

bool etm_scan__at_end(const struct etm_scan *scan)
{
	struct etm_parser rest = scan->parser;
	struct etm_packet packet;

	return etm_parser__next(&rest, &packet) == ETM_PACKET_END;
}

bool etm_scan__resumes_midway(const struct etm_scan *scan)
{
	struct etm_parser ahead = scan->parser;
	enum etm_packet_type type;
	struct etm_packet packet;

	do {
		type = etm_parser__next(&ahead, &packet);
		if (type == ETM_PACKET_ADDRESS)
			return (s64)ahead.address[0] < 0 && ahead.address[0] % VECTOR_SIZE;
	} while (type > ETM_PACKET_BAD && type != ETM_PACKET_ATOMS && type != ETM_PACKET_EXCEPTION);
	return false;
}
