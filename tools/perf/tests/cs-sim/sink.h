/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where trace goes: a sink gathers it, raw or in frames, and hands it over to
 * one of perf's ring buffers. Both track their sync points, so that the truth
 * can be told which ones never reach the file.
 */
#ifndef SIM_SINK_H
#define SIM_SINK_H

#include "util.h"

#define FRAME_SIZE 16

struct trace {
	VEC(struct { u32 sync; size_t offset; }) syncs;
	struct bytes bytes;
};

/* The two buffers that perf maps for a CPU or, with --per-thread, for a thread. */
struct ring {
	int index, cpu, tid;
	struct bytes records;
	struct trace aux;
	u64 aux_tail;	/* the position of the first byte of @aux */
};

struct sink {
	u32 id;
	int users;
	u64 last_stop;
	struct trace held;
	u8 frame[FRAME_SIZE];
	int frame_used;
};

/* The fields of a PERF_RECORD_AUX. */
struct handover {
	u64 offset, size, flags;
};

u64 sink__total_bytes(void);
void sink__write(struct sink *sink, u8 trace_id, const u8 *data, size_t size);
/* The next write starts with sync point number @sync. */
void sink__mark_sync(struct sink *sink, u32 sync);
struct handover sink__hand_over(struct sink *sink, struct ring *ring);
/*
 * Appends the newest @size bytes to @to, with zeros in front if there are
 * fewer. Returns the oldest sync point among them, or UINT32_MAX.
 */
u32 sink__sample(const struct sink *sink, const struct ring *ring, size_t size, struct bytes *to);

/* Overwrites all but the last @size bytes of unread trace. */
void ring__keep_last(struct ring *ring, size_t size);
/* perf has read the trace. */
void ring__consume(struct ring *ring);

#endif /* SIM_SINK_H */
