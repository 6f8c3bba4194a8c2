/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Timelines for trace that no sample dates. A unit's timestamps lie between its
 * ITRACE_START and its AUX record, so these are anchors too, but loose ones. They
 * give synthesized samples a time and an order, and place nothing.
 */
#ifndef __PERF_CS_SKETCH_H
#define __PERF_CS_SKETCH_H

#include "evidence.h"

/* Give a timeline to the chunks that have none, if one can be had. Returns 0 or an error. */
int cs_sketch__draw(struct cs_evidence *evidence);

#endif /* __PERF_CS_SKETCH_H */
