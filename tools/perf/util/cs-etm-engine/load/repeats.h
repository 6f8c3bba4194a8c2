/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Trace that is in the file twice. A CPU that starts while a shared ETR is being
 * drained finds it in use, and does not start it again. The next drain then gives
 * the old buffer once more, with no flag, and what ran meanwhile is lost.
 */
#ifndef __PERF_CS_REPEATS_H
#define __PERF_CS_REPEATS_H

struct cs_recording;
struct cs_segments;
struct cs_sideband;
struct cs_stream;

/*
 * Empty each segment that has the very bytes of the one before. @segments are in order
 * of time, and the toggles in @sideband are put so. Returns 0, or
 * -EINVAL if the file cannot be read.
 */
int cs_repeats__drop_segments(struct cs_segments *segments, const struct cs_recording *rec,
			      struct cs_sideband *sideband);

/*
 * A copy that was cut to fit the AUX buffer shows only by its timestamps. Replace
 * such chunks by a gap. Call before @stream is dated.
 */
void cs_repeats__drop(struct cs_stream *stream);

#endif /* __PERF_CS_REPEATS_H */
