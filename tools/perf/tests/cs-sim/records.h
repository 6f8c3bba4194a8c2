/* SPDX-License-Identifier: GPL-2.0 */
/* The events of the recording, and the records that the kernel writes for them. */
#ifndef SIM_RECORDS_H
#define SIM_RECORDS_H

#include <linux/perf_event.h>
#include "image.h"
#include "sink.h"
#include "truth.h"

#define CS_ETM_PMU_TYPE 9

enum event_role { EVENT_TRACE, EVENT_SAMPLE, EVENT_TWIN, EVENT_RESUME, EVENT_TRACKING, NR_EVENTS };

struct event {
	const char *name;	/* NULL if this recording has no such event */
	struct perf_event_attr attr;
};

/* Who writes a record, where and when. */
struct origin {
	struct ring *ring;
	u32 pid, tid, cpu;
	u64 time;
};

extern struct event events[NR_EVENTS];

void events__init(void);
u64 event__id(enum event_role role, const struct ring *ring);

/* Returns what record__end() needs to fill in the size. */
size_t record__begin(struct bytes *to, u32 type, u16 misc);
void record__end(struct bytes *to, size_t start);
/* With its terminator, and zeros up to a multiple of @align. */
void put_string(struct bytes *to, const char *text, size_t align);
void put_build_id(struct bytes *to, const struct mapping *map);

void record__comm(struct origin at, const char *comm, bool exec);
void record__mmap(struct origin at, const struct mapping *map);
void record__fork(struct origin at, u32 pid, u32 tid);
void record__exit(struct origin at);
void record__switch(struct origin at, bool out, u32 other_pid, u32 other_tid);
void record__itrace_start(struct origin at);
void record__hw_id(struct origin at, u8 trace_id, u32 sink_id);
void record__aux(struct origin at, struct handover done);
void record__sample(struct origin at, enum event_role role, const struct sample *sample,
		    const struct bytes *aux);

#endif /* SIM_RECORDS_H */
