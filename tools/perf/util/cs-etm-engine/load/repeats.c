// SPDX-License-Identifier: GPL-2.0
#include "util/cs-etm-engine/recording/stream.h"
#include "util/etm-decoder/frame.h"
#include "util/etm-decoder/path.h"
#include "repeats.h"

/* How many of the @nr chunks at @new end with a copy of the last stamped one before them. */
static size_t count_repeated(const struct cs_chunk *new, size_t nr, const struct cs_chunk *old,
			     size_t nr_old)
{
	size_t stamped = nr_old;

	while (stamped && !old[stamped - 1].ticks &&
	       old[stamped - 1].segment == old[nr_old - 1].segment)
		stamped--;
	if (!stamped || !old[stamped - 1].ticks || new->lane == ETM_ID_NONE)
		return 0;

	for (size_t i = nr; i--;) {
		if (new[i].ticks == old[stamped - 1].ticks && new[i].size == old[stamped - 1].size)
			return min(nr, i + 1 + nr_old - stamped);
	}
	return 0;
}

void cs_repeats__drop(struct cs_stream *stream)
{
	struct cs_chunk *chunks = stream->chunks.at;
	size_t kept = 0, end;
	bool lost = false;

	for (size_t at = 0; at < stream->chunks.nr; at = end) {
		size_t repeated;

		for (end = at; end < stream->chunks.nr && chunks[end].segment == chunks[at].segment;)
			end++;
		repeated = count_repeated(chunks + at, end - at, chunks, kept);
		lost |= repeated;

		for (at += repeated; at < end; at++) {
			chunks[kept] = chunks[at];
			if (lost)
				chunks[kept].gap_before = ETM_END_LOST;
			lost = false;
			kept++;
		}
	}
	stream->chunks.nr = kept;
}
