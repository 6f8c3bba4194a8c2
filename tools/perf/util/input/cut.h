/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A perf.data file that lacks its end: perf record was killed or ran out of
 * space, or a copy was interrupted. The records before the cut are still good.
 */
#ifndef __PERF_INPUT_CUT_H
#define __PERF_INPUT_CUT_H

struct perf_session;

/*
 * If the file is cut off, warn, and make @session's header describe only the
 * whole records and feature sections. Call it before those sections are read.
 * Returns 0, or says why not and returns a negative errno.
 */
int perf_session__trim_to_cut(struct perf_session *session);

#endif /* __PERF_INPUT_CUT_H */
