/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unframing. A formatted sink interleaves the bytes of several trace units, each
 * with its own ID, in 16-byte frames. This sorts them back into one stream per ID.
 */
#ifndef __PERF_ETM_FRAME_H
#define __PERF_ETM_FRAME_H

#include <stddef.h>
#include <linux/bitmap.h>
#include <linux/types.h>

#define ETM_FRAME_SIZE		16
#define ETM_FRAME_BATCH		4096	/* the most that one call takes */

#define ETM_ID_NONE		0x00	/* padding, or not yet known */
#define ETM_ID_RESERVED		0x70	/* from here up, no ID is a trace unit's */
#define ETM_NR_IDS		0x80

enum etm_frame_stop {
	ETM_FRAMES_DONE,
	ETM_FRAME_BARRIER,	/* the driver's mark for lost trace */
	ETM_FRAME_DAMAGED,	/* no formatter writes such a frame */
};

/**
 * struct etm_blank - the latest frame of zeros under a trace unit's ID.
 * @id: that ID, until the unit's next bytes show what the zeros were.
 * @zeros: how many there have been.
 * @checked: how much of the unit's output has been looked at.
 * @wiped: they were not the start of a sync point.
 */
struct etm_blank {
	u8 id;
	u8 zeros;
	u16 checked;
	bool wiped;
};

/**
 * struct etm_unframer - unframing state, and the output of the last call.
 * @id: whose bytes come next. The caller may set it to start at any frame.
 * @find_wiped: stop just after frames that were wiped. Frames must then come in
 *		order, with etm_unframer__reset() at each break.
 * @blank: for that.
 * @seen: the trace units' IDs that have output.
 * @size: how many @bytes each ID in @seen has.
 * @bytes: the output.
 */
struct etm_unframer {
	u8 id;
	bool find_wiped;
	struct etm_blank blank;
	DECLARE_BITMAP(seen, ETM_NR_IDS);
	u16 size[ETM_NR_IDS];
	u8 bytes[ETM_NR_IDS][ETM_FRAME_BATCH + 64];
};

/* The next frame does not follow on from the last. */
static inline void etm_unframer__reset(struct etm_unframer *unframer)
{
	unframer->id = ETM_ID_NONE;
	unframer->blank = (struct etm_blank){};
}

/*
 * Unframe *@size bytes: whole frames, ETM_FRAME_BATCH at most. If a frame stops
 * that early, *@size becomes its offset. Bytes after it have no known owner.
 */
enum etm_frame_stop etm_unframer__run(struct etm_unframer *unframer, const u8 *frames,
				      size_t *size);

#endif /* __PERF_ETM_FRAME_H */
