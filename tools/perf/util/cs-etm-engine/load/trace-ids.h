/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose trace is in a formatted sink. A sink is named by its @closer: the CPU that
 * wrote the AUX record, or NULL if that is not known.
 */
#ifndef __PERF_CS_TRACE_IDS_H
#define __PERF_CS_TRACE_IDS_H

#include "util/cs-etm-engine/recording/recording.h"

/* Whether @cpu's trace may go to the sink. */
bool cs_trace_id__serves(const struct cs_cpu *closer, const struct cs_cpu *cpu);

/* The CPU that has trace ID @id there, or NULL. */
struct cs_cpu *cs_trace_id__cpu(const struct cs_recording *rec, struct cs_cpu *closer, u8 id);

/* Give an ID that no CPU has to one that lacks an ID. NULL if none will do. */
struct cs_cpu *cs_trace_id__adopt(struct cs_recording *rec, const struct cs_cpu *closer, u8 id);

/* The stand-in for the unknown CPUs of thread @tid. NULL if memory runs out. */
struct cs_cpu *cs_trace_id__own_cpu(struct cs_recording *rec, pid_t tid);

#endif /* __PERF_CS_TRACE_IDS_H */
