/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A witness is a sample, as evidence of the time of the exception that it was taken
 * in. The trace has that exception's return address, so the two can be paired with
 * no clock.
 */
#ifndef __PERF_CS_WITNESSES_H
#define __PERF_CS_WITNESSES_H

#include <sys/types.h>

#include "util/hashmap.h"
#include "util/etm-decoder/array.h"

struct cs_recording;
struct cs_sideband;
struct perf_sample;

/**
 * struct cs_witness - see above.
 * @time: the sample's.
 * @address: the exception's return address; 0 if the sample may be in any.
 * @exceptions: as in struct cs_trigger.
 * @tid: its thread.
 * @cpu: the sample's CPU; once located, that CPU's index. -1 if it is not known.
 * @apart: once grouped, the nanoseconds to the nearest that could be taken for it.
 * @event: tells events apart, as several can take samples in one exception.
 * @interrupt: as in struct cs_trigger.
 * @sleeps: its thread may well have slept since the exception, and moved.
 * @settled: it cannot have, being an interrupt's, or not the first since a switch.
 * @pauses: it paused the trace, or would have.
 * @resumes: it resumed the trace, or would have.
 * @doubted: no timeline places it.
 * @shown: its order does.
 */
struct cs_witness {
	u64 time;
	u64 address;
	u32 exceptions;
	pid_t tid;
	int cpu;
	float apart;
	u16 event;
	bool interrupt;
	bool sleeps;
	bool settled;
	bool pauses;
	bool resumes;
	bool doubted;
	bool shown;
};

/**
 * struct cs_witnesses - all of them. Zeroed, it is empty.
 * @list: in file order, and once grouped in order of time.
 * @all_located: each has a CPU.
 * @members: once grouped, those with an address: by CPU and address, and then by time.
 * @groups: where each CPU and address is in @members.
 */
struct cs_witnesses {
	DECLARE_ETM_ARRAY(list, struct cs_witness);
	bool all_located;
	const struct cs_witness **members;
	struct hashmap groups;
};

/* A part of the members. */
struct cs_group {
	const struct cs_witness **at;
	size_t nr;
};

/* These return 0 or -ENOMEM. A sample that the trace cannot show is left out. */
int cs_witnesses__add(struct cs_witnesses *witnesses, const struct cs_recording *rec,
		      const struct perf_sample *sample, u64 time);

/* Call once, when the trace is indexed. It may sort the switches. */
int cs_witnesses__locate(struct cs_sideband *sideband, const struct cs_recording *rec);

/* They are located. A second call does nothing. */
int cs_witnesses__group(struct cs_witnesses *witnesses);

/* Those at @address that may be from the CPU with index @cpu. They are grouped. */
struct cs_group cs_witnesses__at(const struct cs_witnesses *witnesses, size_t cpu, u64 address);

void cs_witnesses__exit(struct cs_witnesses *witnesses);

#endif /* __PERF_CS_WITNESSES_H */
