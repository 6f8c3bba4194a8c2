/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose trace is in a formatted sink. A sink is named by its @closer: the CPU that
 * wrote the AUX record, or NULL if that is not known.
 */
#ifndef __PERF_CS_SINK_H
#define __PERF_CS_SINK_H

#include "recording.h"

/* Whether @cpu's trace may go to the sink. */
bool cs_sink__serves(const struct cs_cpu *closer, const struct cs_cpu *cpu);

/* The CPU that has trace ID @id there, or NULL. */
struct cs_cpu *cs_sink__cpu(const struct cs_recording *rec, struct cs_cpu *closer, u8 id);

/* Give an ID that no CPU has to one that lacks an ID. NULL if none will do. */
struct cs_cpu *cs_sink__adopt(struct cs_recording *rec, const struct cs_cpu *closer, u8 id);

#endif /* __PERF_CS_SINK_H */
