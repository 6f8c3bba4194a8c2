/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Trace that is in the file twice. A CPU that starts while a shared ETR is being
 * drained finds it in use, and does not start it again. The next drain then gives
 * the old buffer once more, with no flag, and what ran meanwhile is lost.
 */
#ifndef __PERF_CS_REPEATS_H
#define __PERF_CS_REPEATS_H

struct cs_stream;

/* Replace the second copies by gaps. Call before @stream is dated. */
void cs_repeats__drop(struct cs_stream *stream);

#endif /* __PERF_CS_REPEATS_H */
