/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Placing a sample that carries its own trace. That stops in the sample's exception, so
 * no time is needed.
 */
#ifndef __PERF_CS_AUX_SAMPLE_H
#define __PERF_CS_AUX_SAMPLE_H

#include "wanted.h"

/* Give the placer its one candidate, or return why there is none. The trace is of @cpu. */
enum cs_reason cs_aux_sample__place(const struct cs_wanted *wanted, struct cs_cpu *cpu);

#endif /* __PERF_CS_AUX_SAMPLE_H */
