/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From context switches to the schedule.
 */
#ifndef __PERF_CS_SWITCHES_H
#define __PERF_CS_SWITCHES_H

struct cs_recording;
struct cs_sideband;

/* For qsort(): by time, and a switch out before a switch in. */
int cs_switch__compare(const void *left, const void *right);

/*
 * Fill the slices and turns from the switch records or, without them, from the trace.
 * The streams are dated. Returns 0, -ENOMEM, or -EINVAL if the file cannot be read.
 */
int cs_switches__replay(struct cs_recording *rec, struct cs_sideband *sideband);

#endif /* __PERF_CS_SWITCHES_H */
