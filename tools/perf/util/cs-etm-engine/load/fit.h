/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tying the trace to perf's clock, from the recording alone. Each chunk gets the
 * first of these that holds:
 *
 * 1. The file's own conversion, unless the samples contradict it (check.h).
 * 2. A timeline fitted to the samples (acquire.h, follow.h).
 * 3. Brackets from the order of the samples (align.h), and for times that need only
 *    be near, a timeline from the AUX records (sketch.h).
 *
 * Trace inside samples has anchors of its own (aux-anchors.h).
 */
#ifndef __PERF_CS_FIT_H
#define __PERF_CS_FIT_H

#include <stdbool.h>

struct cs_recording;
struct cs_sideband;

/*
 * The trace is indexed, and not dated. Brackets from order are made only for @placing
 * samples. Returns 0, -ENOMEM, or -EINVAL if the file cannot be read.
 */
int cs_fit__run(struct cs_recording *rec, struct cs_sideband *sideband, bool placing);

#endif /* __PERF_CS_FIT_H */
