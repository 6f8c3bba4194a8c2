// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "backend.h"

static void walk(struct etm_decoder *decoder, struct etm_flow *flow,
		 const struct etm_chunk *chunk, size_t size, size_t tail, struct etm_path *path)
{
	if (!decoder->force_opencsd) {
		etm_flow__begin(flow, chunk, size, path);
		flow->tail = tail;
		flow->futile = decoder->futile;
		if (etm_native__walk(flow, &decoder->phrases) != ETM_PACKET_FOREIGN || flow->err)
			return;
	}
	if (decoder->native_only) {
		flow->err = -EOPNOTSUPP;
		flow->done = true;
		return;
	}
	etm_flow__begin(flow, chunk, size, path);
	etm_opencsd__walk(&decoder->opencsd, flow);
}

/* Noise that upsets the flow first is still noise, if a bad packet follows closely. */
static bool bad_packet_is_near(struct etm_parser *parser)
{
	const u8 *limit = parser->pos + ETM_SUSPECT_BYTES;
	enum etm_packet_type type;
	struct etm_packet packet;

	do {
		type = etm_parser__next(parser, &packet);
	} while (type > ETM_PACKET_BAD && parser->pos < limit);

	return type == ETM_PACKET_BAD;
}

static int decode(struct etm_decoder *decoder, const struct etm_chunk *chunk, size_t tail,
		  struct etm_path *path)
{
	size_t size = chunk->size;
	struct etm_flow flow;
	struct etm_head next;
	bool has_next;

	has_next = chunk->next_size &&
		   etm_head__parse(&next, chunk->unit, chunk->bytes + size, chunk->next_size);
	if (has_next)
		size += next.size;
	else if (chunk->gap_after == ETM_END_DAMAGED)
		size = etm_trusted_size(size);

	walk(decoder, &flow, chunk, size, tail, path);
	size = min(flow.pos, (size_t)(flow.parser.pos - chunk->bytes));
	if (!flow.err && bad_packet_is_near(&flow.parser)) {
		walk(decoder, &flow, chunk, etm_trusted_size(size), /*tail=*/0, path);
		if (!flow.done)
			etm_flow__abandon(&flow, ETM_END_DAMAGED);
	}

	etm_flow__end(&flow, has_next ? &next : NULL);
	return flow.err ?: flow.overshot ? decode(decoder, chunk, /*tail=*/0, path) : 0;
}

int etm_decoder__decode(struct etm_decoder *decoder, struct etm_chunk *chunk,
			struct etm_path *path)
{
	if (etm_unit__speculates(chunk->unit) && etm_resolver__run(&decoder->resolver, chunk))
		return -ENOMEM;
	return decode(decoder, chunk, chunk->tail, path);
}

void etm_decoder__exit(struct etm_decoder *decoder)
{
	etm_phrases__exit(&decoder->phrases);
	etm_resolver__exit(&decoder->resolver);
	etm_opencsd__delete(decoder->opencsd);
	decoder->opencsd = NULL;
}
