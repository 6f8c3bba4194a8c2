/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A unit can be strobed or filtered by means that the file does not name, such as
 * another recorder's options. The trace then stops or starts again where no driver did that.
 */
#ifndef __PERF_CS_FLICKER_H
#define __PERF_CS_FLICKER_H

struct cs_recording;

/* Look at chunks from all over @rec, and tell it if they flicker. Returns 0 or an error. */
int cs_flicker__look(struct cs_recording *rec);

#endif /* __PERF_CS_FLICKER_H */
