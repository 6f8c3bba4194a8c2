/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A walk back through one stream from the time of a sample, for the exceptions that can
 * be the sample's. It ends at the first run that had surely begun by then. Here that is
 * B, so the candidates are among the exceptions that end B and C.
 *
 *	trace	--A--x  --T--B--x  --C--x  --T--D--	T: timestamp, x: exception
 *	sample	          |<------- time ----->|
 */
#ifndef __PERF_CS_CANDIDATES_H
#define __PERF_CS_CANDIDATES_H

#include "wanted.h"

/*
 * Add those in @stream to the placer's, and return why there may be none. If the sample
 * may be in a gap, the placer is left with none at all. *@ran is set if the thread ran
 * user code between its arrival and the sample.
 */
enum cs_reason cs_candidates__find(const struct cs_wanted *wanted, struct cs_stream *stream,
				   bool *ran);

#endif /* __PERF_CS_CANDIDATES_H */
