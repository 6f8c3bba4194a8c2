/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moving a track past the chunks that a filter does not want. Its later events must be
 * those of a track that played them all. So it starts again some way before the next chunk
 * that is wanted, at one that leaves it in the same state whatever came before:
 *
 *	chunks:	| here | skipped ... | settles | played ... | wanted |
 *
 * The count towards the next instruction sample may never settle. The skipped chunks are then
 * decoded for their lengths. A track with other such state skips only what follows the last
 * chunk that is wanted. Call chains look back by themselves.
 */
#ifndef __PERF_CS_SEEK_H
#define __PERF_CS_SEEK_H

#include "filter.h"
#include "track.h"

/*
 * @track is new, or has just entered a chunk. It may be done on return. *@goal starts as
 * NULL, and remembers how far the track is to play on.
 */
int cs_track__seek(struct cs_track *track, const struct cs_filter *filter,
		   const struct cs_track_chunk **goal);

#endif /* __PERF_CS_SEEK_H */
