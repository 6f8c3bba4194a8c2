/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a seed to a timeline. The anchors so far say where the next sample's exception
 * must be, on any CPU, and each that is found is one more. So the timeline follows a
 * counter that drifts, and takes in only the CPUs and the times that bear it out.
 */
#ifndef __PERF_CS_FOLLOW_H
#define __PERF_CS_FOLLOW_H

#include "acquire.h"

/*
 * Look for one witness in @stride, and add what is found to @anchors. Draw a timeline
 * through them for the clock to keep, and give it to those chunks with no timeline
 * that it holds for. Returns 0 or the evidence's error.
 */
int cs_seed__follow(const struct cs_seed *seed, struct cs_evidence *evidence, size_t stride,
		    struct cs_anchors *anchors);

/* Whether the AUX records of @feed let its chunk @at be dated by @timeline. */
bool cs_feed__agrees(const struct cs_feed *feed, size_t at,
		       const struct cs_timeline *timeline);

#endif /* __PERF_CS_FOLLOW_H */
