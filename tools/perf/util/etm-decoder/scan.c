// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

void etm_scan__init(struct etm_scan *scan, const struct etm_unit *unit, const u8 *bytes,
		    size_t size)
{
	scan->bytes = bytes;
	scan->damaged = false;
	etm_parser__init(&scan->parser, unit, bytes, size);
}

/* Most of the trace is atoms and plain addresses, and only the addresses leave a mark. */
static void skip_flow(struct etm_parser *parser)
{
	while (parser->end - parser->pos >= ETM_PARSER_MARGIN) {
		if (*parser->pos >= ETM_HEADER_FIRST_ATOM)
			parser->pos++;
		else if (!etm_parser__plain_address(parser))
			break;
	}
}

bool etm_scan__next(struct etm_scan *scan, struct etm_sign *sign)
{
	struct etm_parser *parser = &scan->parser;

	for (;;) {
		struct etm_packet packet;

		skip_flow(parser);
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
		case ETM_PACKET_TIMESTAMP:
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
		sign->ticks = parser->timestamp;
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
