/* SPDX-License-Identifier: GPL-2.0 */
/* The records that the kernel writes, unless their event is off or their ring is full. */
#ifndef SIM_RECORDS_H
#define SIM_RECORDS_H

#include "events.h"
#include "image.h"
#include "truth.h"

/* Who writes a record, where and when. */
struct origin {
	struct ring *ring;
	u32 pid, tid, cpu;
	u64 time;
	bool untracked;	/* the tracking event is off */
};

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
/* Returns false if it was lost. */
bool record__sample(struct origin at, enum event_role role, const struct sample *sample,
		    const struct bytes *aux);
/* perf record's mark that the trace is surely on from @time, or may be off. */
void record__mark(struct ring *ring, bool on, u64 time);
/* The records that @at writes in the next @duration nanoseconds are lost. */
void record__fill_ring(struct origin at, u64 duration);
/* perf record's own count of what each event lost, which ends the file. */
void record__lost_samples(struct ring *ring);

#endif /* SIM_RECORDS_H */
