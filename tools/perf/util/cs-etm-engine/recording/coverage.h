/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a CPU's trace may not show what ran on it.
 */
#ifndef __PERF_CS_COVERAGE_H
#define __PERF_CS_COVERAGE_H

#include "timeset.h"

/**
 * struct cs_coverage - of one CPU.
 * @pauses: when a sample paused the trace.
 * @toggles: when a sample paused or resumed it.
 * @starts: when the kernel started the trace event.
 * @lost_records: when the kernel dropped records.
 * @lost_trace: when there was trace that is not in the file.
 */
struct cs_coverage {
	struct cs_timeset pauses;
	struct cs_timeset toggles;
	struct cs_timeset starts;
	struct cs_timeset lost_records;
	struct cs_timeset lost_trace;
};

/* Call once the sets are filled, and before any question. */
void cs_coverage__seal(struct cs_coverage *coverage);
void cs_coverage__exit(struct cs_coverage *coverage);

#endif /* __PERF_CS_COVERAGE_H */
