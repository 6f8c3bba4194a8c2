/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of indexing that touches every byte: reading, unframing and the search for
 * sync points. Worker threads do it, a piece of the trace each. What they found comes
 * back in the order of the segments, as notes that hold few of the bytes.
 */
#ifndef __PERF_CS_PIECES_H
#define __PERF_CS_PIECES_H

#include "util/cs-etm-engine/recording/recording.h"
#include "aux-match.h"

enum cs_note_type {
	CS_NOTE_BEGIN,		/* of a segment that does not continue another */
	CS_NOTE_CONTINUE,	/* one that does begins */
	CS_NOTE_EXTENT,		/* @extent holds @size more bytes of @lane */
	CS_NOTE_BYTES,		/* @size bytes of @lane, which are still to be searched */
	CS_NOTE_SYNC,		/* the first @size bytes from a sync point */
	CS_NOTE_GAP,		/* every lane breaks off, with @gap */
	CS_NOTE_END,		/* of a segment that no other continues */
};

/*
 * The reader searches BYTES itself, but for the last ETM_HEAD_LOOKAHEAD. SYNC, and BYTES
 * that have a @skip, drop those: they lie @skip bytes after the first of them, or after
 * the last SYNC. Nothing is skipped until the reader has met more than padding.
 */
struct cs_note {
	u8 type;
	u8 lane;
	u8 gap;
	u32 skip;
	u64 size;
	union {
		const struct cs_segment *segment;
		struct cs_extent extent;
	};
};

/* Returns 0, or an error that ends the pass. */
typedef int (*cs_note_fn)(void *data, const struct cs_note *note, const u8 *bytes);

/* Call @fn with each note. Returns 0, its error, -ENOMEM, -EINTR, or -EINVAL with a message. */
int cs_pieces__read(const struct cs_recording *rec, const struct cs_segments *segments,
		    cs_note_fn fn, void *data);

static inline bool cs_byte__may_pad(u8 byte)
{
	return !byte || byte == ETM_HEADER_IGNORE;
}

#endif /* __PERF_CS_PIECES_H */
